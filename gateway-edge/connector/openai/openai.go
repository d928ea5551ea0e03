// Package openai makes an agent of any endpoint that speaks OpenAI's chat completions API. It keeps
// each conversation's recent history on disk, reads a channel's from the server, and never shows one
// conversation to another.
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
	Content any    `json:"content"` // Text, or a list of parts.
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
	return &model{Config: config, client: safe.Client(config.Transport)}, nil
}

// Start adopts the turn at once.
func (m *model) Start(ctx context.Context, turn *connector.Turn) (func() (string, error), error) {
	return connector.HandlerFunc(m.answer).Start(ctx, turn)
}

func (m *model) answer(ctx context.Context, turn *connector.Turn) (string, error) {
	path := historyPath(m.HistoryDir, turn)
	past, err := loadHistory(path, turn.ID)
	if err != nil {
		return "", connector.Fail(wire.CauseSetup, "%w", err)
	}
	// The channel has all that its exchanges have, and nothing that was removed since.
	all := background{exchanges: past}
	if lines, ok := readChannel(ctx, turn); ok {
		all = background{channel: lines}
	}
	now, used, err := m.ask(ctx, turn, all)
	if len(all.exchanges) > 0 {
		past = used.exchanges
	}
	if err != nil || now.Answer == "" { // Many models refuse a history in which the roles do not alternate.
		return "", err
	}
	if err := saveHistory(path, append(past, now)); err != nil {
		return "", connector.Fail(wire.CauseSetup, "save the history: %w", err)
	}
	return now.Answer, nil
}

// background is what the model is told before the message: one of these, oldest first.
type background struct {
	exchanges []exchange
	channel   []string
}

// ask makes the request smaller until the model takes it, and gives the background that was left.
// Without forgetting, a conversation that has outgrown the model would fail for ever.
func (m *model) ask(ctx context.Context, turn *connector.Turn, all background) (now exchange, used background, err error) {
	show, used := allFiles, all
	for q := questionOf(turn, show); ; {
		now = exchange{TurnID: turn.ID, Question: q.text}
		now.Answer, err = m.complete(ctx, turn, m.prompt(used.exchanges, q.afterChannel(used.channel)))
		failure, failed := errors.AsType[*connector.TurnError](err)
		full := failed && failure.Cause == wire.CauseContextFull
		switch {
		case full && len(used.exchanges)+len(used.channel) > 0:
			used = background{newerHalf(used.exchanges), newerHalf(used.channel)}
			continue
		case len(q.pictures) > 0 && (full || errors.Is(err, errMaybePictures)):
			show = textFiles
		case full && show != namesOnly:
			show = namesOnly
		default:
			return now, used, err
		}
		smaller := questionOf(turn, show)
		if smaller.text == q.text {
			return now, used, err
		}
		q, used = smaller, all
	}
}

func newerHalf[T any](list []T) []T { return list[(len(list)+1)/2:] }

func (m *model) prompt(past []exchange, q question) (messages []chatMessage) {
	if m.SystemPrompt != "" {
		messages = append(messages, chatMessage{"system", m.SystemPrompt})
	}
	for _, earlier := range past {
		messages = append(messages, chatMessage{"user", earlier.Question}, chatMessage{"assistant", earlier.Answer})
	}
	return append(messages, chatMessage{"user", q.content()})
}

func (m *model) complete(ctx context.Context, turn *connector.Turn, messages []chatMessage) (string, error) {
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
	if usage, ok := readUsage(body); ok && turn.ReportUsage != nil {
		usage.Model = m.Model
		turn.ReportUsage(usage)
	}
	return readAnswer(response.StatusCode, body)
}
