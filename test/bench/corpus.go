package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	questionBytes   = 200
	answerBytes     = 600
	textCount       = 2_000
	vocabularyWords = 20_000
)

// corpus holds the texts that both sides of the comparison store. They need no escaping.
type corpus []string

// newCorpus draws words as prose does: a few very often, and most of them seldom.
func newCorpus() corpus {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make(corpus, textCount)
	for i := range texts {
		var text []byte
		for len(text) < answerBytes {
			text = fmt.Appendf(text, "w%d ", int(math.Pow(vocabularyWords, random.Float64())))
		}
		for _, last := range []int{questionBytes - 1, answerBytes - 1} {
			text[last] = max(text[last], '0') // A space at the end might be trimmed.
		}
		texts[i] = string(text[:answerBytes])
	}
	return texts
}

func (c corpus) question(n int) string { return c[n%len(c)][:questionBytes] }
func (c corpus) answer(n int) string   { return c[len(c)-1-n%len(c)] }
