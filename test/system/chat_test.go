package system

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing/synctest"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The steps that the tests of conversations share.

func (w *world) wantEqual(what string, got, want any) {
	w.t.Helper()
	if diff := gocmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateEmpty()); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (w *world) project(name string) *v1.Project {
	return must(w.api.Projects.CreateProject(w.ctx(), &v1.CreateProjectRequest{OrganizationId: w.org, Name: name}))(w.t).Project
}

func (w *world) setInProject(project *v1.Project, userID string, belongs bool) error {
	if belongs {
		return errorOf(w.api.Projects.AddProjectMember(w.ctx(), &v1.AddProjectMemberRequest{OrganizationId: w.org, ProjectId: project.Id, UserId: userID}))
	}
	return errorOf(w.api.Projects.RemoveProjectMember(w.ctx(), &v1.RemoveProjectMemberRequest{OrganizationId: w.org, ProjectId: project.Id, UserId: userID}))
}

func (w *world) setInChannel(channel, userID string, belongs bool) error {
	if belongs {
		return errorOf(w.api.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: channel, UserId: userID}))
	}
	return errorOf(w.api.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: channel, UserId: userID}))
}

func (w *world) projectChannel(project *v1.Project, name string, private bool) string {
	return must(w.api.Chat.CreateChannel(w.ctx(), &v1.CreateChannelRequest{OrganizationId: w.org, ProjectId: project.GetId(), Name: name, Private: private}))(w.t).Conversation.Id
}

func (w *world) agentCalled(name string) string {
	agents := w.agents()
	return agents[slices.IndexFunc(agents, func(a *v1.Agent) bool { return a.Name == name })].Id
}

func (w *world) shareWith(project *v1.Project, name string) {
	must(w.api.Connectors.ShareAgent(w.ctx(), &v1.ShareAgentRequest{
		OrganizationId: w.org, AgentId: w.agentCalled(name), Scope: v1.ShareScope_SHARE_SCOPE_PROJECT, ProjectIds: []string{project.Id},
	}))(w.t)
}

// gatewayOf connects a new Gateway of the caller's.
func (w *world) gatewayOf(agents ...string) peer {
	credential := w.pair("Gateway")
	return peer{gateway: w.connect(credential.ConnectorToken, nil, agents...), BootstrapResponse: credential}
}

func (w *world) conversation(id string) *v1.Conversation {
	return must(w.api.Chat.GetConversation(w.ctx(), &v1.GetConversationRequest{OrganizationId: w.org, ConversationId: id}))(w.t).Conversation
}

func (w *world) updateConversation(id string, request *v1.UpdateConversationRequest) error {
	request.OrganizationId, request.ConversationId = w.org, id
	return errorOf(w.api.Chat.UpdateConversation(w.ctx(), request))
}

func (w *world) archiveConversation(id string, archived bool) {
	w.wantNone(w.updateConversation(id, &v1.UpdateConversationRequest{Archived: &archived}))
}

func (w *world) archiveOrganization(archived bool) {
	must(w.api.Organizations.ArchiveOrganization(w.ctx(), &v1.ArchiveOrganizationRequest{OrganizationId: w.org, Restore: !archived}))(w.t)
}

func (w *world) suspendOrganization(suspended bool) {
	body := strings.NewReader(fmt.Sprintf(`{"id":%q,"resume":%t}`, w.org, !suspended))
	request, response := httptest.NewRequestWithContext(w.ctx(), http.MethodPost, "/holdfast.v1.OperatorService/SuspendOrganization", body), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	if w.node.Operator.ServeHTTP(response, request); response.Code != http.StatusOK {
		w.t.Fatalf("the operator got %s", response.Body)
	}
}

func (w *world) sendInThread(first *v1.Message, text string) *v1.Message {
	return must(w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: first.ConversationId, ThreadId: first.Id, Text: text}))(w.t).Message
}

func (w *world) editMessage(m *v1.Message, text string) (*v1.Message, error) {
	response, err := w.api.Chat.EditMessage(w.ctx(), &v1.EditMessageRequest{OrganizationId: w.org, ConversationId: m.ConversationId, MessageId: m.Id, Text: text})
	return response.GetMessage(), err
}

func (w *world) setReaction(m *v1.Message, emoji string, given bool) error {
	return errorOf(w.api.Chat.SetReaction(w.ctx(), &v1.SetReactionRequest{OrganizationId: w.org, ConversationId: m.ConversationId, MessageId: m.Id, Emoji: emoji, Remove: !given}))
}

func (w *world) markRead(conversation, messageID string) error {
	return errorOf(w.api.Chat.MarkRead(w.ctx(), &v1.MarkReadRequest{OrganizationId: w.org, ConversationId: conversation, MessageId: messageID}))
}

func (w *world) setLevel(conversation string, level v1.NotificationLevel) error {
	return errorOf(w.api.Chat.SetNotificationLevel(w.ctx(), &v1.SetNotificationLevelRequest{OrganizationId: w.org, ConversationId: conversation, Level: level}))
}

// current gives a message as it now stands.
func (w *world) current(m *v1.Message) *v1.Message { return w.trace(m.Id).Message }

func (w *world) notes(conversation string) []string {
	return textsOf(slices.DeleteFunc(w.history(conversation), func(m *v1.Message) bool { return m.Kind != v1.MessageKind_MESSAGE_KIND_SYSTEM }))
}

func textsOf(messages []*v1.Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// overhear gives a function that takes all of a person's pushes since it was last called.
func (w *world) overhear(p person, topic string) func() []*nats.Msg {
	app, pushes := must(p.Pushes(nats.NoReconnect()))(w.t), make(chan *nats.Msg, 1000)
	w.cleanups = append(w.cleanups, app.Close)
	must(app.ChanSubscribe("app.*."+p.id+"."+topic, pushes))(w.t)
	synctest.Wait()
	return func() (taken []*nats.Msg) {
		for synctest.Wait(); len(pushes) > 0; {
			taken = append(taken, <-pushes)
		}
		return taken
	}
}

func postTo(channel, id, body string) frame {
	return frame{"type": "message.post", "post_id": id, "channel_id": channel, "body": body}
}

func reactionTo(offer frame, emoji string) frame {
	return frame{"type": "message.react", "outbound_id": "r", "event_id": offer["event_id"], "emoji": emoji}
}

// partOf makes a reply or a post one part of a long one.
func partOf(f frame, part, parts int) frame {
	key := "outbound_id"
	if f[key] == nil {
		key = "post_id"
	}
	whole := with(with(with(f, "reply_id", f[key]), "part", part), "parts", parts)
	if part > 1 {
		whole[key] = fmt.Sprint(f[key], ":", part)
	}
	return whole
}

// offers gives the deliveries among the frames that have come.
func (g *gateway) offers() []frame {
	return slices.DeleteFunc(g.heard(), func(f frame) bool { return f["type"] != "message.inbound" })
}

// ask sends a request and gives its answer. Offers stay to be heard.
func (g *gateway) ask(request frame) frame {
	g.w.t.Helper()
	g.say(request)
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.frames, func(f frame) bool {
		return f["outbound_id"] == request["outbound_id"] && f["post_id"] == request["post_id"]
	})
	if i < 0 {
		g.w.t.Fatalf("%v got no answer, but %v and close code %d", request, g.frames, g.closeCode)
	}
	reply := g.frames[i]
	g.frames = slices.Delete(g.frames, i, i+1)
	return reply
}

// wantVerdict wants "ok", or the reason of the request's own kind of refusal.
func (g *gateway) wantVerdict(what string, request frame, want string) {
	g.w.t.Helper()
	reply := g.ask(request)
	reason, refused := reply["reason"].(string)
	refusals := frame{
		"message.outbound": "message.outbound.rejected", "message.post": "message.post.refused",
		"message.react": "message.react.rejected", "channel_history.read": "channel_history.rejected",
	}
	if cmp.Or(reason, "ok") != want || refused != (reply["type"] == refusals[request["type"].(string)]) {
		g.w.t.Errorf("%s: got %v, want %s", what, reply, want)
	}
}
