package connector

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestSplit(t *testing.T) {
	for name, tc := range map[string]struct {
		given string
		then  []string
	}{
		"what fits is untouched": {" a\n\nb \n", []string{" a\n\nb \n"}},
		"at a paragraph":         {"one two three four\n\nfive\nsix seven eight", []string{"one two three four", "five\nsix seven eight"}},
		"at a line":              {"one two three four\r\n  five six seven", []string{"one two three four", "  five six seven"}},
		"at a sentence":          {"One two three four. Five six seven.", []string{"One two three four.", "Five six seven."}},
		"at a word":              {"one two three four five six seven", []string{"one two three four five six", "seven"}},
		"between graphemes":      {strings.Repeat("x", 28) + "👩‍👩‍👧", []string{strings.Repeat("x", 28), "👩‍👩‍👧"}},
		"before a block":         {"See this:\n```go\na := 1\n\nb := 2\n```\nDone", []string{"See this:", "```go\na := 1\n\nb := 2\n```\nDone"}},
		"a long block": {
			"~~~go\nfirst := 1\n```\n  second := 2\n~~~",
			[]string{"~~~go\nfirst := 1\n```\n~~~", "~~~go\n  second := 2\n~~~"},
		},
		"no blank part":  {"a" + strings.Repeat("\n", 100) + "b", []string{"a", strings.Repeat("\n", 8) + "b"}},
		"a huge cluster": {"e" + strings.Repeat("\u0301", 31), []string{"e" + strings.Repeat("\u0301", 29), "\u0301\u0301"}},
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, "parts", split(tc.given, size{30, 1000}), tc.then) })
	}
}

func TestAPartHolds20000CharactersAnd60000Bytes(t *testing.T) {
	d := &delivery{id: "e1", conversation: "dm_1"}
	for characters, parts := range map[int]int{20_000: 1, 20_001: 2} {
		frames, _ := replyFrames(d, strings.Repeat("é", characters), false)
		wantEqual(t, "parts", len(frames), parts)
	}
	frames, _ := replyFrames(d, strings.Repeat("語", 20_000), false)
	if bytes := len(wire.Encode(frames[0])); len(frames) != 2 || bytes > 60_000 || bytes < 59_980 {
		t.Errorf("got %d parts, the first of %d bytes", len(frames), bytes)
	}
}

func TestAReplyHasAtMost1000Parts(t *testing.T) {
	d, part := &delivery{id: "e1"}, strings.Repeat("x", 19_999)+"\n"
	frames, _ := replyFrames(d, strings.Repeat(part, 1000), false)
	wantEqual(t, "parts", len(frames), 1000)
	_, err := replyFrames(d, strings.Repeat(part, 1001), false)
	wantError(t, err, "1001 parts")
}

func TestFramesOfAnyTextFit(t *testing.T) {
	piece := rapid.OneOf(rapid.StringN(1, 6, -1), rapid.SampledFrom([]string{
		"\x00", "\x7f", "\"", "\\", "<", "\u2028", "\xff", "語", "😀", "\n", "\r", " ", "`", "\n```\n", "\n  ~~~~ text\n",
	}))
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			text.WriteString(strings.Repeat(piece.Draw(t, "piece"), rapid.SampledFrom([]int{1, 500, 9_999, 20_001}).Draw(t, "times")))
		}
		frames, err := progressFrames(&delivery{id: strings.Repeat("\x01", idBytesMax), conversation: "dm_1"}, 999, 999, text.String())
		if err != nil {
			t.Fatal(err)
		}
		for _, frame := range frames {
			body := frame.Text()
			if len(wire.Encode(frame)) > 60_000 || utf8.RuneCountInString(body) > 20_000 || len(frame.OutboundID) > 128 ||
				!utf8.ValidString(body) || strings.TrimSpace(body) == "" {
				t.Fatalf("part %d has %d bytes and %d characters", frame.Part, len(wire.Encode(frame)), utf8.RuneCountInString(body))
			}
		}
	})
}

func TestSplittingKeepsGraphemesAndCode(t *testing.T) {
	line := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "word", " ", ". ", "語", "e\u0301", "x \u0301", "👩‍👩‍👧", "🇩🇪", "🇫🇷🇩🇪", "\"", "x````x", "x ~~~~",
	}), 0, 40), func(pieces []string) string { return strings.Join(pieces, "") + "\n" })
	rapid.Check(t, func(t *rapid.T) {
		limit := size{rapid.IntRange(60, 200).Draw(t, "characters"), rapid.IntRange(150, 500).Draw(t, "bytes")}
		var text strings.Builder
		var blocks []string
		for range rapid.IntRange(1, 6).Draw(t, "sections") {
			section := strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "")
			if marker := rapid.SampledFrom([]string{"", "```", "~~~~"}).Draw(t, "marker"); marker != "" {
				blocks = append(blocks, marker+"go\n"+section+marker)
				section = blocks[len(blocks)-1] + "\n"
			}
			text.WriteString(section)
		}
		parts := split(text.String(), limit)
		var got []string
		for _, part := range parts {
			if limit.fit(part) != len(part) {
				t.Fatalf("too long: %q", part)
			}
			got = append(got, readGraphemes(t, part)...)
		}
		if want := readGraphemes(t, text.String()); !slices.Equal(got, want) {
			t.Fatalf("the text changed: %q", parts)
		}
		for _, block := range blocks {
			if limit.fit(block) == len(block) && !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, block) }) {
				t.Fatalf("a block that fits was cut: %q", parts)
			}
		}
	})
}

// readGraphemes gives the visible graphemes of text, each marked with the fence that it is in.
func readGraphemes(t *rapid.T, text string) (graphemes []string) {
	marker := ""
	for line := range strings.SplitSeq(text, "\n") {
		bare := strings.TrimSpace(line)
		switch {
		case marker == "" && (strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")):
			marker = strings.TrimSuffix(bare, "go")
		case marker != "" && bare == marker:
			marker = ""
		default:
			for clusters := uniseg.NewGraphemes(line); clusters.Next(); {
				if clusters.Str() != " " {
					graphemes = append(graphemes, marker+"|"+clusters.Str())
				}
			}
		}
	}
	if marker != "" {
		t.Fatalf("a block is left open: %q", text)
	}
	return graphemes
}

func BenchmarkSplit(b *testing.B) {
	for name, unit := range map[string]string{"lines": "Some ordinary words on a line.\n", "one line": "Words 語 without end. "} {
		for _, bytes := range []int{600, 100 << 10, 4 << 20} {
			b.Run(fmt.Sprint(name, "/", bytes), func(b *testing.B) {
				text := strings.Repeat(unit, bytes/len(unit))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, _ = replyFrames(&delivery{id: "e1"}, text, false)
				}
			})
		}
	}
}
