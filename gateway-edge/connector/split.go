package connector

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A longer line is not taken for a fence, since every part of its block would have to repeat it.
const fenceLineBytesMax = 512

// size is an amount of text: in code points, and in bytes once it is escaped for JSON.
type size struct{ characters, bytes int }

// fit gives the length of the longest start of text that is within limit.
func (limit size) fit(text string) int {
	for i, r := range text {
		if limit = limit.less(r); limit.characters < 0 || limit.bytes < 0 {
			return i
		}
	}
	return len(text)
}

func (limit size) less(r rune) size {
	bytes := utf8.RuneLen(r)
	switch {
	case r == '"', r == '\\', r == '\n', r == '\r', r == '\t', r == '\b', r == '\f':
		bytes = len(`\n`)
	case r < ' ':
		bytes = len(`\u0000`)
	}
	return size{limit.characters - 1, limit.bytes - bytes}
}

// split cuts valid UTF-8 into parts within limit, none of them blank. A code block stays in one part
// if it fits in one; otherwise each piece gets its own fences. Only whitespace at a cut is dropped.
func split(text string, limit size) (parts []string) {
	reopen := ""
	for text != "" {
		// Looking no further than a part can reach keeps the whole job linear.
		window := reopen + text[:min(len(text), limit.bytes+fenceLineBytesMax+2*utf8.UTFMax)]
		part, used, open := firstPart(window, limit)
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
		text, reopen = text[used-len(reopen):], open
	}
	return parts
}

// firstPart gives a part, how much of text it used, and the line that reopens a block that it cut.
func firstPart(text string, limit size) (part string, used int, reopen string) {
	end := limit.fit(text)
	if end == len(text) {
		return text, end, ""
	}
	var block fence
	var blockStart, lineStart, paragraphStart int
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		if lineStart+len(content) > end {
			break
		}
		ends := false
		if block.marker != "" {
			if ends = block.closedBy(line); ends {
				block = fence{}
			}
		} else if block = openingFence(line); block.marker != "" {
			blockStart = lineStart
		} else {
			ends = strings.TrimSpace(line) == ""
		}
		if lineStart += len(line); ends {
			paragraphStart = lineStart
		}
	}
	switch {
	case block.marker != "" && blockStart == 0:
		return block.firstPiece(text, limit)
	case block.marker != "":
		used = blockStart
	case paragraphStart > end/2:
		used = paragraphStart
	case lineStart > end/2:
		used = lineStart
	default:
		keep, used := cutLine(text, lineStart, end, true)
		return text[:keep], used, ""
	}
	return strings.TrimRight(text[:used], "\r\n"), used, ""
}

// cutLine cuts the line that starts at start, no later than end. In prose it prefers the end of a
// sentence or word, and drops the space there. Only a grapheme larger than a part is cut through.
func cutLine(text string, start, end int, prose bool) (keep, used int) {
	var sentence, word, boundary, safe int
	previous, state := "", -1
	for at, rest := start, text[start:]; at <= end && rest != ""; {
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if at > start {
			boundary = at
		}
		if at > start && !mayBeFence(text[at:]) {
			safe = at
			if prose && cluster == " " && at > end/2 {
				if word = at; strings.ContainsAny(previous, ".!?") {
					sentence = at
				}
			}
		}
		previous, at = cluster, at+len(cluster)
	}
	if space := cmp.Or(sentence, word); space > 0 {
		return space, space + 1
	}
	if prose {
		boundary = cmp.Or(boundary, start)
	}
	keep = cmp.Or(safe, boundary, end)
	return keep, keep
}

// mayBeFence reports whether text would look like a fence at the start of a part.
func mayBeFence(text string) bool {
	text = strings.TrimLeft(text[:min(len(text), 16)], " \t")
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// fence is the line that opens a code block. Any indentation counts, as it does within a list.
type fence struct{ line, indent, marker string }

func openingFence(line string) fence {
	rest := strings.TrimLeft(line, " \t")
	if len(line) > fenceLineBytesMax || !mayBeFence(rest) {
		return fence{}
	}
	info := strings.TrimLeft(rest, rest[:1])
	if rest[0] == '`' && strings.Contains(info, "`") {
		return fence{} // Inline code.
	}
	return fence{line: line, indent: line[:len(line)-len(rest)], marker: rest[:len(rest)-len(info)]}
}

func (f fence) closedBy(line string) bool {
	// Four columns further in, it is part of the code.
	rest := strings.TrimLeft(line, " \t")
	return len(line)-len(rest) < len(f.indent)+4 && strings.HasPrefix(rest, f.marker) &&
		strings.TrimRightFunc(strings.TrimLeft(rest, f.marker[:1]), unicode.IsSpace) == ""
}

// firstPiece cuts a block that starts text and is too long for one part.
func (f fence) firstPiece(text string, limit size) (part string, used int, reopen string) {
	closing := f.indent + f.marker
	for _, r := range "\n" + closing {
		limit = limit.less(r)
	}
	end := limit.fit(text)
	if used = strings.LastIndexByte(text[:end], '\n') + 1; used > len(f.line) {
		return text[:used] + closing, used, f.line
	}
	_, used = cutLine(text, len(f.line), end, false)
	return text[:used] + "\n" + closing, used, f.line
}
