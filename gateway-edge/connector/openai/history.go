package openai

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// Past either bound, the oldest exchanges are forgotten.
const (
	historyExchangesMax = 100
	historyBytesMax     = 256 << 10
)

type exchange struct {
	TurnID   string `json:"turn_id"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

func historyPath(dir string, turn *connector.Turn) string {
	return filepath.Join(dir, safe.Digest(turn.AgentID+"\x00"+turn.ConversationID)+".json")
}

// loadHistory leaves out what an interrupted attempt at this turn saved, which nobody has seen.
func loadHistory(path, turnID string) (past []exchange, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the history: %w", err)
	}
	if json.Unmarshal(data, &past) != nil {
		return nil, fmt.Errorf("%s is damaged; delete it to start this conversation's history afresh", path)
	}
	return slices.DeleteFunc(past, func(e exchange) bool { return e.TurnID == turnID }), nil
}

// saveHistory keeps the newest exchange whatever its size, since the next question is likely about it.
func saveHistory(path string, past []exchange) error {
	kept, bytes := 0, 0
	for _, e := range slices.Backward(past) {
		bytes += len(e.Question) + len(e.Answer)
		if kept == historyExchangesMax || kept > 0 && bytes > historyBytesMax {
			break
		}
		kept++
	}
	data, err := json.Marshal(past[len(past)-kept:])
	if err != nil {
		return err
	}
	return safe.WriteFile(path, data)
}
