// Package work has what schedules, templates, events and tasks share: who sees them, their wording and
// deletion, the messages that they owe, and their reminders. No state here holds what people wrote; the
// caller stores that apart and puts its place into the command.
package work

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Limits, in code points.
const (
	TitleMax = 200
	NotesMax = 8000
)

// HistoryMax is how many entries a history of runs keeps. The journal has all.
const HistoryMax = 100

// ErrStale refuses a change that was made from an older revision. Make it again from the present one.
var ErrStale = errors.New("it was changed meanwhile")

// State is the state of a schedule, template, event or task.
type State interface {
	proto.Message
	GetWork() *journalv1.Work
}

// Exists reports whether it has been created and not deleted.
func Exists(w *journalv1.Work) bool { return w != nil && !w.Deleted }

// Scene is the organization and, if there is one, the conversation of a piece of work, as they now are.
type Scene struct {
	Organization *journalv1.Organization
	Conversation *journalv1.Conversation
}

// Member gives a member of the organization, or nil.
func (s Scene) Member(userID string) *journalv1.Member { return s.Organization.GetMembers()[userID] }

// IsAdmin reports whether someone is an Owner or an Admin.
func (s Scene) IsAdmin(userID string) bool {
	return s.Member(userID).GetRole() >= holdfastv1.Role_ROLE_ADMIN
}

// Reads reports whether someone may read the conversation.
func (s Scene) Reads(userID string) bool {
	return s.Conversation != nil && conversation.MayRead(s.Conversation, s.Member(userID))
}

// Shared reports whether it belongs to a channel or a project, rather than to those who take part in it.
func (s Scene) Shared(w *journalv1.Work) bool {
	return s.Conversation.GetChannel() != nil || s.Conversation == nil && w.ProjectId != ""
}

// Admits reports whether someone would see it, given whether they take part in it. What is shared is
// closed to all outside its place, so that leaving there takes all of it away.
func (s Scene) Admits(w *journalv1.Work, userID string, takesPart bool) bool {
	switch {
	case !Exists(w) || s.Member(userID) == nil:
		return false
	case !s.Shared(w):
		return takesPart || s.Reads(userID)
	case s.Conversation == nil:
		return organization.InProject(s.Member(userID), w.ProjectId)
	}
	return s.Reads(userID)
}

// Oversees reports whether someone who sees it may act in its creator's place.
func (s Scene) Oversees(w *journalv1.Work, userID string) bool {
	return userID == w.CreatorId || s.IsAdmin(userID) && (s.Shared(w) || s.Member(w.CreatorId) == nil)
}

// Caller is who gives a command.
type Caller struct {
	Scene
	UserID string
	// AgentID is set if an agent acts for them.
	AgentID string
}

// Revision is a change that was made from one revision, and the wording that goes with it.
type Revision struct {
	From, WordingSequence uint64
}

// Outcome gathers a decision.
type Outcome struct {
	decision journalv1.Decision
	errands  uint64
}

// Add adds a fact.
func (o *Outcome) Add(event *journalv1.AutomationEvent) {
	o.decision.Events = append(o.decision.Events, &journalv1.Event{Body: &journalv1.Event_Automation{Automation: event}})
}

// Owe adds a hand-off.
func (o *Outcome) Owe(handoff *journalv1.Handoff) {
	o.decision.Handoffs = append(o.decision.Handoffs, handoff)
}

// Empty reports whether nothing has happened so far.
func (o *Outcome) Empty() bool { return len(o.decision.Events) == 0 }

// Decision gives what has been gathered, or nil.
func (o *Outcome) Decision() *journalv1.Decision {
	if o.Empty() {
		return nil
	}
	return &o.decision
}

// Revise counts a change, and names the wording from then on.
func (o *Outcome) Revise(byID string, wordingSequence uint64) {
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_Revised{Revised: &journalv1.WorkRevised{WordingSequence: wordingSequence, ById: byID}}})
}

// Delete ends it, and has its wording erased.
func (o *Outcome) Delete(w *journalv1.Work, byID string) {
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_Deleted{Deleted: &journalv1.WorkDeleted{ById: byID}}})
	o.Owe(janitor.Owe(w.OrganizationId, &journalv1.Chore{DeletedWorkId: w.Id}))
}

// SetNextRun says when the next run is due. The zero time is never.
func (o *Outcome) SetNextRun(at time.Time) {
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_NextRunSet{NextRunSet: &journalv1.NextRunSet{NextMs: Ms(at)}}})
}

// Evolve applies what an event means for any piece of work.
func Evolve(w *journalv1.Work, event *journalv1.Event) {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_Revised:
		w.WordingSequence = body.Revised.WordingSequence
		w.Revision++
	case *journalv1.AutomationEvent_Deleted:
		w.Deleted, w.WordingSequence, w.Errands, w.Reminded = true, 0, nil, nil
	case *journalv1.AutomationEvent_Reminded:
		w.Reminded = Latest(append(w.Reminded, body.Reminded), remindedMax)
	default:
		evolveErrands(w, event)
	}
}

// Latest drops all but the last entries of a list.
func Latest[T any](list []T, limit int) []T { return slices.Delete(list, 0, max(len(list)-limit, 0)) }

// Ms gives a time as the journal has it, where the zero time is 0.
func Ms(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time undoes [Ms].
func Time(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// Earlier gives the first of two times, where the zero time means never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Line checks a text of one line, which may be empty.
func Line(field, text string, limit int) (string, error) {
	text = strings.Join(strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return text, input.Within(field, text, limit)
}

// Title checks a title.
func Title(field, title string) (string, error) {
	title, err := Line(field, title, TitleMax)
	if title == "" {
		err = refusal.New(refusal.ErrInvalid, "%s is empty", field)
	}
	return title, err
}

// Notes checks a longer text, which may be empty.
func Notes(field, text string, limit int) (string, error) {
	text, _ = input.Text(text, true) // Its limit is above ours.
	return text, input.Within(field, text, limit)
}

// Quote makes a text a block quote, in which no mention wakes anyone and no line finishes a task.
func Quote(paragraphs ...string) string {
	paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return strings.TrimSpace(p) == "" })
	return "> " + strings.ReplaceAll(strings.TrimSpace(strings.Join(paragraphs, "\n\n")), "\n", "\n> ")
}
