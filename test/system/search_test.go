package system

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// found gives the texts of all pages of a search.
func (w *world) found(request *v1.SearchMessagesRequest) (texts []string) {
	for request.OrganizationId, request.PageToken = w.org, ""; ; {
		page := must(w.api.Chat.SearchMessages(w.ctx(), request))(w.t)
		for _, message := range page.Messages {
			texts = append(texts, message.Text)
		}
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			return texts
		}
	}
}

func (w *world) wantFound(request *v1.SearchMessagesRequest, want ...string) {
	w.t.Helper()
	if got := w.found(request); !slices.Equal(got, want) {
		w.t.Errorf("%v found %q, want %q", request, got, want)
	}
}

func searchFor(query string) *v1.SearchMessagesRequest {
	return &v1.SearchMessagesRequest{Query: query}
}

func TestSearchAndItsFilters(t *testing.T) {
	inWorld(t, func(w *world) {
		p, omar, general := w.peer(), w.join("omar", v1.Role_ROLE_MEMBER), w.channels()["general"]
		const first, reply, his, chinese = "When do we deploy?", "We deploy on Friday.", "Deploy went well", "我们周五部署新版本"
		p.say(answer(p.offer(first), "a", reply))
		time.Sleep(time.Hour)
		later := timestamppb.Now()
		w.as(omar, func() { w.send(general, his) })
		w.send(general, chinese)
		must(w.trySendFiles(general, "attached", w.upload(general, "Budget-2027.xlsx", "x")))(w.t)

		w.wantFound(searchFor("DEPLOY"), his, reply, first)
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", PageSize: 1}, his, reply, first)
		w.wantFound(searchFor(`"we deploy on"`), reply)
		w.wantFound(searchFor("fri*"), reply)
		w.wantFound(searchFor("部署"), chinese)
		w.wantFound(searchFor("本"), chinese)
		w.wantFound(searchFor("budget"), "attached")
		w.wantFound(searchFor(`deploy OR friday" NOT (words:*`))
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", ConversationId: p.conversation}, reply, first)
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", AuthorId: omar.id}, his)
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", AuthorId: w.agents()[0].Id}, reply)
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", Since: later}, his)
		w.wantFound(&v1.SearchMessagesRequest{Query: "deploy", Before: later}, reply, first)
		for query, words := range map[string]string{"?!": "no word", strings.Repeat("a ", 251): "the most is 500"} {
			_, err := w.api.Chat.SearchMessages(w.ctx(), &v1.SearchMessagesRequest{OrganizationId: w.org, Query: query})
			wantRefusal(w.t, err, connect.CodeInvalidArgument, words)
		}
		var many []string
		for i := range 250 {
			many = append(many, fmt.Sprint(string(rune('一'+i))))
		}
		w.wantFound(searchFor(strings.Join(many, " ")))
	})
}

func TestSearchFindsOnlyWhatEachCallerMayRead(t *testing.T) {
	inWorld(t, func(w *world) {
		const member = v1.Role_ROLE_MEMBER
		author, friend, left := w.join("author", member), w.join("friend", member), w.join("left", member)
		w.as(author, func() {
			secret, project := w.channel("secret", true), w.project("Apollo")
			for _, p := range []person{friend, left} {
				must(w.api.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: p.id}))(w.t)
				must(w.api.Projects.AddProjectMember(w.ctx(), &v1.AddProjectMemberRequest{OrganizationId: w.org, ProjectId: project.Id, UserId: p.id}))(w.t)
			}
			w.send(w.channel("open", false), "word open")
			w.send(secret, "word private")
			w.send(project.AgentChannelId, "word project")
			w.send(must(w.api.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: friend.id}))(w.t).Conversation.Id, "word direct")
			w.send(w.peer().conversation, "word agent")
			must(w.api.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: left.id}))(w.t)
			must(w.api.Projects.RemoveProjectMember(w.ctx(), &v1.RemoveProjectMemberRequest{OrganizationId: w.org, ProjectId: project.Id, UserId: left.id}))(w.t)
			w.wantFound(searchFor("word"), "word agent", "word direct", "word project", "word private", "word open")
		})
		w.as(friend, func() { w.wantFound(searchFor("word"), "word direct", "word project", "word private", "word open") })
		for _, p := range []person{left, w.join("member", member), w.join("admin", v1.Role_ROLE_ADMIN), w.person(w.token, w.user)} {
			w.as(p, func() { w.wantFound(searchFor("word"), "word open") })
		}
		w.org = must(author.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
		w.as(author, func() { w.wantFound(searchFor("word")) })
	})
}
