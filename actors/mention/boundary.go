package mention

import (
	"strings"
	"unicode"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// isAlphanumeric counts accents and vowel signs as letters, but not the marks that make an emoji.
func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) ||
		unicode.In(r, unicode.Mn, unicode.Mc) && !unicode.Is(unicode.Variation_Selector, r)
}

// joinsWord reports whether r makes one word with a letter beside it.
func joinsWord(r rune) bool {
	return r == '_' || isAlphanumeric(r) && !input.Unspaced(r)
}

func startsMention(before rune) bool {
	return !joinsWord(before) && before != '@' && before != '.'
}

func endsName(last, next rune) bool {
	// Korean has spaces, but joins its particles and honorifics to the name.
	korean := next == '님' || unicode.Is(unicode.Hangul, next) && !unicode.Is(unicode.Hangul, last)
	if korean || input.Unspaced(last) && unicode.IsLetter(next) {
		return true
	}
	return !joinsWord(next) && (!isAlphanumeric(next) || !unicode.IsMark(next))
}

// continuesDomain reports whether what follows a name makes it the start of a domain.
func continuesDomain(rest string) bool {
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r == '-' || joinsWord(r) })
	rest, dotted := strings.CutPrefix(rest, ".")
	return dotted && isAlphanumeric(firstRune(rest))
}
