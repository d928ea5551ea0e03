package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// printBatchBytes keeps a long history from costing a write for each message.
const printBatchBytes = 64 << 10

// messageListFlags are those of a command that lists messages.
type messageListFlags struct {
	Count int `default:"20" help:"How many messages at most."`
	listFlags
}

// newest gives up to Count messages from pages that are newest first, and the token that leads to older ones.
func (f messageListFlags) newest(page func(size int32, token string) ([]*holdfastv1.Message, string, error)) (all []*holdfastv1.Message, token string, err error) {
	if f.Count < 1 {
		return nil, "", errors.New("--count must be 1 or more")
	}
	for {
		var more []*holdfastv1.Message
		more, token, err = page(int32(min(f.Count-len(all), listPageSize)), token)
		if all = append(all, more...); err != nil || token == "" || len(all) >= f.Count {
			return all, token, err
		}
	}
}

// printMessages names each message's conversation too, if it is given their labels.
func (s *session) printMessages(ctx context.Context, console *console, messages []*holdfastv1.Message, labels names) error {
	called, err := s.namesIn(ctx, messages...)
	if err != nil {
		return err
	}
	var text strings.Builder
	for i, message := range messages {
		if text.WriteString(renderMessage(message, called, labels)); text.Len() >= printBatchBytes || i == len(messages)-1 {
			if err := console.printExactly(text.String()); err != nil {
				return err
			}
			text.Reset()
		}
	}
	return nil
}

func (s *session) namesIn(ctx context.Context, messages ...*holdfastv1.Message) (names, error) {
	var ids []string
	for _, message := range messages {
		ids = append(ids, message.GetAuthorId())
		for _, reaction := range message.GetReactions() {
			ids = append(ids, reaction.GetReactorIds()...)
		}
	}
	return s.names(ctx, ids)
}

// systemName stands for the author of a note that has none.
const systemName = "Holdfast"

var kindWords = map[holdfastv1.MessageKind]string{
	holdfastv1.MessageKind_MESSAGE_KIND_REPLY:    "agent's reply",
	holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS: "agent's progress",
	holdfastv1.MessageKind_MESSAGE_KIND_NOTICE:   "failed turn",
	holdfastv1.MessageKind_MESSAGE_KIND_POST:     "agent's post",
	holdfastv1.MessageKind_MESSAGE_KIND_SYSTEM:   "system note",
}

// renderMessage indents the text, so that none can pass for a heading, a file or a reaction. The marks
// follow the id, so that no name can pass for one.
func renderMessage(m *holdfastv1.Message, called, labels names) string {
	heading := []string{localTime(m.GetCreatedAt()), cmp.Or(called.of(m.GetAuthorId()), systemName), m.GetId()}
	if labels != nil {
		heading = append(heading, "in "+labels.of(m.GetConversationId()))
	}
	kind := kindWords[m.GetKind()]
	if said := marks(
		mark{kind != "", kind},
		mark{m.GetParts() > 1, fmt.Sprintf("part %d of %d", m.GetPart(), m.GetParts())},
		mark{kind == "" && m.GetReplyToMessageId() != "", "answers " + m.GetReplyToMessageId()},
		mark{m.GetThreadId() != "", "in thread " + m.GetThreadId()},
		mark{m.GetThreadReplyCount() > 0, "thread of " + counted(m.GetThreadReplyCount(), "reply", "replies")},
		mark{m.GetEditedAt() != nil && !m.GetRemoved(), "edited"},
		mark{m.GetRemoved(), "removed"},
	); said != "" {
		heading = append(heading, "("+said+")")
	}
	if m.GetChip() > holdfastv1.Chip_CHIP_RESPONDED {
		heading = append(heading, strings.ToUpper(enumWord(m.GetChip())))
	}
	return strings.Join(heading, "  ") + renderContent(m, called, "\n  ") + "\n"
}

// renderContent gives a message's text, files and reactions, each line after a line end. margin starts
// the lines of the text.
func renderContent(m *holdfastv1.Message, called names, margin string) string {
	var content strings.Builder
	if m.GetText() != "" {
		content.WriteString(strings.ReplaceAll("\n"+m.GetText(), "\n", margin))
	}
	for _, file := range m.GetFiles() {
		content.WriteString("\n+ file " + describeFile(file))
	}
	for _, reaction := range m.GetReactions() {
		content.WriteString("\n+ " + reaction.GetEmoji() + " " + strings.Join(called.ofAll(reaction.GetReactorIds()), ", "))
	}
	return content.String()
}

func describeFile(file *holdfastv1.File) string {
	return file.GetName() + " (" + humanize.IBytes(uint64(file.GetSize())) + ")"
}
