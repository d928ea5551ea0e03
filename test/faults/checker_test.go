package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// tally counts how a lane's questions ended, and how often the program began one of them again.
type tally struct{ answered, failed, rerun int }

// checkLane compares what was acknowledged with what a conversation shows, and with the turns that
// its agent began.
func checkLane(asked []question, history []*holdfastv1.Message, turns []string) (count tally, err error) {
	var stored []*holdfastv1.Message
	said := map[string][]*holdfastv1.Message{} // By the question's id.
	lastAnswered := 0
	for _, message := range history {
		if message.GetKind() == holdfastv1.MessageKind_MESSAGE_KIND_PERSON {
			stored = append(stored, message)
			continue
		}
		to := message.GetReplyToMessageId()
		skipped := slices.IndexFunc(stored[lastAnswered:], func(m *holdfastv1.Message) bool { return m.GetId() == to })
		if skipped < 0 {
			return count, fmt.Errorf("a reply is out of order: %v", message)
		}
		lastAnswered += skipped
		said[to] = append(said[to], message)
	}
	if len(stored) != len(asked) {
		return count, fmt.Errorf("%d questions were acknowledged, and %d stored", len(asked), len(stored))
	}

	for i, message := range stored {
		if (question{message.GetId(), message.GetText()}) != asked[i] || len(message.GetDeliveries()) != 1 {
			return count, fmt.Errorf("want %v with one delivery, got %v", asked[i], message)
		}
		began := 0
		for ; len(turns) > 0 && turns[0] == message.GetText(); turns = turns[1:] {
			began++
		}
		count.rerun += max(0, began-1)

		replies, chip := said[message.GetId()], message.GetChip()
		switch {
		case chip == holdfastv1.Chip_CHIP_RESPONDED && began > 0 && len(replies) == 1 && replies[0].GetText() == "answer to "+message.GetText():
			count.answered++
		case chip == holdfastv1.Chip_CHIP_FAILED &&
			(len(replies) == 0 || len(replies) == 1 && replies[0].GetKind() == holdfastv1.MessageKind_MESSAGE_KIND_NOTICE):
			count.failed++
		default:
			return count, fmt.Errorf("neither answered once in its turn nor visibly failed: %v began %d times and got %v", message, began, replies)
		}
	}
	if len(turns) > 0 {
		return count, fmt.Errorf("the turn %q began out of order", turns[0])
	}
	return count, nil
}

func TestCheckerSeesEachFault(t *testing.T) {
	// "a" is a question that shows as answered, "a!" one that failed, "a?" one still open, and ">a" a reply.
	for name, tc := range map[string]struct {
		history, turns string
		sound          bool
	}{
		"two answers":            {"a b >a >b", "a b", true},
		"a failure and a rerun":  {"a! b >b", "a b b", true},
		"a lost question":        {"a >a", "a", false},
		"a doubled question":     {"a b b >a >b", "a b", false},
		"swapped questions":      {"b a >b >a", "b a", false},
		"a lost reply":           {"a b >a", "a b", false},
		"a doubled reply":        {"a b >a >a >b", "a b", false},
		"swapped replies":        {"a b >b >a", "a b", false},
		"swapped turns":          {"a b >a >b", "b a", false},
		"a late second turn":     {"a b >a >b", "a b a", false},
		"a turn that never ends": {"a b? >a", "a b", false},
	} {
		var history []*holdfastv1.Message
		for word := range strings.FieldsSeq(tc.history) {
			id := strings.Trim(word, ">!?")
			message := &holdfastv1.Message{Kind: holdfastv1.MessageKind_MESSAGE_KIND_REPLY, ReplyToMessageId: id, Text: "answer to " + id}
			if word[0] != '>' {
				chips := map[string]holdfastv1.Chip{"": holdfastv1.Chip_CHIP_RESPONDED, "!": holdfastv1.Chip_CHIP_FAILED, "?": holdfastv1.Chip_CHIP_WORKING}
				message = &holdfastv1.Message{
					Kind: holdfastv1.MessageKind_MESSAGE_KIND_PERSON, Id: id, Text: id, Chip: chips[word[1:]], Deliveries: []*holdfastv1.Delivery{{}},
				}
			}
			history = append(history, message)
		}
		if _, err := checkLane([]question{{"a", "a"}, {"b", "b"}}, history, strings.Fields(tc.turns)); (err == nil) != tc.sound {
			t.Errorf("%s: the checker said %v", name, err)
		}
	}
}
