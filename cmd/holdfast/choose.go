package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// listedChoicesMax keeps an error on one screen.
const listedChoicesMax = 30

var errUnknownName = errors.New("there is no")

// A choice is something that a person may name on the command line.
type choice struct {
	id, name string
	detail   string // Tells apart two of one name.
}

// choose finds the one choice with the typed id or name. Its errors list the candidates.
func choose(kind, typed string, known []choice) (choice, error) {
	typed = strings.TrimSpace(typed)
	wanted := comparableName(typed)
	var named []choice
	for _, candidate := range known {
		if strings.EqualFold(candidate.id, typed) {
			return candidate, nil
		}
		if comparableName(candidate.name) == wanted {
			named = append(named, candidate)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return choice{}, fmt.Errorf("more than one %s is called %q; give its id:%s", kind, typed, listChoices(named))
	case len(known) == 0:
		return choice{}, fmt.Errorf("%w %s called %q, nor any other", errUnknownName, kind, typed)
	}
	return choice{}, fmt.Errorf("%w %s called %q; these exist:%s", errUnknownName, kind, typed, listChoices(known))
}

var spacedSlash = strings.NewReplacer(" / ", "/", " /", "/", "/ ", "/")

func comparableName(name string) string {
	return spacedSlash.Replace(strings.TrimPrefix(input.Fold(name), "@"))
}

func listChoices(choices []choice) string {
	var list strings.Builder
	for _, c := range choices[:min(len(choices), listedChoicesMax)] {
		list.WriteString("\n  " + strings.TrimSpace(c.id+"  "+c.name+"  "+c.detail))
	}
	if more := len(choices) - listedChoicesMax; more > 0 {
		fmt.Fprintf(&list, "\n  and %d more", more)
	}
	return list.String()
}

func choicesOf[T any](items []T, describe func(T) choice) (known []choice) {
	for _, item := range items {
		known = append(known, describe(item))
	}
	return known
}

// sortByName ignores letter case, and folds each name only once.
func sortByName[T comparable](items []T, name func(T) string) {
	folded := make(map[T]string, len(items))
	for _, item := range items {
		folded[item] = input.Fold(name(item))
	}
	slices.SortStableFunc(items, func(a, b T) int { return strings.Compare(folded[a], folded[b]) })
}

// parseWord reads one of a few words, in any case. offered lists them for the error.
func parseWord[T any](into *T, text []byte, offered string, words map[string]T) error {
	value, ok := words[input.Fold(string(text))]
	if !ok {
		return fmt.Errorf("give %s, not %q", offered, text)
	}
	*into = value
	return nil
}
