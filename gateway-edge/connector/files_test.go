package connector

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// offerFile offers e1 with one file of five bytes, which serve gives.
func (r *rig) offerFile(serve http.HandlerFunc) {
	r.script(func(s *serverScript) { s.files, s.hidesWorking = serve, true })
	offer := offerFrame("e1", "dm_1", "")
	offer.Files = []wire.File{{ID: "file_1", Name: "a.txt", Size: 5}}
	r.send(offer)
}

func TestADownloadNeverFailsTheTurn(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", wire.FilesPath+"/other")
			w.WriteHeader(code)
		}
	}
	for name, tc := range map[string]struct {
		serve http.HandlerFunc
		after time.Duration
		words string
	}{
		"gone":       {status(404), 0, "HTTP 404"},
		"redirected": {status(302), 0, "HTTP 302"},
		"failing":    {status(503), 31 * time.Second, "HTTP 503"},
		"cut short":  {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "he") }, 31 * time.Second, "unexpected EOF"},
		"stalled":    {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 4*time.Minute + 31*time.Second, "stood still"},
	} {
		t.Run(name, func(t *testing.T) {
			connected(t, func(r *rig) {
				if r.offerFile(tc.serve); tc.after == 0 {
					r.expect("ack e1", "turn e1")
				} else {
					r.expect("ack e1")
					r.expectAfter(tc.after, "turn e1")
				}
				turn := r.turns["e1"]
				wantError(r.t, turn.Files[0].Err, tc.words)
				left, _ := os.ReadDir(turn.FilesDir())
				wantEqual(r.t, "path and files", fmt.Sprint(turn.Files[0].Path, len(left)), "0")
				r.end("e1", "sorry", nil)
				r.expect("reply e1 sorry")
			})
		})
	}
}

func TestASlowDownloadOutlastsTheHandOffLimit(t *testing.T) {
	connected(t, func(r *rig) {
		tries := 0
		r.offerFile(func(w http.ResponseWriter, request *http.Request) {
			wantEqual(r.t, "request", request.URL.RequestURI(), wire.FilesPath+"/file_1?event_id=e1")
			tries++
			for _, letter := range map[int]string{1: "xxx", 2: "hello"}[tries] {
				time.Sleep(59 * time.Second)
				_, _ = io.WriteString(w, string(letter))
				w.(http.Flusher).Flush()
			}
		})
		r.expect("ack e1")
		r.expectAfter(8*59*time.Second+time.Second, "turn e1")
		turn := r.turns["e1"]
		content, err := os.ReadFile(turn.Files[0].Path)
		r.must(err)
		wantEqual(r.t, "content", string(content), "hello")
		r.end("e1", "", nil)
		_, err = os.Stat(turn.Dir)
		wantEqual(r.t, "the folder is gone", errors.Is(err, os.ErrNotExist), true)
	})
}

func TestAStopEndsADownload(t *testing.T) {
	connected(t, func(r *rig) {
		r.offerFile(func(_ http.ResponseWriter, request *http.Request) {
			<-request.Context().Done()
			r.note("download ended")
		})
		r.expect("ack e1")
		r.send(&wire.Frame{Type: wire.TypeTurnStop, EventID: "e1"})
		r.expect("download ended")
		r.expectAfter(time.Hour)
	})
}

func TestAnyNamesGiveDistinctFilesInTheFolder(t *testing.T) {
	newDir := t.TempDir
	piece := rapid.SampledFrom([]string{"a", "A", ".", "..", "/", `\`, "-", " ", "\n", "\x00", "*", ":", "\xff", ".txt", strings.Repeat("語", 90)})
	rapid.Check(t, func(t *rapid.T) {
		dir := newDir()
		names := rapid.SliceOfN(rapid.SliceOfN(piece, 0, 5), 1, 10).Draw(t, "names")
		for _, name := range names {
			file, err := createDistinct(dir, strings.Join(name, ""))
			if err != nil {
				t.Fatal(err)
			}
			file.Close()
			if base := filepath.Base(file.Name()); !utf8.ValidString(base) || strings.ContainsAny(base[:1], ".-") || strings.ContainsAny(base, "\n*:\\") {
				t.Fatalf("got the name %q", base)
			}
		}
		if entries, _ := os.ReadDir(dir); len(entries) != len(names) {
			t.Fatalf("%d names gave %d files", len(names), len(entries))
		}
	})
}

// attaching runs story in a turn with two files attached. The server answers the first's upload with status.
func attaching(t *testing.T, status int, story func(*rig)) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) {
			s.hidesWorking = true
			s.files = func(w http.ResponseWriter, request *http.Request) {
				file, header, err := request.FormFile("file")
				r.must(err)
				content, _ := io.ReadAll(file)
				index := request.URL.Query().Get("index")
				wantEqual(r.t, "key", request.URL.RawQuery, "channel_id=dm_1&event_id=e1&index="+index+"&outbound_id=reply%3A"+safe.Digest("e1"))
				r.note("upload %s %s %s", index, header.Filename, content)
				if index == "0" {
					w.WriteHeader(status)
				}
				fmt.Fprintf(w, `{"file_id":"file_%s"}`, index)
			}
		})
		r.begin("e1", "dm_1")
		r.must(errors.Join(r.turns["e1"].Attach("a", strings.NewReader("one")), r.turns["e1"].Attach("dir/b", strings.NewReader("two"))))
		story(r)
	})
}

const firstUpload, secondUpload = "upload 0 a one", "upload 1 b two"

func TestARefusedFileLeavesANote(t *testing.T) {
	for _, status := range []int{400, 404, 409, 413, 507} {
		attaching(t, status, func(r *rig) {
			r.end("e1", "here", nil)
			r.expect(firstUpload, secondUpload, "reply e1 here\n\n(1 file could not be delivered.)")
			wantEqual(r.t, "files", string(r.lastOutbound().Attachments), `["file_1"]`)
		})
	}
	attaching(t, 503, func(r *rig) {
		r.end("e1", "", nil)
		r.expect(firstUpload)
		r.expectAfter(time.Second, firstUpload)
		r.expectAfter(5*time.Second, firstUpload)
		r.expectAfter(25*time.Second, firstUpload, secondUpload, "reply e1 (1 file could not be delivered.)")
	})
}

func TestAReplyWhoseFilesAreRefusedGoesWithoutThem(t *testing.T) {
	attaching(t, 200, func(r *rig) {
		r.script(func(s *serverScript) { s.noAnswers = true })
		r.end("e1", "here", nil)
		r.expect(firstUpload, secondUpload, "reply e1 here")
		first := r.lastOutbound()
		r.send(&wire.Frame{Type: wire.TypeOutboundRejected, OutboundID: first.OutboundID, Reason: wire.RefusalAttachmentsUnavailable})
		r.expect("reply e1 here\n\n(2 files could not be delivered.)")
		wantEqual(r.t, "id and files", r.lastOutbound().OutboundID+string(r.lastOutbound().Attachments), first.OutboundID)
	})
}

func TestAttachedFilesSurviveACrash(t *testing.T) {
	for status, then := range map[string][]string{
		wire.StatusSent:    nil,
		wire.StatusNotSent: {firstUpload, secondUpload, "reply e1 here"},
	} {
		attaching(t, 200, func(r *rig) {
			r.script(func(s *serverScript) { s.noAnswers = true })
			r.end("e1", "here", nil)
			first := r.lastOutbound()
			r.crash()
			r.script(func(s *serverScript) { s.noAnswers = false })
			r.start()
			r.expect("announce", "query part")
			r.send(&wire.Frame{Type: wire.TypeOutboundStatusResult, OutboundID: first.OutboundID, Status: status, MessageID: "msg"})
			r.expect(then...)
			wantEqual(r.t, "frame", r.lastOutbound(), first)
			r.expectAfter(time.Hour)
			r.must(r.stop())
			s, err := openStore(queuePath(r.config.StateDir, "con_1"), func(error) {})
			r.must(err)
			defer s.close()
			wantEqual(r.t, "files left", s.ask(r.t, "SELECT count(*) FROM attachment"), "0")
		})
	}
}

func TestAFailedTurnSendsNoFiles(t *testing.T) {
	attaching(t, 200, func(r *rig) {
		r.end("e1", "", errNotReady)
		r.expect("notice e1 unknown")
	})
}

func TestTheLastPartHasRoomForFilesAndTheNote(t *testing.T) {
	longest := strings.Repeat("f", 128)
	for _, letter := range []string{"x", "語"} {
		frames, _ := replyFrames(&delivery{id: "e1"}, strings.Repeat(letter, 50_000), true)
		full := (&send{fileCount: 1 << 40}).withFiles(*frames[0], []string{longest, longest, longest, longest, longest})
		if utf8.RuneCountInString(full.Text()) > wire.PartCharactersMax || len(wire.Encode(full)) > wire.ReplyFrameBytesMax {
			t.Errorf("a part of %q has %d bytes", letter, len(wire.Encode(full)))
		}
	}
}

func TestTheFirstSchemaIsUpgraded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "queue.db")
	db, err := openDatabase(path, func(error) {})
	wantEqual(t, "error", err, nil)
	wantEqual(t, "error", db.write(func() {
		db.exec(migrations[0])
		db.exec(`INSERT INTO outbound (delivery, frames) VALUES ('e1', '{"body":"kept"}')`)
	}), nil)
	db.close()
	s, err := openStore(path, func(error) {})
	wantEqual(t, "error", err, nil)
	defer s.close()
	_, sends, err := s.unfinished()
	wantEqual(t, "error", err, nil)
	wantEqual(t, "text", sends[0].head().Text(), "kept")
}
