package input

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold gives the form in which names are compared: without letter case, compatibility forms or extra
// white space.
func Fold(name string) string {
	// Folding can undo the normal form.
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
	return strings.Join(strings.Fields(folded), " ")
}

// Unspaced reports whether r is a letter of a script written without spaces between words.
func Unspaced(r rune) bool {
	// Unicode gives the kana length and voicing marks no script of their own.
	return r > unicode.MaxLatin1 && !unicode.IsDigit(r) && (strings.ContainsRune("ーｰﾞﾟ\u3099\u309a", r) ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}
