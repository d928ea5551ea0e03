package connector

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// The channels that [Message.To] can name without their ids.
const (
	Automations  = "#automations"    // In a project's turn the project's, and otherwise the organization's.
	AgentChannel = "#agent-to-agent" // Only in a project's turn.
)

// Message is something that an agent says without being asked.
type Message struct {
	// Agent is the author's name or id. It may be left out if the connector has only one.
	Agent string `json:"agent"`
	// To is a conversation's id, [Automations] or [AgentChannel].
	To    string       `json:"to"`
	Text  string       `json:"text"`
	Files []Attachment `json:"files"`
	// Key, if set, makes all of an agent's posts with that key one post.
	Key string `json:"key"`
}

// Receipt says how far a post has come.
type Receipt struct {
	// MessageID is the id of the first part. It is empty while the post is still queued.
	MessageID string `json:"message_id"`
	// FilesLost counts the files that the server did not take. A note in the post says so too.
	FilesLost int `json:"files_lost"`
}

// Post queues a message in a connector's state folder, from any process of the folder's user. If the
// connector is running, it then waits for the server's answer until ctx ends.
//
// Without an error the message is on disk, and is posted exactly once: if not yet, then when the
// connector is next online. After a [RefusalError] it is not tried again.
func Post(ctx context.Context, stateDir string, message Message) (Receipt, error) {
	return post(ctx, stateDir, message, func(ctx context.Context, name string) (Receipt, error) {
		answer, err := call(ctx, stateDir, localRequest{AwaitPost: name})
		return answer.Receipt, err
	})
}

func post(ctx context.Context, stateDir string, message Message, await func(context.Context, string) (Receipt, error)) (Receipt, error) {
	name, err := queuePost(stateDir, message)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := await(ctx, name)
	if _, refused := errors.AsType[*RefusalError](err); refused {
		return Receipt{}, err
	}
	return receipt, nil // Whatever else went wrong, it is queued.
}

// complete fills in what a post in this turn leaves out. count numbers the turn's posts of one content.
func (t *Turn) complete(message Message, count func(digest string) (int, error)) Message {
	message.Agent = cmp.Or(message.Agent, t.AgentID)
	switch destination(message.To) {
	case "":
		message.To = t.ConversationID
	case Automations:
		message.To = cmp.Or(t.AutomationsChannelID, Automations)
	case AgentChannel:
		message.To = cmp.Or(t.AgentChannelID, AgentChannel)
	}
	if message.Key == "" {
		content := []any{message.To, message.Text}
		for _, file := range message.Files {
			content = append(content, file.Name, sha256.Sum256(file.Content))
		}
		digest := safe.Digest(fmt.Sprintf("%x", content))
		if number, err := count(digest); err == nil { // Otherwise the turn is over, and will not run again.
			message.Key = fmt.Sprint(t.ID, " ", digest, " ", number)
		}
	}
	return message
}

// destination gives an id or a channel's name in one spelling.
func destination(typed string) string {
	name := strings.ReplaceAll(input.Fold(strings.TrimPrefix(strings.TrimSpace(typed), "#")), " ", "-")
	if "#"+name == Automations || "#"+name == AgentChannel {
		return "#" + name
	}
	return name
}

// queuePost checks a message and stores it, with ids in place of names. It gives the file's name.
func queuePost(stateDir string, message Message) (string, error) {
	credential, agents, err := readState(stateDir)
	if err != nil {
		return "", err
	}
	if message.Agent, err = chooseAgent(agents, message.Agent); err != nil {
		return "", err
	}
	switch to := destination(message.To); {
	case to == Automations:
		message.To = ids.BuiltInChannel(credential.OrganizationID, conversation.Automations)
	case to == AgentChannel:
		return "", errors.New("outside a project's turn, give the Agent To Agent channel by its id")
	case !ids.ValidConversation(to):
		return "", fmt.Errorf("%q is not a conversation: give %s, or an id that starts with ch_ or dm_", message.To, Automations)
	default:
		message.To = to
	}
	switch {
	case strings.TrimSpace(message.Text) == "" && len(message.Files) == 0:
		return "", errors.New("the post has neither text nor a file")
	case len(message.Files) > wire.AttachmentsMax:
		return "", errTooManyFiles
	case slices.ContainsFunc(message.Files, func(file Attachment) bool { return len(file.Content) > wire.AttachmentBytesMax }):
		return "", errFileTooLarge
	}
	message.Key = cmp.Or(strings.TrimSpace(message.Key), rand.Text())
	if _, err := postFrames(message); err != nil {
		return "", err
	}
	data, err := json.Marshal(message, anyText)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixNano(), rand.Text(), postExtension)
	if err := safe.WriteFile(filepath.Join(postsPath(stateDir, credential.ConnectorID), name), data); err != nil {
		return "", fmt.Errorf("queue the post: %w", err)
	}
	return name, nil
}

// readState gives what a connector's last start left in its folder.
func readState(dir string) (saved credential, agents []wire.Agent, err error) {
	path := filepath.Join(dir, agentsFile)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return saved, nil, fmt.Errorf("%w: none has run in %s; give the state folder of `holdfast connect`", ErrNotPaired, dir)
	case errors.Is(err, fs.ErrPermission), err == nil && !ownedByUs(info): // The connector could not read what root queued.
		return saved, nil, fmt.Errorf("%s belongs to another user; post as the user that runs the connector", dir)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &agents)
	}
	if err != nil {
		return saved, nil, fmt.Errorf("read the list of agents: %w", err)
	}
	if saved, err = loadCredential(filepath.Join(dir, credentialFile)); err == nil && saved.ConnectorID == "" {
		err = ErrNotPaired
	}
	return saved, agents, err
}

func chooseAgent(agents []wire.Agent, typed string) (id string, err error) {
	typed = strings.TrimSpace(typed)
	var all, named []string
	for _, agent := range agents {
		if agent.ID == typed {
			return agent.ID, nil
		}
		all = append(all, agent.ID)
		if typed == "" || input.Fold(typed) == input.Fold(agent.Name) || input.Fold(typed) == input.Fold(agent.ID) {
			named = append(named, agent.ID)
		}
	}
	switch len(named) {
	case 0:
		return "", fmt.Errorf("this connector has no agent %q; it has %s", typed, strings.Join(all, ", "))
	case 1:
		return named[0], nil
	}
	return "", fmt.Errorf("say which agent posts: %s", strings.Join(named, ", "))
}
