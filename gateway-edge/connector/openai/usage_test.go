package openai

import (
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestUsage(t *testing.T) {
	for body, want := range map[string]wire.Usage{
		`{"usage":{"prompt_tokens":12,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":2}}}`: {InputTokens: 10, CacheReadTokens: 2, OutputTokens: 3},
		`{"usage":{"prompt_tokens":12,"completion_tokens":3,"prompt_tokens_details":null}}`:                {InputTokens: 12, OutputTokens: 3},
		`{"usage":{"prompt_tokens":0}}`:      {},
		`{"usage":{"prompt_tokens":"many"}}`: {},
		`{"usage":null}`:                     {},
		`<html>`:                             {},
	} {
		if got, ok := readUsage([]byte(body)); got != want || ok != (want != wire.Usage{}) {
			t.Errorf("%s gives %+v, %t", body, got, ok)
		}
	}
}
