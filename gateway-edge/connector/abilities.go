package connector

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	progressMax    = 1_000
	requestTimeout = 30 * time.Second // For a reaction or a read, which nothing queues.
	requestDelay   = time.Second
)

var errServerAway = fmt.Errorf("the server did not answer within %s", requestTimeout)

// open gives the attempt's turn, and the function that removes its traces.
func (a *attempt) open() (turn *Turn, remove func()) {
	offer, token := a.message.frame, rand.Text()
	sentAt, _ := time.Parse(time.RFC3339, offer.SentAt)
	_, messageID := ids.SplitDelivery(offer.EventID)
	turn = &Turn{
		ID: offer.EventID, Attempt: a.message.failures + a.message.interruptions + 1,
		AgentID: offer.AgentID, ConversationID: offer.ChannelID, MessageID: messageID, ThreadID: offer.ThreadID,
		ProjectID: offer.ProjectID, AgentChannelID: offer.AgentChannelID, AutomationsChannelID: offer.AutomationsChannelID,
		Sender: *offer.Sender, SentAt: sentAt, Text: offer.Text(),
		Dir: filepath.Join(a.StateDir, turnsFolder, token), StateDir: a.StateDir, Token: token,
		Progress: a.progress, Attach: a.attach, React: a.react, History: a.history, ReportUsage: a.reportUsage,
	}
	turn.Post = func(ctx context.Context, message Message) (Receipt, error) {
		return post(ctx, a.StateDir, turn.complete(message, a.countPost), a.posts.await)
	}
	a.attempts.Store(token, a)
	dir := turn.Dir
	return turn, func() {
		a.attempts.Delete(token)
		if err := os.RemoveAll(dir); err != nil {
			a.delivery.log().Warn().Err(withoutPath(err)).Str("folder", dir).Msg("the turn's folder could not be removed")
		}
	}
}

// during runs an action unless the turn has ended, and keeps it from ending meanwhile.
func (a *attempt) during(action func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended {
		return ErrTurnEnded
	}
	return action()
}

func (a *attempt) progress(text string) error {
	return a.during(func() error {
		switch {
		case strings.TrimSpace(text) == "":
			return nil
		case a.progressCount == progressMax:
			return fmt.Errorf("a turn can post at most %d progress messages", progressMax)
		}
		a.progressCount++
		frames, err := progressFrames(a.delivery, a.message.failures+a.message.interruptions, a.progressCount, text)
		if err != nil {
			return err
		}
		out := &send{frames: frames}
		if err := a.store.addProgress(a.message, out); err != nil {
			return err
		}
		a.lastProgress = frames[len(frames)-1]
		a.queueSend(a.delivery, out, false)
		return nil
	})
}

func (a *attempt) attach(name string, content io.Reader) error {
	file, err := ReadAttachment(name, content)
	return a.during(func() error {
		if a.fileCount++; len(a.files) == wire.AttachmentsMax {
			err = errTooManyFiles
		}
		if err != nil {
			a.delivery.log().Warn().Err(withoutPath(err)).Msg("a file is left out of the answer")
			return err
		}
		a.files = append(a.files, file)
		return nil
	})
}

// countPost says how often the attempt has now made the post with that digest.
func (a *attempt) countPost(digest string) (count int, err error) {
	err = a.during(func() error {
		if a.postCounts == nil {
			a.postCounts = map[string]int{}
		}
		a.postCounts[digest]++
		count = a.postCounts[digest]
		return nil
	})
	return count, err
}

func (a *attempt) react(ctx context.Context, emoji string, remove bool) error {
	_, err := a.request(ctx, &wire.Frame{Type: wire.TypeReact, Emoji: strings.TrimSpace(emoji), Remove: remove})
	return err
}

func (a *attempt) history(ctx context.Context, query HistoryQuery) (*HistoryPage, error) {
	if query.Limit < 0 || query.Limit > wire.HistoryLimitMax {
		return nil, fmt.Errorf("a page of history has 1 to %d messages", wire.HistoryLimitMax)
	}
	result, err := a.request(ctx, &wire.Frame{
		Type: wire.TypeHistoryRead, ChannelID: a.message.conversation,
		Query: strings.Join(strings.Fields(query.Query), " "), Before: strings.TrimSpace(query.Before), Limit: query.Limit,
	})
	if err != nil {
		return nil, err
	}
	if result.Conversation == nil || result.HasMore == nil {
		return nil, fmt.Errorf("%w: a history lacks a field", errProtocol)
	}
	page := &HistoryPage{Conversation: *result.Conversation, Messages: result.Messages}
	if *result.HasMore {
		page.Before = result.Before
	}
	return page, nil
}

// request asks the server something about the turn that is harmless to ask twice.
func (a *attempt) request(ctx context.Context, frame *wire.Frame) (*wire.Frame, error) {
	if err := a.during(func() error { return nil }); err != nil {
		return nil, err
	}
	frame.OutboundID, frame.EventID, frame.AgentID = rand.Text(), a.message.id, a.message.frame.AgentID
	if len(wire.Encode(frame)) > wire.ReplyFrameBytesMax { // A far larger one would cost every turn its socket.
		return nil, errors.New("the request is too long")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, errServerAway)
	defer cancel()
	for {
		answer, err := a.link.ask(ctx, frame)
		switch {
		case err == nil && !isRefusal(answer):
			return answer, nil
		case err == nil && !passing(answer.Reason):
			return nil, &RefusalError{answer.Reason}
		case !sleep(ctx, requestDelay):
			return nil, context.Cause(ctx)
		}
	}
}
