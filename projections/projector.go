package projections

import (
	"cmp"
	"database/sql"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	conversationsCachedMax = 1 << 15
	organizationsCachedMax = 1 << 12
	messagesCachedMax      = 1 << 15
)

// projector turns records into rows. Rare changes go straight into the open transaction. Those that
// come with every turn are merged in memory until the flush.
type projector struct {
	db     *connection
	ids    *idFilter
	epoch  string
	pusher Pusher // Nil while catching up.

	inTransaction bool
	erased        bool // Since the last flush.
	actors        map[string]*actorChange
	// messages holds those that are changed, and those with a delivery under way.
	messages      map[string]*Message
	changed       []*Message
	changedBytes  int
	conversations *lru.LRU[string, *journalv1.Conversation]
	levels        *lru.LRU[string, levelsByUser] // By conversation id.
	organizations *lru.LRU[string, *journalv1.Organization]
	// changedOrganizations wait for the flush, since each is written whole.
	changedOrganizations map[string]*journalv1.Organization

	figures figures

	sequence   uint64 // Of the present record.
	recipients []string
	words      []byte
	// moved holds the messages whose deliveries the present record has changed.
	moved []*Message
}

type actorChange struct {
	from, to   uint64 // Versions: the one already in the file, and the newest.
	deadlineMs int64
}

func newProjector(db *connection, filter *idFilter, epoch string) *projector {
	p := &projector{
		db: db, ids: filter, epoch: epoch,
		actors: map[string]*actorChange{}, messages: map[string]*Message{}, changedOrganizations: map[string]*journalv1.Organization{},
	}
	// These fail only for a size below one.
	p.conversations, _ = lru.NewLRU[string, *journalv1.Conversation](conversationsCachedMax, nil)
	p.levels, _ = lru.NewLRU[string, levelsByUser](conversationsCachedMax, nil)
	p.organizations, _ = lru.NewLRU[string, *journalv1.Organization](organizationsCachedMax, nil)
	return p
}

func (p *projector) apply(entry *streams.Entry) error {
	record := entry.Record
	p.sequence = entry.Sequence
	change := p.actors[entry.Address]
	if change == nil {
		if restored, err := p.restore(entry); restored || err != nil {
			return err
		}
		change = &actorChange{from: record.Version - 1}
		p.actors[entry.Address] = change
	} else if record.Version != change.to+1 {
		return streams.VersionGap(entry.Address, change.to+1, record.Version)
	}
	change.to, change.deadlineMs = record.Version, record.DeadlineMs

	if err := p.applyEvents(entry); err != nil {
		return err
	}
	if err := p.claimEmails(record.Handoffs); err != nil {
		return err
	}
	return p.pushChips()
}

func (p *projector) applyEvents(entry *streams.Entry) error {
	organizationID, id := ids.SplitAddress(entry.Address)
	events := entry.Record.Events
	switch ids.KindOf(entry.Address) {
	case ids.KindAccount:
		return p.changeAccount(id, events)
	case ids.KindOrganization:
		return p.changeOrganization(id, events)
	case ids.KindConnector:
		return p.changeConnector(organizationID, id, events)
	case ids.KindSchedule, ids.KindTemplate, ids.KindEvent, ids.KindTask:
		return workKinds[ids.KindOf(entry.Address)].change(p, id, events)
	case ids.KindNotifications:
		return p.pushNotifications(organizationID, id, events)
	case ids.KindHealth:
		return p.changeHealth(organizationID, id, events)
	case ids.KindWatch:
		return p.changeWatch(organizationID, events)
	}
	texts := entryTexts{entry: entry}
	for _, event := range events {
		var err error
		switch body := event.Body.(type) {
		case *journalv1.Event_MessageStored:
			err = p.storeMessage(organizationID, id, event, &texts)
		case *journalv1.Event_Step:
			err = cmp.Or(p.step(body.Step, event.AtMs), p.countTurn(organizationID, body.Step, event.AtMs))
		case *journalv1.Event_DeliveryQueued:
			err = p.queued(body.DeliveryQueued)
		case *journalv1.Event_RetryRequested:
			err = p.retry(body.RetryRequested.Route, event.AtMs)
		case *journalv1.Event_ReplyPromoted:
			err = p.promote(body.ReplyPromoted)
		case *journalv1.Event_MessageEdited:
			err = p.edit(body.MessageEdited, event.AtMs, &texts)
		case *journalv1.Event_MessageRemoved:
			err = p.remove(body.MessageRemoved.MessageId)
		case *journalv1.Event_ReactionSet:
			err = p.react(body.ReactionSet)
		case *journalv1.Event_ConversationOpened, *journalv1.Event_ConversationChanged, *journalv1.Event_ChannelMembershipChanged:
			err = p.changeConversation(id, event)
		case *journalv1.Event_InboxChanged:
			err = p.changeInbox(organizationID, id, body.InboxChanged)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *projector) full() bool {
	return len(p.changed)+len(p.actors) >= flushRowsMax || p.changedBytes >= flushBytesMax
}

func (p *projector) begin() error {
	if p.inTransaction {
		return nil
	}
	_, err := p.db.exec("BEGIN IMMEDIATE")
	p.inTransaction = err == nil
	return err
}

func (p *projector) exec(query string, args ...any) error {
	err := p.begin()
	if err == nil {
		_, err = p.db.exec(query, args...)
	}
	return err
}

// flush commits all that has been applied, together with the position that it was applied up to.
func (p *projector) flush(position uint64) error {
	if err := p.exec("UPDATE progress SET position = ?", int64(position)); err != nil {
		return err
	}
	if err := p.writeMessages(); err != nil {
		return err
	}
	if err := p.writeOrganizations(); err != nil {
		return err
	}
	if err := p.writeFigures(); err != nil {
		return err
	}
	for address, change := range p.actors {
		if err := p.writeActor(address, change); err != nil {
			return err
		}
	}
	clear(p.actors)
	p.inTransaction = false
	_, err := p.db.exec("COMMIT")
	return err
}

func (p *projector) writeActor(address string, change *actorChange) error {
	query := "UPDATE actors SET version = ?2, deadline_ms = ?3 WHERE address = ?1 AND version = ?4"
	if change.from == 0 {
		query = "INSERT OR IGNORE INTO actors SELECT ?1, ?2, ?3 WHERE ?4 = 0"
	}
	deadline := sql.NullInt64{Int64: change.deadlineMs, Valid: change.deadlineMs != 0}
	if written, err := p.db.exec(query, address, int64(change.to), deadline, int64(change.from)); err != nil || written == 1 {
		return err
	}
	return fmt.Errorf("%w: version %d of %s does not follow the one before", errUnreadable, change.from+1, address)
}
