package connector

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// sharedCases are those that the OpenClaw plugin passes too.
type sharedCases struct {
	About  string
	Splits []struct {
		Name, Text        string
		Characters, Bytes int
		Parts             []string
	}
	LongReplies []struct {
		Name, Unit   string
		Times, Parts int
	}
	Welcomes []struct {
		Name, Then string
		Changes    jsontext.Value
	}
	Exchanges []struct {
		Name, Refusal string
		Steps         []sharedStep
	}
}

// sharedStep is a frame from the server, or the end of a turn.
type sharedStep struct {
	Send                         jsontext.Value
	SendText, End, Answer, Cause string
	Then                         []string
}

func readSharedCases(t *testing.T) (cases sharedCases) {
	t.Helper()
	data, err := os.ReadFile("../wire/testdata/connector_cases.json")
	if err == nil {
		err = json.Unmarshal(data, &cases, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
	}
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestSharedSplits(t *testing.T) {
	for _, tc := range readSharedCases(t).Splits {
		t.Run(tc.Name, func(t *testing.T) { wantEqual(t, "parts", split(tc.Text, size{tc.Characters, tc.Bytes}), tc.Parts) })
	}
}

func TestSharedLongReplies(t *testing.T) {
	for _, tc := range readSharedCases(t).LongReplies {
		t.Run(tc.Name, func(t *testing.T) {
			frames, _ := replyFrames(&delivery{id: "e1", conversation: "dm_1"}, strings.Repeat(tc.Unit, tc.Times), false)
			wantEqual(t, "parts", len(frames), tc.Parts)
			base := frames[0].OutboundID
			for i, frame := range frames {
				if len(wire.Encode(frame)) > 60_000 || utf8.RuneCountInString(frame.Text()) > 20_000 {
					t.Errorf("part %d is too long", i+1)
				}
				if i > 0 {
					got := []any{frame.OutboundID, frame.ReplyID, int(frame.Part), int(frame.Parts)}
					wantEqual(t, "ids", got, []any{fmt.Sprint(base, ":", i+1), base, i + 1, tc.Parts})
				}
			}
		})
	}
}

func TestSharedWelcomes(t *testing.T) {
	for _, tc := range readSharedCases(t).Welcomes {
		t.Run(tc.Name, func(t *testing.T) {
			scenario(t, func(r *rig) {
				r.server.welcome = func(welcome *wire.Frame) {
					if err := json.Unmarshal(tc.Changes, welcome); err != nil {
						r.t.Error(err)
					}
				}
				r.start()
				r.expect(tc.Then)
			})
		})
	}
}

func TestSharedExchanges(t *testing.T) {
	for _, tc := range readSharedCases(t).Exchanges {
		t.Run(tc.Name, func(t *testing.T) {
			connected(t, func(r *rig) {
				r.script(func(server *serverScript) { server.refusal = tc.Refusal })
				for _, step := range tc.Steps {
					switch {
					case step.Cause != "":
						r.end(step.End, "", Fail(step.Cause, "scripted"))
					case step.End != "":
						r.end(step.End, step.Answer, nil)
					default:
						r.sendRaw(string(step.Send) + step.SendText)
					}
					r.expect(step.Then...)
				}
			})
		})
	}
}
