package system

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// Nothing outlives a crash but the journal, so each of its prefixes is one place to have crashed.
// These tests start a node on every one.

func (w *world) journal() (entries []*streams.Entry) {
	w.stop()
	store := must(streams.Open(w.ctx(), w.config.DataDir, zerolog.Nop()))(w.t)
	defer store.Close()
	if err := store.Journal.Read(w.ctx(), 0, store.Journal.Head(), func(entry *streams.Entry) error {
		entries = append(entries, entry)
		return nil
	}); err != nil {
		w.t.Fatal(err)
	}
	return entries
}

type copied struct {
	entry streams.Entry
	done  chan error
}

func (c *copied) Take() *streams.Entry { return &c.entry }
func (c *copied) Done(err error)       { c.done <- err }

// recoverFrom starts the world again with only these entries, after it has been down for a while.
func (w *world) recoverFrom(entries []*streams.Entry, down time.Duration) {
	w.copyJournal(entries)
	time.Sleep(down)
	w.start()
	synctest.Wait()
}

// copyJournal stops the node, and gives it a new data folder with only these entries.
func (w *world) copyJournal(entries []*streams.Entry) {
	w.stop()
	w.config.DataDir = w.t.TempDir()
	store := must(streams.Open(w.ctx(), w.config.DataDir, zerolog.Nop()))(w.t)
	for _, entry := range entries {
		c := &copied{*entry, make(chan error, 1)}
		store.Journal.Append(c)
		if err := <-c.done; err != nil {
			w.t.Fatal(err)
		}
	}
	if err := store.Close(); err != nil {
		w.t.Fatal(err)
	}
}

func firstWithText(entries []*streams.Entry, text string) int {
	return slices.IndexFunc(entries, func(e *streams.Entry) bool { return len(e.Texts) > 0 && e.Texts[0].Text == text })
}

func TestACrashAtAnyStepOfTwoTurnsLosesAndDoublesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		questions := []string{"first", "second"}
		// converse behaves as a client and a connector do: each repeats what it cannot know to be stored.
		converse := func(g *gateway, from int) (offered []any) {
			for _, question := range questions[from:] {
				must(w.trySend(p.conversation, question, question))(w.t)
			}
			for pending := g.heard(); len(pending) > 0; pending = append(pending[1:], g.heard()...) {
				if offer := pending[0]; offer["type"] == "message.inbound" {
					offered = append(offered, offer["body"])
					g.say(frame{"type": "ack", "event_id": offer["event_id"]})
					g.say(frame{"type": "status", "event_id": offer["event_id"], "state": "working"})
					g.say(answer(offer, fmt.Sprint(offer["body"]), fmt.Sprint("re ", offer["body"])))
				}
			}
			return offered
		}
		converse(p.gateway, 0)
		entries := w.journal()

		for kept := firstWithText(entries, "first"); kept <= len(entries); kept++ {
			for _, repeats := range []bool{true, false} {
				stored := 0
				var want []any
				for _, question := range questions {
					if firstWithText(entries[:kept], question) >= 0 && !repeats {
						stored++ // An acknowledged message must be delivered though nobody sends it again.
					}
					if firstWithText(entries[:kept], "re "+question) < 0 {
						want = append(want, question)
					}
				}
				w.recoverFrom(entries[:kept], 0)
				offered := converse(w.connect(p.ConnectorToken, nil, "ada"), stored)

				var texts []string
				for _, message := range w.history(p.conversation) {
					texts = append(texts, message.Text)
					if message.Kind == v1.MessageKind_MESSAGE_KIND_PERSON && (message.Chip != v1.Chip_CHIP_RESPONDED || len(message.Deliveries) != 1) {
						w.t.Errorf("after record %d, a question ends as %v", kept, message)
					}
				}
				if !slices.Equal(offered, want) || !slices.Equal(texts, []string{"first", "second", "re first", "re second"}) {
					w.t.Errorf("after record %d, the offers were %q (want %q) and the history is %q", kept, offered, want, texts)
				}
			}
		}
	})
}

func TestAReplyStoredJustBeforeALongOutageIsNeverATimeout(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		offer := p.offer("question")
		p.say(frame{"type": "ack", "event_id": offer["event_id"]})
		p.say(answer(offer, "a", "answer"))
		entries := w.journal()

		w.recoverFrom(entries[:firstWithText(entries, "answer")+1], time.Hour)
		heard := w.connect(p.ConnectorToken, nil, "ada").heard()
		var steps []v1.StepKind
		for _, step := range w.trace(w.history(p.conversation)[0].Id).Deliveries[0].Steps {
			steps = append(steps, step.Kind)
		}
		want := []v1.StepKind{v1.StepKind_STEP_KIND_QUEUED, v1.StepKind_STEP_KIND_OFFERED, v1.StepKind_STEP_KIND_ACKNOWLEDGED, v1.StepKind_STEP_KIND_REPLIED}
		if !slices.Equal(steps, want) || len(heard) > 0 {
			w.t.Errorf("the steps are %v, and the Gateway heard %v", steps, heard)
		}
	})
}

func TestACrashAtAnyStepOfSetupLeavesAWholeOwner(t *testing.T) {
	inWorld(t, func(w *world) {
		entries := w.journal()
		for kept := 1; kept <= len(entries); kept++ {
			w.recoverFrom(entries[:kept], 0)
			if self := must(w.api.Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t); len(self.Memberships) != 1 {
				w.t.Errorf("after record %d, the Owner is %v", kept, self)
			}
		}
	})
}

func TestAReadModelThatIsDamagedInTheMiddleIsRebuilt(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		for range 50 {
			p.wantWholeTurn()
		}
		w.stop()
		path := filepath.Join(w.config.DataDir, projections.FileName)
		file := must(os.ReadFile(path))(w.t)
		clear(file[len(file)*3/4:]) // Past the schema and the position, so the file still opens.
		if err := os.WriteFile(path, file, 0o600); err != nil {
			w.t.Fatal(err)
		}
		w.start()
		synctest.Wait()
		if stored := len(w.history(p.conversation)); stored != 100 {
			w.t.Errorf("%d messages are left", stored)
		}
	})
}

func TestAWrongRowInTheReadModelIsNotBlamedOnTheJournal(t *testing.T) {
	for _, change := range []string{"version + 4", "version - 1"} {
		inWorld(t, func(w *world) {
			p := w.peer()
			p.wantWholeTurn()
			w.stop()
			db := must(sql.Open("sqlite", filepath.Join(w.config.DataDir, projections.FileName)))(w.t)
			must(db.Exec("UPDATE actors SET version = " + change + " WHERE address LIKE '%.conversation.%'"))(w.t)
			if err := db.Close(); err != nil {
				w.t.Fatal(err)
			}
			w.start()
			_, _ = w.trySend(p.conversation, "id", "hello") // It may be told to try again.
			time.Sleep(time.Second)
			must(w.trySend(p.conversation, "id", "hello"))(w.t)
			if stored := len(w.history(p.conversation)); stored != 3 {
				w.t.Errorf("with %s, %d messages are stored", change, stored)
			}
		})
	}
}
