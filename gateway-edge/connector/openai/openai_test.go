package openai

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// endpoint is a mock on loopback that answers "re: " and the start of the question.
type endpoint struct {
	Config
	t           *testing.T
	prompts     chan []chatMessage
	messagesMax int
}

func newEndpoint(t *testing.T, messagesMax int) *endpoint {
	e := &endpoint{t: t, prompts: make(chan []chatMessage, 16), messagesMax: messagesMax}
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	e.Config = Config{URL: server.URL + "/v1/", Model: "m", APIKey: "sk-secret\n", HistoryDir: t.TempDir()}
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var body struct {
		Model    string        `json:"model"`
		Messages []chatMessage `json:"messages"`
	}
	err := json.UnmarshalRead(request.Body, &body)
	if err != nil || body.Model != "m" || request.URL.Path != "/v1/chat/completions" || request.Header.Get("Authorization") != "Bearer sk-secret" {
		e.t.Errorf("bad request to %s: %v", request.URL, err)
	}
	if len(body.Messages) > e.messagesMax {
		http.Error(w, `{"error":{"code":"context_length_exceeded"}}`, http.StatusBadRequest)
		return
	}
	e.prompts <- body.Messages
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, fmt.Sprintf("re: %.12s", fmt.Sprint(body.Messages[len(body.Messages)-1].Content)))
}

// ask uses a new handler each time, as after a restart.
func ask(t *testing.T, config Config, turn connector.Turn) (string, error) {
	handler, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	if turn.History == nil {
		turn.History = func(context.Context, connector.HistoryQuery) (*connector.HistoryPage, error) {
			return nil, &connector.RefusalError{Reason: wire.RefusalTurnedOff}
		}
	}
	wait, _ := handler.Start(t.Context(), &turn)
	return wait()
}

func (e *endpoint) promptOf(turn connector.Turn) []chatMessage {
	if answer, err := ask(e.t, e.Config, turn); err != nil || !strings.HasPrefix(answer, "re: ") {
		e.t.Fatalf("got %q, %v", answer, err)
	}
	return <-e.prompts
}

func TestEachConversationHasItsOwnHistory(t *testing.T) {
	e := newEndpoint(t, 1000)
	e.SystemPrompt = "Be brief."
	for _, step := range []struct {
		id, agent, conversation, text string
		then                          []chatMessage
	}{
		{"e1", "ada", "dm_1", "one", []chatMessage{{"user", "one"}}},
		{"e1", "ada", "dm_1", "one", []chatMessage{{"user", "one"}}}, // Run again after a crash.
		{"e2", "ada", "../dm_2", "two", []chatMessage{{"user", "two"}}},
		{"e3", "bob", "dm_1", "three", []chatMessage{{"user", "three"}}},
		{"e4", "ada", "ch_1", "four", []chatMessage{{"user", "Mina: four"}}},
		{"e5", "ada", "dm_1", "five", []chatMessage{{"user", "one"}, {"assistant", "re: one"}, {"user", "five"}}},
	} {
		got := e.promptOf(connector.Turn{ID: step.id, AgentID: step.agent, ConversationID: step.conversation, Text: step.text, Sender: wire.Sender{Name: "Mina"}})
		if diff := cmp.Diff(append([]chatMessage{{"system", "Be brief."}}, step.then...), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", step.id, diff)
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	for name, tc := range map[string]struct{ turns, bytes, messagesMax, remembered int }{
		"by exchanges":           {103, 10, 1000, 100},
		"by bytes":               {5, 100 << 10, 1000, 2},
		"never below the newest": {3, 300 << 10, 1000, 1},
		"by the model's context": {6, 10, 9, 2},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEndpoint(t, tc.messagesMax)
			var prompt []chatMessage
			for i := range tc.turns {
				prompt = e.promptOf(connector.Turn{ID: fmt.Sprint(i), Text: fmt.Sprint(i, " ", strings.Repeat("x", tc.bytes))})
			}
			oldest := fmt.Sprint(tc.turns-1-tc.remembered, " ")
			if len(prompt) != 2*tc.remembered+1 || !strings.HasPrefix(prompt[0].Content.(string), oldest) {
				t.Errorf("got %d messages from %.10q", len(prompt), prompt[0].Content)
			}
		})
	}
}

func TestHistoryHolds256KiB(t *testing.T) {
	for bytes, remembered := range map[int]int{256 << 10: 2, 256<<10 + 1: 1} {
		path := historyPath(t.TempDir(), &connector.Turn{})
		saveErr := saveHistory(path, []exchange{{Question: strings.Repeat("x", bytes-2)}, {Question: "q", Answer: "a"}})
		if past, err := loadHistory(path, "next"); len(past) != remembered {
			t.Errorf("of %d bytes, %d exchanges are left: %v", bytes, len(past), errors.Join(saveErr, err))
		}
	}
}

func causeOf(err error) string {
	if failure, ok := errors.AsType[*connector.TurnError](err); ok {
		return failure.Cause
	}
	if err != nil {
		return wire.CauseUnknown
	}
	return "none"
}

func TestResponses(t *testing.T) {
	for _, tc := range []struct {
		status              int
		body, cause, answer string
	}{
		{200, `{"error":null,"choices":[{"message":{"content":null},"finish_reason":"stop"}]}`, "none", ""},
		{200, `{"choices":[{"message":{"refusal":"No."}}]}`, "none", "No."},
		{200, `{"choices":[{"message":{},"finish_reason":"length"}]}`, "unknown", ""},
		{200, `<html>secret`, "setup", ""},
		{200, `{"error":{"message":"Insufficient credits"}}`, "ai_account", ""},
		{307, ``, "setup", ""},
		{400, `{"error":{"message":"secret"}}`, "unknown", ""},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, "ai_account", ""},
		{400, `{"error":{"code":"context_length_exceeded"}}`, "context_full", ""},
		{401, `{"error":{"message":"Wrong key sk-secret"}}`, "ai_account", ""},
		{402, ``, "ai_account", ""},
		{403, ``, "ai_account", ""},
		{404, `{"error":"model not found"}`, "setup", ""},
		{405, ``, "setup", ""},
		{408, ``, "temporary", ""},
		{413, ``, "context_full", ""},
		{429, `{"error":{"code":"insufficient_quota"}}`, "ai_account", ""},
		{429, `{"error":{"message":"Check your Billing details"}}`, "ai_account", ""},
		{429, `{"error":{"message":"Rate limit reached. Add a payment method under billing to raise it."}}`, "rate_limit", ""},
		{429, ``, "rate_limit", ""},
		{503, `overloaded`, "temporary", ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/v1/chat/completions" {
				t.Errorf("a request went to %s", request.URL)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body)
		}))
		answer, err := ask(t, Config{URL: server.URL, Model: "m", HistoryDir: t.TempDir()}, connector.Turn{Text: "secret"})
		server.Close()
		if answer != tc.answer || causeOf(err) != tc.cause || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%d %s: got %q, cause %s, %v", tc.status, tc.body, answer, causeOf(err), err)
		}
	}
}

type stalledTransport struct{}

func (stalledTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestAStalledEndpointFailsAfterTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := ask(t, Config{URL: "http://localhost/v1?key=secret", Model: "m", HistoryDir: t.TempDir(), Transport: stalledTransport{}}, connector.Turn{})
		if causeOf(err) != "temporary" || time.Since(began) != 10*time.Minute || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestBadConfigurations(t *testing.T) {
	for words, config := range map[string]Config{
		"must start with": {URL: "localhost:11434", Model: "m", HistoryDir: "h"},
		"no model":        {URL: "http://localhost", HistoryDir: "h"},
		"expose":          {URL: "http://models.example", Model: "m", HistoryDir: "h", APIKey: "k"},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
