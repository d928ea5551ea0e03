package conversation_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	creator  = member("mina", holdfastv1.Role_ROLE_MEMBER, "prj")
	reader   = member("omar", holdfastv1.Role_ROLE_MEMBER, "prj")
	admin    = member("ali", holdfastv1.Role_ROLE_ADMIN, "prj")
	outsider = member("olga", holdfastv1.Role_ROLE_OWNER)

	channel = conversation.Open{Conversation: &journalv1.Conversation{
		Id: "ch", Channel: &journalv1.Channel{CreatorId: "mina"}, Settings: &journalv1.ConversationSettings{Name: "launch", ProjectId: "prj"},
	}}
	private = conversation.Open{Conversation: &journalv1.Conversation{
		Id: "ch", MemberIds: []string{"mina", "omar"}, Channel: &journalv1.Channel{CreatorId: "mina", Private: true}, Settings: &journalv1.ConversationSettings{ProjectId: "prj"},
	}}
	session       = conversation.Open{Conversation: &journalv1.Conversation{Id: "dm", MemberIds: []string{"mina"}, AgentId: "ada", Settings: &journalv1.ConversationSettings{Name: "Plan"}}}
	twoPeople     = conversation.Open{Conversation: &journalv1.Conversation{Id: "dm", MemberIds: []string{"mina", "ali"}}}
	agentChannel  = conversation.Open{Conversation: conversation.BuiltIn("org", "prj", conversation.AgentToAgent)}
	announcements = conversation.Open{Conversation: conversation.BuiltIn("org", "", conversation.Announcements)}
	archive       = conversation.Change{By: creator, Archived: new(true)}
)

func member(id string, role holdfastv1.Role, projectIDs ...string) *journalv1.Member {
	return &journalv1.Member{UserId: id, Role: role, ProjectIds: projectIDs}
}

type rule struct {
	// given has commands, and durations by which the clock moves on from noon.
	given []any
	when  any
	// then is a refusal, or the decision as [describe] gives it.
	then any
}

func given(steps ...any) []any { return steps }

func check(t *testing.T, rules map[string]rule) {
	for name, tc := range rules {
		t.Run(name, func(t *testing.T) {
			c, now := &journalv1.Conversation{}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
			run := func(command any) (*journalv1.Decision, error) {
				before, view := proto.Clone(c), c
				decision, err := conversation.Decide(c, command, now)
				for _, event := range decision.GetEvents() {
					event.AtMs = now.UnixMilli()
					c = conversation.Evolve(c, event)
				}
				if !proto.Equal(before, view) {
					t.Errorf("a %T changed the state in place", command)
				}
				return decision, err
			}
			for _, step := range tc.given {
				if wait, ok := step.(time.Duration); ok {
					now = now.Add(wait)
				} else if _, err := run(step); err != nil {
					t.Fatalf("given %T: %v", step, err)
				}
			}
			decision, err := run(tc.when)
			want, _ := tc.then.(error)
			if got := describe(decision); !errors.Is(err, want) || want == nil && got != tc.then {
				t.Errorf("decided %q, error %v; want %v", got, err, tc.then)
			}
		})
	}
}

// describe names a decision's events, and then its hand-offs.
func describe(decision *journalv1.Decision) string {
	var words []string
	for _, event := range decision.GetEvents() {
		word := strings.TrimPrefix(fmt.Sprintf("%T", event.Body), "*journalv1.Event_")
		if m := event.GetMessageStored(); m.GetNote() != 0 {
			word = strings.TrimPrefix(m.Note.String(), "NOTE_KIND_")
		} else if m != nil {
			word = strings.TrimPrefix(m.Kind.String(), "MESSAGE_KIND_")
		}
		words = append(words, word)
	}
	for _, h := range decision.GetHandoffs() {
		switch step := h.GetReport(); {
		case step != nil:
			words = append(words, strings.ToLower(strings.TrimPrefix(step.Kind.String(), "STEP_KIND_"))+":"+step.DeliveryId)
		case h.GetQueue() != nil:
			words = append(words, "wake:"+h.GetQueue().AgentId)
		default:
			words = append(words, fmt.Sprint("erase:", h.GetChore().TextSequences))
		}
	}
	return strings.Join(words, " ")
}

func TestSettingsAndMembers(t *testing.T) {
	rename := func(by *journalv1.Member) conversation.Change { return conversation.Change{By: by, Name: new("new")} }
	forAdmins := conversation.Change{By: admin, PostingRole: new(admin.Role)}
	set := func(by, whom *journalv1.Member, belongs bool) conversation.SetMember {
		return conversation.SetMember{By: by, Whom: whom, Belongs: belongs}
	}
	const changed, moved = "ConversationChanged", "ChannelMembershipChanged"
	check(t, map[string]rule{
		"opening twice does nothing":            {given(channel), private, ""},
		"the creator renames":                   {given(channel), rename(creator), changed},
		"an Admin renames":                      {given(channel), rename(admin), changed},
		"another reader does not":               {given(channel), rename(reader), refusal.ErrDenied},
		"nor an Owner outside the project":      {given(channel), rename(outsider), conversation.ErrNotFound},
		"nor a creator who may not post":        {given(channel, forAdmins), rename(creator), refusal.ErrDenied},
		"the same settings store nothing":       {given(channel, rename(admin)), rename(admin), ""},
		"nobody locks themselves out":           {given(channel), conversation.Change{By: creator, PostingRole: new(admin.Role)}, refusal.ErrInvalid},
		"the posting role holds":                {given(channel, forAdmins), conversation.Send{By: reader}, refusal.ErrDenied},
		"a channel stays in its project":        {given(channel), conversation.Change{By: creator, ProjectID: new("")}, refusal.ErrInvalid},
		"a built-in channel is never archived":  {given(agentChannel), conversation.Change{By: admin, Archived: new(true)}, refusal.ErrNotNow},
		"an archived channel takes no message":  {given(channel, archive), conversation.Send{By: creator}, conversation.ErrArchived},
		"a restored one does":                   {given(channel, archive, conversation.Change{By: admin, Archived: new(false)}), conversation.Send{By: reader}, "PERSON"},
		"a session joins its person's project":  {given(session), conversation.Change{By: creator, ProjectID: new("prj")}, changed},
		"but no other":                          {given(session), conversation.Change{By: creator, ProjectID: new("other")}, refusal.ErrNotFound},
		"and stays that person's alone":         {given(session, conversation.Change{By: creator, ProjectID: new("prj")}), conversation.Send{By: admin}, conversation.ErrNotFound},
		"a session has no topic":                {given(session), conversation.Change{By: creator, Topic: new("x")}, refusal.ErrInvalid},
		"two people's has no settings":          {given(twoPeople), archive, refusal.ErrNotNow},
		"any member adds another":               {given(private), set(reader, admin, true), moved},
		"adding twice does nothing":             {given(private), set(reader, creator, true), ""},
		"an Admin cannot let themselves in":     {given(private), set(admin, admin, true), conversation.ErrNotFound},
		"only the project's members are added":  {given(private), set(creator, outsider, true), refusal.ErrNotNow},
		"a member leaves":                       {given(private), set(reader, reader, false), moved},
		"a member removes nobody else":          {given(private), set(reader, creator, false), refusal.ErrDenied},
		"whoever was removed cannot write":      {given(private, set(creator, reader, false)), conversation.Send{By: reader}, conversation.ErrNotFound},
		"nor can a member who left the project": {given(private), conversation.Send{By: member("omar", reader.Role)}, conversation.ErrNotFound},
		"an open channel has no member list":    {given(channel), set(creator, reader, true), refusal.ErrNotNow},
	})
}

func stored(sequence uint64, authorID string, life *journalv1.MessageLife) *conversation.Message {
	return &conversation.Message{Sequence: sequence, Stored: &journalv1.MessageStored{AuthorId: authorID}, Life: life, Text: "old"}
}

func inState(id string, state holdfastv1.DeliveryState) *journalv1.Delivery {
	return &journalv1.Delivery{Route: &journalv1.Route{DeliveryId: id, AgentId: "ada"}, State: state}
}

func TestEditingAndRemoving(t *testing.T) {
	minas, gone, adas := stored(7, "mina", nil), stored(8, "mina", &journalv1.MessageLife{Removed: true}), stored(9, "ada", nil)
	edit := func(by *journalv1.Member, m *conversation.Message, text string) conversation.Edit {
		return conversation.Edit{By: by, Message: m, Text: text}
	}
	remove := func(by *journalv1.Member, parts ...*conversation.Message) conversation.Remove {
		return conversation.Remove{By: by, Parts: parts}
	}
	delivered := remove(creator, minas)
	delivered.Deliveries = []*journalv1.Delivery{
		inState("a", delivery.Responded), inState("b", delivery.Cancelled), inState("c", delivery.Failed), inState("d", delivery.Working), inState("e", delivery.Pending),
	}
	check(t, map[string]rule{
		"an edit erases the old text":            {given(channel), edit(creator, minas, "@Ada new"), "MessageEdited erase:[7]"},
		"a second one erases the first's":        {given(channel), edit(creator, stored(7, "mina", &journalv1.MessageLife{TextSequence: 20}), "new"), "MessageEdited erase:[20]"},
		"the same text is no edit":               {given(channel), edit(creator, minas, "old"), ""},
		"not even an Admin edits another's":      {given(channel), edit(admin, minas, "new"), refusal.ErrDenied},
		"a removed message is not edited":        {given(channel), edit(creator, gone, "new"), conversation.ErrRemoved},
		"nor one in the archive":                 {given(channel, archive), edit(creator, minas, "new"), conversation.ErrArchived},
		"the author removes, in the archive too": {given(channel, archive), remove(creator, minas), "MessageRemoved erase:[7]"},
		"an Admin removes in a channel":          {given(channel), remove(admin, minas), "MessageRemoved erase:[7]"},
		"but not in a direct conversation":       {given(twoPeople), remove(admin, minas), refusal.ErrDenied},
		"nor where they cannot read":             {given(private), remove(admin, minas), conversation.ErrNotFound},
		"a reader does not remove":               {given(channel), remove(reader, adas), refusal.ErrDenied},
		"except from their own agent":            {given(session), remove(creator, adas), "MessageRemoved erase:[9]"},
		"removing twice does nothing":            {given(channel), remove(creator, gone), ""},
		"all the remaining parts go":             {given(channel), remove(admin, minas, gone, adas), "MessageRemoved MessageRemoved erase:[7 9]"},
		"the unanswered end, last in line first": {given(channel), delivered, "MessageRemoved removed:e removed:d removed:c erase:[7]"},
	})
}

func TestReactions(t *testing.T) {
	with := func(reactorID string, emoji ...string) *conversation.Message {
		life := &journalv1.MessageLife{}
		for _, e := range emoji {
			life.Reactions = conversation.WithReaction(life.Reactions, &journalv1.ReactionSet{ReactorId: reactorID, Emoji: e, Given: true})
		}
		return stored(1, "mina", life)
	}
	var fifty []string
	for r := range rune(conversation.EmojiMax) {
		fifty = append(fifty, string('😀'+r))
	}
	omar := func(m *conversation.Message, emoji string, given bool) conversation.React {
		return conversation.React{By: reader, Message: m, Emoji: emoji, Given: given}
	}
	ada := func(m *conversation.Message, state holdfastv1.DeliveryState, given bool) conversation.React {
		return conversation.React{Answers: inState("d", state), Message: m, Emoji: "👍", Given: given}
	}
	const set = "ReactionSet"
	check(t, map[string]rule{
		"a reader reacts":                     {given(channel), omar(with(""), "👍", true), set},
		"even one who may not post":           {given(announcements), omar(with(""), "👍", true), set},
		"once":                                {given(channel), omar(with("omar", "👍"), "👍", true), ""},
		"with or without the emoji selector":  {given(channel), omar(with("omar", "❤\uFE0F"), "❤", true), ""},
		"and takes it back":                   {given(channel), omar(with("omar", "👍"), "👍", false), set},
		"but not someone else's":              {given(channel), omar(with("mina", "👍"), "👍", false), ""},
		"the fiftieth kind is taken":          {given(channel), omar(with("mina", fifty[1:]...), "👍", true), set},
		"one more is not":                     {given(channel), omar(with("mina", fifty...), "👍", true), conversation.ErrTooManyReactions},
		"one of the fifty can be joined":      {given(channel), omar(with("mina", fifty...), "😀", true), set},
		"not in the archive":                  {given(channel, archive), omar(with(""), "👍", true), conversation.ErrArchived},
		"not to a removed message":            {given(channel), omar(stored(1, "mina", &journalv1.MessageLife{Removed: true}), "👍", true), conversation.ErrRemoved},
		"not from outside":                    {given(session), omar(with(""), "👍", true), conversation.ErrNotFound},
		"an agent's answers its delivery":     {given(channel, archive), ada(with(""), delivery.Working, true), set + " reacted:d"},
		"a retry's too, if it is there":       {given(channel), ada(with("ada", "👍"), delivery.Sent, true), "reacted:d"},
		"one that is answered needs no news":  {given(channel), ada(with(""), delivery.Responded, true), set},
		"taking one back is no answer either": {given(channel), ada(with("ada", "👍"), delivery.Working, false), set},
	})
}

func TestWhatAgentsSay(t *testing.T) {
	answers := &journalv1.Route{DeliveryId: "d"}
	post, reply := conversation.Say{AgentID: "ada"}, conversation.Say{AgentID: "ada", Answers: answers}
	again := func(s conversation.Say, text, conversationID string, kind holdfastv1.MessageKind) conversation.Say {
		s.Text, s.Earlier = text, &conversation.Message{ConversationID: conversationID, Text: "old", Stored: &journalv1.MessageStored{Kind: kind, DeliveryId: s.Answers.GetDeliveryId()}}
		return s
	}
	naming, ambiguous := conversation.Say{AgentID: "ada", MentionsAgent: true}, conversation.Note{Kind: journalv1.NoteKind_NOTE_KIND_AMBIGUOUS_POST}
	const posted, progress = holdfastv1.MessageKind_MESSAGE_KIND_POST, holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS
	check(t, map[string]rule{
		"a post answers nothing":                 {given(channel), post, "POST"},
		"none in #announcements":                 {given(announcements), post, conversation.ErrClosedToAgents},
		"none in the archive":                    {given(channel, archive), post, conversation.ErrArchived},
		"which still takes a reply":              {given(channel, archive), reply, "REPLY replied:d"},
		"a first part keeps the turn open":       {given(channel), conversation.Say{Answers: answers, Part: 1, Parts: 2}, "REPLY progressed:d"},
		"a repeat stores nothing":                {given(channel, archive), again(post, "old", "ch", posted), ""},
		"other text is a conflict":               {given(channel), again(post, "new", "ch", posted), conversation.ErrIdentityConflict},
		"and so is another conversation":         {given(channel), again(post, "old", "other", posted), conversation.ErrIdentityConflict},
		"progress becomes the answer":            {given(channel), again(reply, "old", "ch", progress), "ReplyPromoted replied:d"},
		"naming an agent elsewhere earns a note": {given(channel), naming, "POST WRONG_CHANNEL"},
		"one a day":                              {given(channel, naming, 12*time.Hour-time.Millisecond), naming, "POST"},
		"by the calendar":                        {given(channel, naming, 12*time.Hour), naming, "POST WRONG_CHANNEL"},
		"of each kind":                           {given(channel, naming), ambiguous, "AMBIGUOUS_POST"},
		"none in a session":                      {given(session), naming, "POST"},
		"and no note in the archive":             {given(channel, archive), ambiguous, ""},
	})
}

func TestTheBudgetOfWakes(t *testing.T) {
	waking := func(budget int32, agentIDs ...string) conversation.Say {
		s := conversation.Say{AgentID: "ada", MentionsAgent: len(agentIDs) > 0, WakesMax: budget}
		for _, id := range agentIDs {
			s.Routes = append(s.Routes, &journalv1.Route{AgentId: id})
		}
		return s
	}
	bob, reply := waking(2, "bob"), waking(2, "bob")
	reply.Answers = &journalv1.Route{DeliveryId: "d"}
	spent := given(agentChannel, bob, bob)
	paused := func(then ...any) []any { return slices.Concat(spent, given(bob), then) }
	const wakes, pauses, stays = "POST wake:bob", "POST WakeWithheld WAKES_PAUSED", "POST WakeWithheld"
	check(t, map[string]rule{
		"the last wake of the budget is made":     {given(agentChannel, bob), bob, wakes},
		"the next gets a note instead":            {spent, bob, pauses},
		"and later ones nothing":                  {paused(), bob, stays},
		"each woken agent counts":                 {given(agentChannel), waking(2, "bob", "cy", "di"), pauses + " wake:bob wake:cy"},
		"a message that wakes nobody does not":    {given(agentChannel, bob, waking(2)), bob, wakes},
		"nor does it earn a note":                 {spent, waking(2), "POST"},
		"a person's message resets the count":     {paused(conversation.Send{By: reader}, bob), bob, wakes},
		"and the next pause has its own note":     {paused(conversation.Send{By: reader}, bob, bob), bob, pauses},
		"an automatic one does not":               {paused(conversation.Send{By: reader, Automatic: true}), bob, stays},
		"a quiet hour resets it":                  {paused(time.Hour, bob), bob, wakes},
		"a little less does not":                  {paused(time.Hour - time.Millisecond), bob, stays},
		"nor an hour in which agents kept trying": {paused(30*time.Minute, bob, 30*time.Minute), bob, stays},
		"a budget of none wakes nobody":           {given(agentChannel), waking(0, "bob"), pauses},
		"a raised budget lets them go on":         {paused(), waking(3, "bob"), wakes},
		"until another note":                      {paused(waking(3, "bob")), waking(3, "bob"), pauses},
		"even if one message spends it":           {paused(), waking(3, "bob", "cy"), pauses + " wake:bob"},
		"the mark outlasts a new name":            {given(agentChannel, conversation.Change{By: admin, Name: new("bots")}), bob, wakes},
		"no other channel wakes":                  {given(channel), bob, "POST WRONG_CHANNEL"},
		"a turn ends before the next is queued":   {given(agentChannel), reply, "REPLY replied:d wake:bob"},
	})
}
