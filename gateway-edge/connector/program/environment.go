package program

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

const turnPrefix = "HOLDFAST_TURN_"

// texts gives the variables that are fields of a turn as they stand.
func texts(turn *connector.Turn) map[string]*string {
	return map[string]*string{
		"ID":                     &turn.ID,
		"AGENT_ID":               &turn.AgentID,
		"CONVERSATION_ID":        &turn.ConversationID,
		"MESSAGE_ID":             &turn.MessageID,
		"THREAD_ID":              &turn.ThreadID,
		"PROJECT_ID":             &turn.ProjectID,
		"AGENT_CHANNEL_ID":       &turn.AgentChannelID,
		"AUTOMATIONS_CHANNEL_ID": &turn.AutomationsChannelID,
		"SENDER_ID":              &turn.Sender.ID,
		"SENDER_NAME":            &turn.Sender.Name,
		"STATE":                  &turn.StateDir,
		"TOKEN":                  &turn.Token,
	}
}

// environment withholds every HOLDFAST_ variable, because setup codes and tokens are passed in them.
func environment(turn *connector.Turn) []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToUpper(variable), "HOLDFAST_")
	})
	var missing []string
	for _, file := range turn.Files {
		if file.Path == "" {
			missing = append(missing, input.FileName(file.Name))
		}
	}
	values := map[string]string{
		"ATTEMPT":         strconv.Itoa(turn.Attempt),
		"SENDER_IS_AGENT": strconv.FormatBool(turn.Sender.IsAgent),
		"SENDER_IS_OWNER": strconv.FormatBool(turn.Sender.IsOwner),
		"FILES":           turn.FilesDir(),
		"FILES_MISSING":   strings.Join(missing, "\n"),
		"OUTBOX":          outbox(turn),
	}
	for name, value := range texts(turn) {
		values[name] = *value
	}
	for name, value := range values {
		variables = append(variables, turnPrefix+name+"="+strings.ReplaceAll(value, "\x00", ""))
	}
	return variables
}

// CurrentTurn gives the turn that this process was started for, or nil. It has the turn's ids and
// functions, as [connector.Turn.Dial] sets them; the message is on standard input.
func CurrentTurn(ctx context.Context) *connector.Turn {
	turn := &connector.Turn{}
	for name, value := range texts(turn) {
		*value = os.Getenv(turnPrefix + name)
	}
	if turn.Token == "" {
		return nil
	}
	turn.Dial(ctx)
	return turn
}
