package conversation

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// quietPeriod without any attempt gives agents their whole budget of wakes again.
	quietPeriod = time.Hour
	wakesPaused = journalv1.NoteKind_NOTE_KIND_WAKES_PAUSED
)

// limitWakes gives those of an agent's routes that are taken, and what is said about the others.
func limitWakes(c *journalv1.Conversation, s Say, now time.Time) (routes []*journalv1.Route, withheld *journalv1.Decision) {
	if c.Channel.GetPurpose() != AgentToAgent {
		if s.MentionsAgent && c.Channel != nil {
			withheld = note(c, journalv1.NoteKind_NOTE_KIND_WRONG_CHANNEL, now)
		}
		return nil, withheld
	}
	used, noted := c.AgentWakes, c.NotedMs[int32(wakesPaused)] != 0
	if quiet(c, now.UnixMilli()) {
		used, noted = 0, false
	}
	room := int(max(s.WakesMax-used, 0))
	if len(s.Routes) <= room {
		return s.Routes, nil
	}
	withheld = &journalv1.Decision{}
	if !noted || room > 0 {
		withheld = storeNote(c, wakesPaused, s.MessageID, now)
	}
	withheld.Events = slices.Insert(withheld.Events, 0, &journalv1.Event{Body: &journalv1.Event_WakeWithheld{WakeWithheld: &journalv1.WakeWithheld{}}})
	return s.Routes[:room], withheld
}

func quiet(c *journalv1.Conversation, atMs int64) bool {
	return atMs-c.AgentWakeMs >= quietPeriod.Milliseconds()
}

func resetWakes(c *journalv1.Conversation) {
	c.AgentWakes, c.AgentWakeMs = 0, 0
	delete(c.NotedMs, int32(wakesPaused))
}

func countWakes(c *journalv1.Conversation, wakes int, atMs int64) {
	if quiet(c, atMs) {
		resetWakes(c)
	}
	c.AgentWakes, c.AgentWakeMs = c.AgentWakes+int32(wakes), atMs
}

// afterMessage keeps track of the agents in a channel, of their budget, and of the notes.
func afterMessage(c *journalv1.Conversation, m *journalv1.MessageStored, atMs int64) *journalv1.Conversation {
	fromPerson := m.Kind == holdfastv1.MessageKind_MESSAGE_KIND_PERSON
	resets := fromPerson && !m.Automatic && c.AgentWakeMs != 0
	isNote := m.Note != journalv1.NoteKind_NOTE_KIND_UNSPECIFIED
	news := slices.ContainsFunc(m.Routes, func(r *journalv1.Route) bool { return !fromPerson || c.Guests[r.AgentId].GetSenderId() != r.SenderId })
	if c.Channel == nil || !resets && !isNote && !news {
		return c
	}
	c = proto.CloneOf(c)
	for _, route := range m.Routes {
		woken := guest(c, route.AgentId)
		woken.SenderId = route.SenderId
	}
	switch {
	case resets:
		resetWakes(c)
	case isNote:
		if c.NotedMs == nil {
			c.NotedMs = map[int32]int64{}
		}
		c.NotedMs[int32(m.Note)] = atMs
	case !fromPerson:
		countWakes(c, len(m.Routes), atMs)
		delete(c.NotedMs, int32(wakesPaused)) // The budget may have been raised, and the next pause is news.
	}
	return c
}

func guest(c *journalv1.Conversation, agentID string) *journalv1.Guest {
	if c.Guests == nil {
		c.Guests = map[string]*journalv1.Guest{}
	}
	if c.Guests[agentID] == nil {
		c.Guests[agentID] = &journalv1.Guest{}
	}
	return c.Guests[agentID]
}
