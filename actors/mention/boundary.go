package mention

import (
	"strings"
	"unicode"
)

// isAlphanumeric counts accents and vowel signs as letters, but not the marks that make an emoji.
func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) ||
		unicode.In(r, unicode.Mn, unicode.Mc) && !unicode.Is(unicode.Variation_Selector, r)
}

// isUnspaced reports whether r is a letter of a script written without spaces between words.
func isUnspaced(r rune) bool {
	// Unicode gives the kana length and voicing marks no script of their own.
	return r > unicode.MaxLatin1 && !unicode.IsDigit(r) && (strings.ContainsRune("ーｰﾞﾟ\u3099\u309a", r) ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// joinsWord reports whether r makes one word with a letter beside it.
func joinsWord(r rune) bool {
	return r == '_' || isAlphanumeric(r) && !isUnspaced(r)
}

func startsMention(before rune) bool {
	return !joinsWord(before) && before != '@' && before != '.'
}

func endsName(last, next rune) bool {
	if isUnspaced(last) && unicode.IsLetter(next) {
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
