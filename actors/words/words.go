// Package words says what a search finds. Letter case, accents and compatibility forms do not count.
// A script that is written without spaces is found by any run of its characters.
package words

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// wordBytesMax cuts a word, in text and query alike, so that pasted data does not fill the index.
const wordBytesMax = 64

// optional are the marks that people leave out when they type. Those of other scripts change the word.
var optional = runes.Predicate(func(r rune) bool {
	const tatweel, softHyphen, wordJoiner = '\u0640', '\u00ad', '\u2060'
	accent := r >= 0x300 && r <= 0x36f
	hebrewOrArabicVowel := r >= 0x591 && r <= 0x6ed && unicode.Is(unicode.Mn, r)
	return accent || hebrewOrArabicVowel || r == tatweel || r == softHyphen || r == wordJoiner || unicode.Is(unicode.Variation_Selector, r)
})

// plainLetters are for those whose mark Unicode does not take apart.
var plainLetters = strings.NewReplacer("ł", "l", "ø", "o", "đ", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe")

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// fold gives text in the form in which it is compared.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	bare, _, _ := transform.String(transform.Chain(norm.NFD, runes.Remove(optional), norm.NFC), input.Fold(text)) // These never fail.
	return plainLetters.Replace(bare)
}

// single reports whether a character is a unit by itself. Korean joins particles to its words, so it counts too.
func single(r rune) bool {
	return r >= utf8.RuneSelf && (input.Unspaced(r) || unicode.In(r, unicode.Hangul, unicode.So))
}

// wordBytes gives the length of the word that text starts with. Every message passes here, so ASCII is not decoded.
func wordBytes(text string) int {
	size := 0
	for size < len(text) && asciiInWord[text[size]] {
		size++
	}
	if size == len(text) || text[size] < utf8.RuneSelf {
		return size
	}
	if more := strings.IndexFunc(text[size:], func(r rune) bool { return !inWord(r) || single(r) }); more >= 0 {
		return size + more
	}
	return len(text)
}

var asciiInWord = func() (table [256]bool) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = inWord(c)
	}
	return table
}()

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// units gives each word or single character of a folded text, and the single character directly after a single one.
func units(folded string) iter.Seq2[string, string] {
	return func(yield func(unit, next string) bool) {
		for rest := folded; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			var unit, next string
			if single(r) {
				unit = rest[:size]
				if r, nextSize := utf8.DecodeRuneInString(rest[size:]); nextSize > 0 && single(r) {
					next = rest[size : size+nextSize]
				}
			} else if word := wordBytes(rest); word > 0 {
				size = word
				if unit = rest[:size]; size > wordBytesMax {
					unit = strings.ToValidUTF8(unit[:wordBytesMax], "")
				}
			}
			if rest = rest[size:]; unit != "" && !yield(unit, next) {
				return
			}
		}
	}
}

// AppendKeys adds a text's index keys, each followed by a space: its words, and each single character
// together with the next.
func AppendKeys(keys []byte, text string) []byte {
	for unit, next := range units(fold(text)) {
		keys = append(append(append(keys, unit...), next...), ' ')
	}
	return keys
}

// Key is what a text must have among its keys or, if it is a prefix, at the start of one.
type Key struct {
	Text   string
	Prefix bool
}

// Query is what someone searches for: terms that must all occur.
type Query struct {
	// Keys narrow the search down to the texts that [Query.Matches] need look at.
	Keys []Key
	// phrases are the terms that their keys alone do not settle, as in [spaced].
	phrases []string
}

var quotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "「", `"`, "」", `"`)

// Parse reads words and "quoted phrases". One that ends in * also finds the words that begin with it.
func Parse(typed string) (q Query) {
	for i, stretch := range strings.Split(quotes.Replace(fold(typed)), `"`) {
		terms := []string{stretch}
		if i%2 == 0 {
			terms = strings.Fields(stretch)
		}
		for _, term := range terms {
			q.add(term)
		}
	}
	// The index must expand a prefix into all its keys, so it gets only the longest.
	slices.SortFunc(q.Keys, func(a, b Key) int { return cmp.Or(len(b.Text)-len(a.Text), cmp.Compare(a.Text, b.Text)) })
	prefixes := 0
	q.Keys = slices.DeleteFunc(slices.Compact(q.Keys), func(key Key) bool {
		if key.Prefix {
			prefixes++
		}
		return key.Prefix && prefixes > 1
	})
	q.phrases = slices.Compact(slices.Sorted(slices.Values(q.phrases)))
	return q
}

func (q *Query) add(term string) {
	count, covered, endsInWord := 0, false, false
	for unit, next := range units(term) {
		r, _ := utf8.DecodeRuneInString(unit)
		// The last character of a run is already in the key before it, unless it stands alone.
		if next != "" || !covered {
			q.Keys = append(q.Keys, Key{Text: unit + next, Prefix: single(r) && next == ""})
		}
		count, covered, endsInWord = count+1, next != "", !single(r)
	}
	phrase := spaced(term)
	if endsInWord && strings.HasSuffix(term, "*") {
		q.Keys[len(q.Keys)-1].Prefix, phrase = true, strings.TrimSuffix(phrase, " ")
	}
	if count > 1 || count == 1 && q.Keys[len(q.Keys)-1].Prefix {
		q.phrases = append(q.phrases, phrase)
	}
}

// spaced gives the units of a folded text, with a space before and after each.
func spaced(folded string) string {
	text := []byte{' '}
	for unit := range units(folded) {
		text = append(append(text, unit...), ' ')
	}
	return string(text)
}

// Matches reports whether a text that has all the keys also has them in the right order.
func (q Query) Matches(text string) bool {
	if len(q.phrases) == 0 {
		return true
	}
	text = spaced(fold(text))
	return !slices.ContainsFunc(q.phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}
