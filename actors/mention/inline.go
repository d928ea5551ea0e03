package mention

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/util"
)

const (
	// hidden stands for an at sign in code or a URL.
	hidden = '\x00'
	// emphasis stands for an underscore that marks emphasis: it matches one in a name, but joins no word.
	emphasis = '\x01'
)

// maskInline resolves a block's backslash escapes and puts in hidden and emphasis. All else stays,
// so that a name may hold Markdown punctuation. It takes one pass, where goldmark's inline parsers
// search the rest of the block again for each opener that is never closed.
func maskInline(block string) string {
	out := make([]byte, 0, len(block))
	lastTicks := lastBacktickRuns(block)
	var openers [][]byte // Slices of out, which never outgrows its capacity.
	for i := 0; i < len(block); {
		rest, size, hide := block[i:], 1, false
		switch c := rest[0]; {
		case c == '\\' && len(rest) > 1 && util.IsPunct(rest[1]):
			out = append(out, rest[1])
			i += 2
			continue
		case c == '`':
			size = runLength(rest)
			if hide = lastTicks[size] > i; hide {
				size = codeSpanLength(rest, size)
			}
		case c == '_':
			size = runLength(rest)
		case strings.HasPrefix(rest, "]("):
			size, hide = 2+urlLength(rest[2:]), true
		case util.IsAlphaNumeric(c):
			size = len(rest) - len(strings.TrimLeftFunc(rest, isHostRune))
			if hide = lastRune(block[:i]) != '@' && startsURL(rest[:size], rest[size:]); hide {
				size += urlLength(rest[size:])
			}
		}
		out = append(out, rest[:size]...)
		token := out[len(out)-size:]
		if hide {
			replace(token, '@', hidden)
		} else if rest[0] == '_' {
			before, after := lastRune(block[:i]), firstRune(rest[size:])
			if len(openers) > 0 && !unicode.IsSpace(before) && !isAlphanumeric(after) {
				replace(openers[len(openers)-1], '_', emphasis)
				replace(token, '_', emphasis)
				openers = openers[:len(openers)-1]
			} else if !unicode.IsSpace(after) && !isAlphanumeric(before) {
				openers = append(openers, token)
			}
		}
		i += size
	}
	return string(out)
}

func replace(token []byte, from, to byte) {
	for i, c := range token {
		if c == from {
			token[i] = to
		}
	}
}

func runLength(s string) int {
	return len(s) - len(strings.TrimLeft(s, s[:1]))
}

// lastBacktickRuns gives where the last run of each length starts.
func lastBacktickRuns(block string) map[int]int {
	last := map[int]int{}
	for i := 0; i < len(block); i++ {
		if block[i] == '`' {
			size := runLength(block[i:])
			last[size] = i
			i += size
		}
	}
	return last
}

// codeSpanLength measures a span that is known to be closed.
func codeSpanLength(s string, ticks int) int {
	for end := ticks; ; {
		end += strings.IndexByte(s[end:], '`')
		size := runLength(s[end:])
		if end += size; size == ticks {
			return end
		}
	}
}

func isHostRune(r rune) bool {
	return r == '.' || r == '-' || r <= unicode.MaxASCII && util.IsAlphaNumeric(byte(r))
}

// startsURL reports whether word is a scheme, or a host given without one.
func startsURL(word, rest string) bool {
	if strings.HasPrefix(rest, "://") || strings.EqualFold(word, "mailto") && strings.HasPrefix(rest, ":") {
		return true
	}
	dot := strings.LastIndexByte(word, '.')
	return dot >= 0 && unicode.IsLetter(firstRune(word[dot+1:])) &&
		(strings.HasPrefix(rest, "/") || strings.HasPrefix(strings.ToLower(word), "www."))
}

// urlLength also stops at punctuation outside ASCII, which ends a URL in text without spaces.
func urlLength(s string) int {
	parentheses := 0
	for i, r := range s {
		switch r {
		case '(':
			parentheses++
		case ')':
			parentheses--
		}
		if parentheses < 0 || unicode.IsSpace(r) || strings.ContainsRune(">`|", r) ||
			r > unicode.MaxASCII && unicode.IsPunct(r) {
			return i
		}
	}
	return len(s)
}
