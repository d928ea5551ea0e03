// Package openai makes an agent of any endpoint that speaks OpenAI's chat completions API. It keeps
// each conversation's recent history on disk, and never shows one conversation to another.
package openai

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	requestTimeout   = 10 * time.Minute // A local model can be this slow.
	responseBytesMax = 16 << 20
)

// Config describes an endpoint and how to use it.
type Config struct {
	// URL is the API's base, such as http://127.0.0.1:11434/v1. With no path, /v1 is assumed.
	URL          string
	Model        string
	APIKey       string // Optional.
	SystemPrompt string // Optional.
	// HistoryDir holds a file per agent and conversation. It is created if need be.
	HistoryDir string
	// Transport, if set, carries the requests.
	Transport http.RoundTripper
}

type model struct {
	Config
	client *http.Client
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// New checks config and gives the agent's handler.
func New(config Config) (connector.Handler, error) {
	config.Model, config.APIKey = strings.TrimSpace(config.Model), strings.TrimSpace(config.APIKey)
	address, err := safe.ParseURL(config.URL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot use the endpoint's URL: %w", err)
	case config.Model == "":
		return nil, errors.New("no model is named")
	case config.HistoryDir == "":
		return nil, errors.New("no folder for the history is named")
	case strings.ContainsFunc(config.APIKey, unicode.IsControl):
		return nil, errors.New("the API key must be one line")
	case config.APIKey != "" && !safe.Private(address):
		return nil, errors.New("plain http would expose the API key and is allowed only to this machine; use https")
	}
	if address.Path == "" {
		address.Path = "/v1"
	}
	address.Path = strings.TrimSuffix(address.Path, "/chat/completions") + "/chat/completions"
	config.URL = address.String()
	return connector.HandlerFunc((&model{Config: config, client: safe.Client(config.Transport)}).answer), nil
}

func (m *model) answer(ctx context.Context, turn *connector.Turn) (string, error) {
	path := historyPath(m.HistoryDir, turn)
	past, err := loadHistory(path, turn.ID)
	if err != nil {
		return "", connector.Fail(wire.CauseSetup, "%w", err)
	}
	now := exchange{TurnID: turn.ID, Question: turn.Text}
	if strings.HasPrefix(turn.ConversationID, "ch_") && turn.Sender.Name != "" {
		now.Question = turn.Sender.Name + ": " + turn.Text // Several people speak in a channel.
	}
	for {
		now.Answer, err = m.complete(ctx, m.prompt(past, now.Question))
		// Without forgetting, a conversation that has outgrown the model would fail for ever.
		if failure, ok := errors.AsType[*connector.TurnError](err); !ok || failure.Cause != wire.CauseContextFull || len(past) == 0 {
			break
		}
		past = past[(len(past)+1)/2:]
	}
	if err != nil || now.Answer == "" { // Many models refuse a history in which the roles do not alternate.
		return "", err
	}
	if err := saveHistory(path, append(past, now)); err != nil {
		return "", connector.Fail(wire.CauseSetup, "save the history: %w", err)
	}
	return now.Answer, nil
}

func (m *model) prompt(past []exchange, question string) (messages []chatMessage) {
	if m.SystemPrompt != "" {
		messages = append(messages, chatMessage{"system", m.SystemPrompt})
	}
	for _, earlier := range past {
		messages = append(messages, chatMessage{"user", earlier.Question}, chatMessage{"assistant", earlier.Answer})
	}
	return append(messages, chatMessage{"user", question})
}

func (m *model) complete(ctx context.Context, messages []chatMessage) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := json.Marshal(map[string]any{"model": m.Model, "messages": messages}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+m.APIKey)
	}
	response, err := m.client.Do(request)
	if err != nil {
		// The outer error quotes the URL, whose query may hold a key.
		return "", connector.Fail(wire.CauseTemporary, "cannot reach the endpoint: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, responseBytesMax+1))
	switch {
	case err != nil:
		return "", connector.Fail(wire.CauseTemporary, "the endpoint's answer broke off: %w", err)
	case len(body) > responseBytesMax:
		return "", fmt.Errorf("the endpoint's answer is over %d MiB", responseBytesMax>>20)
	}
	return readAnswer(response.StatusCode, body)
}
