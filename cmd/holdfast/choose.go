package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
)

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

func comparableName(name string) string {
	return strings.TrimPrefix(input.Fold(name), "@")
}

func listChoices(choices []choice) string {
	var list strings.Builder
	for _, c := range choices {
		list.WriteString("\n  " + strings.TrimSpace(c.id+"  "+c.name+"  "+c.detail))
	}
	return list.String()
}
