package system

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type fetched struct {
	status int
	header http.Header
	body   string
}

// fetch makes a request with a token. headers are names and values in turn.
func (w *world) fetch(token, method, path string, body io.Reader, headers ...string) fetched {
	request := must(http.NewRequestWithContext(w.ctx(), method, serverURL+path, body))(w.t)
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if body != nil {
		request.Header.Set("Expect", "100-continue") // A pipe has no buffer for a body that is refused unread.
	}
	response, err := (&http.Transport{DialContext: w.dial, DisableKeepAlives: true, ExpectContinueTimeout: time.Second}).RoundTrip(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	return fetched{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body))(w.t))}
}

func (w *world) tryUpload(token, conversation, name string, content io.Reader) fetched {
	return w.fetch(token, http.MethodPost, "/files/"+w.org+"?"+url.Values{"conversationId": {conversation}, "name": {name}}.Encode(), content)
}

func (w *world) upload(conversation, name, content string) *v1.File {
	got, file := w.tryUpload(w.token, conversation, name, strings.NewReader(content)), &v1.File{}
	if got.status != http.StatusOK || protojson.Unmarshal([]byte(got.body), file) != nil {
		w.t.Fatalf("the upload got %d %s", got.status, got.body)
	}
	return file
}

func (w *world) trySendFiles(conversation, text string, files ...*v1.File) (*v1.Message, error) {
	request := &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: conversation, Text: text}
	for _, file := range files {
		request.FileIds = append(request.FileIds, file.Id)
	}
	response, err := w.api.Chat.SendMessage(w.ctx(), request)
	return response.GetMessage(), err
}

func (w *world) download(token string, file *v1.File, headers ...string) fetched {
	return w.fetch(token, http.MethodGet, "/files/"+w.org+"/"+file.Id, nil, headers...)
}

func (p peer) uploadFile(query url.Values, content string) (status int, answer frame) {
	var form bytes.Buffer
	writer := multipart.NewWriter(&form)
	must(io.WriteString(must(writer.CreateFormFile("file", "../report.txt"))(p.w.t), content))(p.w.t)
	p.w.wantNone(writer.Close())
	got := p.w.fetch(p.ConnectorToken, http.MethodPost, wire.FilesPath+"?"+query.Encode(), &form, "Content-Type", writer.FormDataContentType())
	p.w.wantNone(json.Unmarshal([]byte(got.body), &answer))
	return got.status, answer
}

func (p peer) fetchFile(offer frame, file *v1.File) fetched {
	return p.w.fetch(p.ConnectorToken, http.MethodGet, fmt.Sprint(wire.FilesPath, "/", file.Id, "?event_id=", offer["event_id"]), nil)
}

func picture() string {
	var encoded strings.Builder
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 3, 2)))
	return encoded.String()
}

func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

func TestFilesComeBackWholeAndNeverAsAPage(t *testing.T) {
	inWorld(t, func(w *world) {
		general := w.channels()["general"]
		for _, tc := range []struct{ name, content, storedName, served, disposition string }{
			{"chart.html", picture(), "chart.html", "image/png", `inline; filename=chart.html`},
			{"page.png", "<!doctype html><script>alert(1)</script>", "page.png", "application/octet-stream", `attachment; filename=page.png`},
			{"logo.svg", `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`, "logo.svg", "application/octet-stream", `attachment; filename=logo.svg`},
			{"C:\\docs\\a\"b\r\nX: 1\u202e.txt", "", `a"b X: 1.txt`, "application/octet-stream", `attachment; filename="a\"b X: 1.txt"`},
			{"报告.bin", noise(1<<20 + 17), "报告.bin", "application/octet-stream", `attachment; filename*=utf-8''%E6%8A%A5%E5%91%8A.bin`},
			{"..", noise(256 << 10), "file", "application/octet-stream", `attachment; filename=file`},
		} {
			file := must(w.trySendFiles(general, "", w.upload(general, tc.name, tc.content)))(w.t).Files[0]
			if file.Name != tc.storedName || file.Size != int64(len(tc.content)) || (file.Width == 3 && file.Height == 2) != (tc.served == "image/png") {
				w.t.Errorf("%q was stored as %v", tc.name, file)
			}
			w.restart()
			got := w.download(w.token, file)
			if got.body != tc.content || got.header.Get("Content-Type") != tc.served || got.header.Get("Content-Disposition") != tc.disposition ||
				got.header.Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(got.header.Get("Content-Security-Policy"), "sandbox") {
				w.t.Errorf("%q came back with %d, %d bytes and %v", tc.name, got.status, len(got.body), got.header)
			}
			if len(tc.content) > 600_000 {
				if part := w.download(w.token, file, "Range", "bytes=300000-599999"); part.status != http.StatusPartialContent || part.body != tc.content[300_000:600_000] {
					w.t.Errorf("a range came back with %d and %d bytes", part.status, len(part.body))
				}
			}
		}
	})
}

func TestFilesAgainstEveryCaller(t *testing.T) {
	inWorld(t, func(w *world) {
		const member = v1.Role_ROLE_MEMBER
		author, insider, left, removed, outsider := w.join("author", member), w.join("insider", member), w.join("left", member), w.join("removed", member), w.join("outsider", member)
		must(outsider.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Elsewhere"}))(w.t)
		var (
			secret string
			file   *v1.File
			p      peer
		)
		w.as(author, func() {
			secret, p = w.channel("secret", true), w.peer()
			for _, reader := range []person{insider, left, removed} {
				must(w.api.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: reader.id}))(w.t)
			}
			file = w.upload(secret, "plan.txt", "the plan")
			if got := w.download(insider.token, file); got.status != http.StatusNotFound {
				w.t.Errorf("before it was sent, the file got %d", got.status)
			}
			must(w.trySendFiles(secret, "here", file))(w.t)
			must(w.api.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: left.id}))(w.t)
		})
		w.wantNone(w.remove(removed.id))
		w.wantNone(w.remove(outsider.id))
		for caller, tc := range map[string]struct {
			token string
			want  int
		}{
			"nobody": {"", 401}, "a Gateway": {p.ConnectorToken, 401}, "an outsider": {outsider.token, 404}, "a removed member": {removed.token, 404},
			"one who left the channel": {left.token, 404}, "a Member": {w.join("member", member).token, 404},
			"an Admin": {w.join("admin", v1.Role_ROLE_ADMIN).token, 404}, "an Owner": {w.token, 404},
			"one in the channel": {insider.token, 200}, "the author": {author.token, 200},
		} {
			got := [3]int{
				w.download(tc.token, file).status,
				w.download(tc.token, file, "If-None-Match", `"`+file.Id+`"`).status,
				w.tryUpload(tc.token, secret, "x", strings.NewReader("x")).status,
			}
			want := [3]int{tc.want, tc.want, tc.want}
			if tc.want == http.StatusOK {
				want[1] = http.StatusNotModified
			}
			if got != want {
				w.t.Errorf("%s: download, cached download and upload got %v", caller, got)
			}
		}
		other := must(author.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Own"}))(w.t).Organization.Id
		if got := w.fetch(author.token, http.MethodGet, "/files/"+other+"/"+file.Id, nil); got.status != http.StatusNotFound {
			w.t.Errorf("through another organization, the file got %d", got.status)
		}
	})
}

func TestWhichUploadsAMessageCanHold(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Settings = service.DefaultSettings()
		w.config.Settings.FileBytesMax = 1 << 20
		w.restart()
		channels, omar := w.channels(), w.join("omar", v1.Role_ROLE_MEMBER)
		general := channels["general"]
		for name, content := range map[string]io.Reader{"declared": strings.NewReader(noise(1<<20 + 1)), "streamed": io.MultiReader(strings.NewReader(noise(1<<20 + 1)))} {
			if got := w.tryUpload(w.token, general, name, content); got.status != http.StatusRequestEntityTooLarge || !strings.Contains(got.body, "1 MB") {
				w.t.Errorf("a %s size over the limit got %d %s", name, got.status, got.body)
			}
		}
		if got := w.tryUpload(omar.token, channels["announcements"], "x", strings.NewReader("x")); got.status != http.StatusForbidden {
			w.t.Errorf("an upload by one who may not post got %d", got.status)
		}

		stale, used := w.upload(general, "stale", "x"), w.upload(general, "used", noise(1<<20))
		if sent := must(w.trySendFiles(general, "", used, used))(w.t); len(sent.Files) != 1 {
			w.t.Errorf("a file named twice gave %v", sent.Files)
		}
		time.Sleep(25 * time.Hour)
		var his *v1.File
		w.as(omar, func() { his = w.upload(general, "his", "x") })
		for _, file := range []*v1.File{stale, used, his, w.upload(channels["automations"], "elsewhere", "x"), {Id: "*"}} {
			_, err := w.trySendFiles(general, "hi", file)
			wantRefusal(w.t, err, connect.CodeNotFound, "upload it again")
		}
		_, err := w.trySendFiles(general, "hi", stale, stale, stale, stale, stale, stale, stale, stale, stale, stale, stale)
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "the most is 10")
		if got := w.download(w.token, used); len(got.body) != 1<<20 {
			w.t.Errorf("a day after it was sent, the file got %d", got.status)
		}
		w.wantErased("stale")
	})
}

func TestAWokenAgentGetsTheMessagesFiles(t *testing.T) {
	for name, tc := range map[string]struct {
		capabilities  []string
		listed, links int
	}{
		"an old plugin gets links":        {nil, 0, 2},
		"a newer one also gets pictures":  {[]string{wire.CapabilityInboundMedia}, 1, 2},
		"our own connectors get the list": {[]string{wire.CapabilityInboundMedia, wire.CapabilityHoldfast}, 2, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				p, other := w.peer(tc.capabilities...), w.peer()
				chart, notes := w.upload(p.conversation, "chart.png", picture()), w.upload(p.conversation, "notes](x).txt", "notes")
				sent := must(w.trySendFiles(p.conversation, "look", chart, notes))(w.t)
				offer := p.only()
				listed, _ := offer["files"].([]any)
				if body := fmt.Sprint(offer["body"]); len(listed) != tc.listed || strings.Count(body, "]("+serverURL+wire.FilesPath) != tc.links || !strings.HasPrefix(body, "look") {
					w.t.Errorf("the offer is %v", offer)
				}
				if got := p.fetchFile(offer, chart); got.body != picture() || got.header.Get("Content-Type") != "image/png" || p.fetchFile(offer, notes).body != "notes" {
					w.t.Errorf("the picture came with %d %v", got.status, got.header)
				}

				elsewhere := must(w.trySendFiles(w.channels()["general"], "", w.upload(w.channels()["general"], "x", "x")))(w.t).Files[0]
				refused := map[string]int{"another Gateway": other.fetchFile(offer, chart).status, "another message's file": p.fetchFile(offer, elsewhere).status}
				w.removeMessage(sent)
				refused["after removal"] = p.fetchFile(offer, chart).status
				for what, status := range refused {
					if status != http.StatusNotFound {
						w.t.Errorf("%s got %d", what, status)
					}
				}
			})
		})
	}
}

func TestAnAgentsUploads(t *testing.T) {
	inWorld(t, func(w *world) {
		p, other := w.peer(), w.peer()
		offer := p.offer("report, please")
		place := func(outboundID, index string) url.Values {
			return url.Values{"channel_id": {p.conversation}, "event_id": {fmt.Sprint(offer["event_id"])}, "outbound_id": {outboundID}, "index": {index}}
		}
		largest := noise(wire.AttachmentBytesMax)
		_, first := p.uploadFile(place("q", "7"), largest)
		w.restart()
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		p.heard()
		if status, again := p.uploadFile(place("q", "7"), largest); status != http.StatusOK || again["file_id"] != first["file_id"] {
			w.t.Errorf("the same upload got %v and then %d %v", first, status, again)
		}
		for _, tc := range []struct {
			by      peer
			query   url.Values
			content string
			want    string
		}{
			{p, place("q", "7"), "other", "409 upload_conflict"},
			{p, place("q", "8"), largest + "x", "413 file_too_large"},
			{p, place("q", "1000"), "x", "400 <nil>"},
			{p, place("", "0"), "x", "400 <nil>"},
			{other, place("q", "0"), "x", "404 attachments_unavailable"},
			{p, url.Values{"channel_id": {w.channels()["general"]}, "outbound_id": {"post"}, "index": {"0"}}, "x", "404 attachments_unavailable"},
			{p, url.Values{"channel_id": {p.conversation}, "outbound_id": {"post"}, "index": {"0"}}, "x", "200 <nil>"},
		} {
			if status, answer := tc.by.uploadFile(tc.query, tc.content); fmt.Sprint(status, " ", answer["code"]) != tc.want {
				w.t.Errorf("%v got %d %v, want %s", tc.query, status, answer, tc.want)
			}
		}

		files := []any{first["file_id"]}
		lastPart := with(with(with(with(answer(offer, "q:2", ""), "reply_id", "q"), "part", 2), "parts", 2), "attachments", files)
		for _, tc := range []struct {
			frame frame
			want  string
		}{
			{with(answer(offer, "another", "text"), "attachments", files), "attachments_unavailable"},
			{answer(offer, "another", "text, without its file"), "receipt"},
			{lastPart, "receipt"},
			{lastPart, "receipt"},
		} {
			if p.say(tc.frame); verdict(p.only()) != tc.want {
				w.t.Errorf("%v did not get %s", tc.frame, tc.want)
			}
		}
		if file := w.history(p.conversation)[2].Files[0]; file.Name != "report.txt" || w.download(w.token, file).body != largest {
			w.t.Errorf("the reply holds %v", file)
		}
	})
}

func TestAFileGoesIntoOneMessageOnly(t *testing.T) {
	inWorld(t, func(w *world) {
		general := w.channels()["general"]
		file := w.upload(general, "plan", "x")
		var sending sync.WaitGroup
		for range 8 {
			sending.Go(func() { _, _ = w.trySendFiles(general, "", file) })
		}
		sending.Wait()
		history := w.history(general)
		if len(history) != 1 {
			w.t.Fatalf("%d messages hold the file", len(history))
		}
		w.removeMessage(history[0])
		_, err := w.trySendFiles(general, "", file)
		wantRefusal(w.t, err, connect.CodeNotFound, "upload it again")
	})
}

func TestOnePersonCannotFillTheDiskAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Settings = service.DefaultSettings()
		w.config.Settings.FileBytesMax = 1 << 10
		w.restart()
		general, largest := w.channels()["general"], noise(1<<10)
		for range 50 {
			w.upload(general, "x", largest)
		}
		if got := w.tryUpload(w.token, general, "x", strings.NewReader(largest)); got.status != http.StatusTooManyRequests {
			w.t.Errorf("one more got %d %s", got.status, got.body)
		}
		w.as(w.join("omar", v1.Role_ROLE_MEMBER), func() { w.upload(general, "x", largest) })
		time.Sleep(time.Hour)
		w.upload(general, "x", largest)
	})
}
