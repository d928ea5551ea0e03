package projections

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// restore takes up an actor whose earlier records have been trimmed, and reports whether this is
// one. Its first record is then a snapshot, and all the messages up to there have expired.
func (p *projector) restore(entry *streams.Entry) (restored bool, err error) {
	record := entry.Record
	if record.Snapshot == nil || record.Version == 1 {
		return false, nil
	}
	if known, err := p.db.one("SELECT TRUE FROM actors WHERE address = ?", []any{entry.Address}, new(bool)); known || err != nil {
		return false, err
	}
	p.actors[entry.Address] = &actorChange{to: record.Version, deadlineMs: record.DeadlineMs}

	organizationID, id := ids.SplitAddress(entry.Address)
	switch state := record.Snapshot.State; ids.KindOf(entry.Address) {
	case ids.KindOrganization:
		err = withState(state, func(o *journalv1.Organization) error { return p.restoreOrganization(id, o) })
	case ids.KindConnector:
		err = withState(state, func(c *journalv1.Connector) error { return p.writeConnector(organizationID, id, c, true) })
	case ids.KindConversation:
		err = withState(state, func(c *journalv1.Conversation) error { return p.writeConversation(nil, c) })
	case ids.KindHealth:
		err = withState(state, func(h *journalv1.Health) error { return p.restoreHealth(organizationID, id, h) })
	case ids.KindWatch:
		err = withState(state, func(w *journalv1.Watch) error { return p.writeWatch(organizationID, w) })
	case ids.KindSchedule, ids.KindTemplate, ids.KindEvent, ids.KindTask:
		err = workKinds[ids.KindOf(entry.Address)].restore(p, state)
	case ids.KindInbox:
		err = withState(state, func(i *journalv1.Inbox) (err error) {
			for _, entry := range i.Entries {
				err = errors.Join(err, p.changeInbox(organizationID, id, entry))
			}
			return err
		})
	}
	return true, err
}

func withState[S proto.Message](data []byte, use func(S) error) error {
	var state S
	if err := decode(&state).Scan(data); err != nil {
		return errors.Join(errUnreadable, err)
	}
	return use(state)
}
