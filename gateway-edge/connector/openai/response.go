package openai

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

type completion struct {
	Error   any `json:"error"` // Some proxies report a failure under status 200.
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content string `json:"content"`
			Refusal string `json:"refusal"`
		} `json:"message"`
	} `json:"choices"`
}

// errMaybePictures marks the answers with which endpoints turn away a picture, mostly for a model without vision.
var errMaybePictures = errors.New("the endpoint answered")

// readAnswer quotes nothing of body in its errors: providers repeat prompts and keys in theirs.
func readAnswer(status int, body []byte) (string, error) {
	var result completion
	err := json.Unmarshal(body, &result, jsontext.AllowInvalidUTF8(true))
	if status/100 != 2 || result.Error != nil {
		words := strings.ToLower(string(body))
		cause, advice := classify(status, words)
		if cause == wire.CauseUnknown || strings.Contains(words, "image") || strings.Contains(words, "multimodal") {
			return "", connector.Fail(cause, "%w HTTP %d: %s", errMaybePictures, status, advice)
		}
		return "", connector.Fail(cause, "the endpoint answered HTTP %d: %s", status, advice)
	}
	if err != nil || len(result.Choices) == 0 {
		return "", connector.Fail(wire.CauseSetup, "the endpoint's answer is not a chat completion; check its URL")
	}
	choice := result.Choices[0]
	answer := strings.TrimSpace(cmp.Or(choice.Message.Content, choice.Message.Refusal))
	if answer == "" && choice.FinishReason != "stop" && choice.FinishReason != "" {
		return "", fmt.Errorf("the model was cut off before it answered (%.32q)", choice.FinishReason)
	}
	return answer, nil
}

// readUsage is apart from the answer, so that figures in an odd shape cannot fail a turn.
func readUsage(body []byte) (usage wire.Usage, ok bool) {
	var result struct {
		Usage *struct {
			Prompt     int64 `json:"prompt_tokens"`
			Completion int64 `json:"completion_tokens"`
			Details    struct {
				Cached int64 `json:"cached_tokens"` // A part of the prompt's.
			} `json:"prompt_tokens_details"`
		} `json:"usage"`
	}
	if json.Unmarshal(body, &result, jsontext.AllowInvalidUTF8(true)) != nil || result.Usage == nil {
		return usage, false
	}
	used := result.Usage
	return wire.Usage{InputTokens: used.Prompt - used.Details.Cached, CacheReadTokens: used.Details.Cached, OutputTokens: used.Completion}, used.Prompt+used.Completion > 0
}

// classify reads the body's words too, since providers agree on neither statuses nor error codes.
func classify(status int, body string) (cause, advice string) {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(body, phrase) })
	}
	// A plain rate limit often advertises a paid plan, so "billing" alone proves nothing.
	aboutMoney := says("insufficient_quota", "current quota", "billing_", "insufficient balance", "insufficient credit",
		"insufficient funds", "credit balance", "out of credit", "spending limit", "spend limit", "payment required", "budget") ||
		says("billing", "credits", "payment") && !says("rate limit", "rate_limit")
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return wire.CauseAIAccount, "check the API key"
	case status == http.StatusPaymentRequired, status < 500 && aboutMoney:
		return wire.CauseAIAccount, "the account is out of credit or quota"
	case status == http.StatusTooManyRequests:
		return wire.CauseRateLimit, "the account is being throttled"
	case status == http.StatusRequestEntityTooLarge,
		says("context_length", "context length", "context window", "context size", "prompt is too long"):
		return wire.CauseContextFull, "the message is too long for the model"
	case status == http.StatusRequestTimeout, status >= 500:
		return wire.CauseTemporary, "it is overloaded or failing"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status/100 == 3,
		says("model_not_found", "invalid model", "not a valid model", "unknown model"):
		return wire.CauseSetup, "check its URL and the model's name"
	}
	return wire.CauseUnknown, "it refused the request"
}
