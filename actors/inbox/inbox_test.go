package inbox_test

import (
	"errors"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	unset    = holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_UNSPECIFIED
	all      = holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_ALL
	mentions = holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_MENTIONS
	none     = holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_NONE
)

func TestMarksAndLevels(t *testing.T) {
	read := func(sequence uint64) any { return inbox.MarkRead{ConversationID: "ch", Sequence: sequence} }
	choose := func(level holdfastv1.NotificationLevel) any {
		return inbox.SetLevel{ConversationID: "ch", Level: level}
	}
	for name, tc := range map[string]struct {
		given, when any
		events      int
		read        uint64
		level       holdfastv1.NotificationLevel
		refusal     error
	}{
		"the mark moves forward":      {read(5), read(6), 1, 6, unset, nil},
		"and never back":              {read(5), read(4), 0, 5, unset, nil},
		"in its own conversation":     {inbox.MarkRead{ConversationID: "other", Sequence: 9}, read(4), 1, 4, unset, nil},
		"reading keeps the level":     {choose(none), read(5), 1, 5, none, nil},
		"choosing keeps the mark":     {read(5), choose(none), 1, 5, none, nil},
		"the same level is no change": {choose(all), choose(all), 0, 0, all, nil},
		"the default can be restored": {choose(all), choose(unset), 1, 0, unset, nil},
		"an unknown level is refused": {choose(all), choose(9), 0, 0, all, refusal.ErrInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				state    = &journalv1.Inbox{}
				decision *journalv1.Decision
				err      error
			)
			for _, command := range []any{tc.given, tc.when} {
				decision, err = inbox.Decide(state, command, time.Time{})
				for _, event := range decision.GetEvents() {
					state = inbox.Evolve(state, event)
				}
			}
			if entry := state.Entries["ch"]; !errors.Is(err, tc.refusal) || len(decision.GetEvents()) != tc.events || entry.ReadSequence != tc.read || entry.Level != tc.level {
				t.Errorf("decided %v, error %v; the entry is %v", decision, err, entry)
			}
		})
	}
}

func TestWhoIsNotified(t *testing.T) {
	type m = journalv1.MessageStored
	general, automations := conversation.BuiltIn("org", "", conversation.General), conversation.BuiltIn("org", "", conversation.Automations)
	mina, omar, everyone := &journalv1.Mentioned{UserIds: []string{"mina"}}, &journalv1.Mentioned{UserIds: []string{"omar"}}, &journalv1.Mentioned{All: true}
	for name, tc := range map[string]struct {
		given  *journalv1.Conversation
		chosen holdfastv1.NotificationLevel
		when   *m
		then   bool
	}{
		"any message, by default":         {general, unset, &m{}, true},
		"in a direct conversation too":    {&journalv1.Conversation{}, unset, &m{}, true},
		"but not in #automations":         {automations, unset, &m{}, false},
		"unless it is a mention":          {automations, unset, &m{Mentioned: mina}, true},
		"or they chose so":                {automations, all, &m{}, true},
		"a mention of everyone counts":    {general, mentions, &m{Mentioned: everyone}, true},
		"one of someone else does not":    {general, mentions, &m{Mentioned: omar}, false},
		"none means none":                 {general, none, &m{Mentioned: mina}, false},
		"never their own message":         {general, all, &m{AuthorId: "mina", Mentioned: everyone}, false},
		"unless it was sent for them":     {general, all, &m{AuthorId: "mina", Automatic: true}, true},
		"a long reply's first part":       {general, all, &m{Part: 1}, true},
		"not its second":                  {general, all, &m{Part: 2}, false},
		"unless that is where it has her": {general, mentions, &m{Part: 2, Mentioned: mina}, true},
	} {
		if got := inbox.Notifies(tc.when, "mina", inbox.Level(tc.given, tc.chosen)); got != tc.then {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
