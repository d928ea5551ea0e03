package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// arguments reads what a model has written, and keeps the first fault.
type arguments struct {
	given wire.Args
	err   error
}

func (a *arguments) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *arguments) invalid(format string, args ...any) {
	a.fail(refusal.New(refusal.ErrInvalid, format, args...))
}

// read changes a value only if the argument is given. Null clears it.
func (a *arguments) read(name string, into any) bool {
	given, err := a.given.Read(name, into)
	if err != nil {
		a.invalid("%s has the wrong type", name)
	}
	return given && err == nil
}

func (a *arguments) text(name string) (text string) {
	a.read(name, &text)
	return strings.TrimSpace(text)
}

// word gives one of the words offered, or nothing if the argument is absent.
func (a *arguments) word(name string, offered ...string) string {
	return a.among(name, a.text(name), offered)
}

func (a *arguments) among(name, typed string, offered []string) string {
	word := strings.NewReplacer(" ", "_", "-", "_").Replace(input.Fold(typed))
	if word != "" && !slices.Contains(offered, word) {
		a.invalid("%s must be one of %s", name, strings.Join(offered, ", "))
		return ""
	}
	return word
}

// The protocol's words, in the order of the API's enums from 1.
var (
	statusWords    = []string{"open", "in_progress", "done", "cancelled"}
	priorityWords  = []string{"low", "normal", "high"}
	responseWords  = []string{"going", "maybe", "no"}
	frequencyWords = []string{"daily", "weekly", "monthly"}
)

func readEnum[E ~int32](a *arguments, name string, words []string, into *E) {
	if word := a.word(name, words...); word != "" {
		*into = E(slices.Index(words, word) + 1)
	}
}

func wordFor[E ~int32](words []string, value E) string {
	if value == 0 {
		return ""
	}
	return words[value-1]
}

func (a *arguments) repeat(into **holdfastv1.Repeat) {
	var typed *struct {
		Frequency string   `json:"frequency"`
		Weekdays  []string `json:"weekdays"`
		Until     string   `json:"until"`
		Count     int32    `json:"count"`
		Every     int32    `json:"every"`
	}
	if !a.read("repeat", &typed) {
		return
	}
	if *into = nil; typed == nil {
		return
	}
	frequency := a.among("repeat.frequency", cmp.Or(typed.Frequency, "missing"), append([]string{"none"}, frequencyWords...))
	if frequency == "none" {
		return
	}
	*into = &holdfastv1.Repeat{Frequency: holdfastv1.Frequency(slices.Index(frequencyWords, frequency) + 1), Until: typed.Until, Count: typed.Count, Every: typed.Every}
	for _, name := range typed.Weekdays {
		weekday, err := recurrence.Weekday(name)
		a.fail(err)
		(*into).Weekdays = append((*into).Weekdays, weekday)
	}
}

// someone gives the id of the person or agent that a model means.
func (r *agentRequest) someone(ctx context.Context, typed string) string {
	wanted := strings.TrimPrefix(input.Fold(typed), "@")
	switch wanted {
	case "me", "":
		return r.by.UserId
	case "you":
		return r.by.agentID
	}
	r.args.fail(r.s.awaitAgents(ctx))
	agents, err := r.s.model.Agents(r.by.OrganizationID, r.by.Member, "", -1)
	r.args.fail(err)
	var found []string
	consider := func(id, name string) {
		if id == wanted || input.Fold(name) == wanted {
			found = append(found, id)
		}
	}
	for id, m := range r.by.Organization.Members {
		consider(id, m.Name)
	}
	for _, agent := range agents {
		consider(agent.Id, agent.Name)
	}
	if len(found) == 1 {
		return found[0]
	}
	problem := "nobody here is called %q"
	if slices.Sort(found); len(found) > 1 {
		problem = fmt.Sprintf("several are called %%q; give one of the ids %s", strings.Join(found, ", "))
	}
	r.args.invalid(problem, input.Cut(typed, input.NameMax))
	return ""
}

func orNil(phrase string) *string {
	if phrase == "" {
		return nil
	}
	return &phrase
}
