package system

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// declaredTopics reads the Topic constants from the source, since no list of them can be trusted to be whole.
func declaredTopics(t *testing.T) (topics []string) {
	for _, path := range must(filepath.Glob("../../projections/*.go"))(t) {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))(t)) {
			if spec, ok := node.(*ast.ValueSpec); ok {
				for i, name := range spec.Names {
					if strings.HasPrefix(name.Name, "Topic") {
						topics = append(topics, strings.Trim(spec.Values[i].(*ast.BasicLit).Value, `"`))
					}
				}
			}
		}
	}
	return topics
}

func TestEveryPushAgainstEveryListener(t *testing.T) {
	const chips, messages, notifications, changes = projections.TopicChips, projections.TopicMessages, projections.TopicNotifications, projections.TopicChanges
	// Who hears each topic when the author acts. The columns are the author, who is a Member; an Owner, an Admin
	// and a Member who are in the project and the private channel; a Member and an Admin who are in neither;
	// someone who was in both and has been taken out of them; a removed member; and a member of another organization.
	const nobody, everyone, insiders, author, managers = ".........", "yyyyyyy..", "yyyy.....", "y........", "yyy..y..."
	const health, alerts, admins = projections.TopicHealth, projections.TopicAlerts, ".yy..y..."
	talk := func(readers string) map[string]string {
		return map[string]string{chips: readers, messages: readers, notifications: "." + readers[1:], changes: nobody}
	}
	only := func(topic, who string) map[string]string {
		return map[string]string{topic: who}
	}
	topics := declaredTopics(t)
	if !slices.Contains(topics, chips) {
		t.Fatalf("the topics are %v", topics)
	}

	inWorld(t, func(w *world) {
		people := []person{w.join("author", v1.Role_ROLE_MEMBER), w.person(w.token, w.user), w.join("admin", v1.Role_ROLE_ADMIN), w.join("member", v1.Role_ROLE_MEMBER)}
		people = append(people, w.join("outsider", v1.Role_ROLE_MEMBER), w.join("outside-admin", v1.Role_ROLE_ADMIN))
		people = append(people, w.join("former", v1.Role_ROLE_MEMBER), w.join("removed", v1.Role_ROLE_ADMIN))
		home := w.org
		w.org = must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
		people, w.org = append(people, w.join("stranger", v1.Role_ROLE_OWNER)), home
		var heard []func() []*nats.Msg
		for _, p := range people {
			heard = append(heard, w.overhear(p, ">"))
		}
		owner, former, removed := people[1], people[6], people[7]

		w.api, w.token = people[0].Client, people[0].token
		general, project, private, ada := w.channels()["general"], w.project("Launch"), w.channel("secret", true), w.peer()
		for _, p := range append(slices.Clone(people[1:4]), former, removed) {
			w.wantNone(w.setInProject(project, p.id, true))
			w.wantNone(w.setInChannel(private, p.id, true))
		}
		inProject := w.projectChannel(project, "plans", false)
		w.wantNone(w.setInProject(project, former.id, false))
		w.wantNone(w.setInChannel(private, former.id, false))
		w.as(owner, func() { w.wantNone(w.remove(removed.id)) })
		pair := must(w.api.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: people[3].id}))(w.t).Conversation.Id

		var last *v1.Message
		sending := func(conversation string) func() { return func() { last = w.send(conversation, "@ada @all") } }
		setTopic := func(conversation string) func() {
			return func() {
				w.wantNone(w.updateConversation(conversation, &v1.UpdateConversationRequest{Topic: new("new")}))
			}
		}
		for _, row := range []struct {
			name string
			when func()
			then map[string]string
		}{
			{"a message in an open channel", sending(general), talk(everyone)},
			{"in a project's", sending(inProject), talk(insiders)},
			{"to an agent", sending(ada.conversation), talk(author)},
			{"to a person", sending(pair), map[string]string{chips: nobody, messages: "y..y.....", notifications: "...y.....", changes: nobody}},
			{"in a private channel", sending(private), talk(insiders)},
			{"its edit", func() { must(w.editMessage(last, "@all"))(w.t) }, only(messages, insiders)},
			{"a reaction", func() { w.wantNone(w.setReaction(last, "👍", true)) }, only(messages, insiders)},
			{"an acknowledgment", func() { ada.say(frame{"type": "ack", "event_id": last.Deliveries[0].Id}) }, only(chips, insiders)},
			{"its removal", func() { w.removeMessage(last) }, map[string]string{chips: insiders, messages: insiders, notifications: nobody, changes: nobody}},
			{"an agent's post", func() { ada.say(postTo(private, "p", "hi")) }, map[string]string{chips: nobody, messages: insiders, notifications: insiders, changes: nobody}},
			{"reading", func() { w.wantNone(w.markRead(general, "")) }, only(changes, author)},
			{"a level", func() { w.wantNone(w.setLevel(general, v1.NotificationLevel_NOTIFICATION_LEVEL_NONE)) }, only(changes, author)},
			{"a new open channel", func() { w.channel("new", false) }, only(changes, everyone)},
			{"a private channel's topic", setTopic(private), only(changes, insiders)},
			{"a project channel's topic", setTopic(inProject), only(changes, insiders)},
			{"leaving a private channel", func() { w.wantNone(w.setInChannel(private, people[3].id, false)) }, only(changes, insiders)},
			{"an agent that is not shared", func() { ada.announce("ada", "bob") }, only(changes, managers)},
			{"sharing it with the project", func() { w.shareWith(project, "ada") }, only(changes, "yyyy.y...")},
			{"taking that back", func() { w.share(w.agentCalled("ada"), v1.ShareScope_SHARE_SCOPE_SELF) }, only(changes, "yyyy.y...")},
			{"a first heartbeat", func() { ada.say(frame{"type": "ping"}) }, only(health, managers)},
			{"a Gateway going", ada.drop, only(changes, managers)},
			{"its Warning", func() { time.Sleep(time.Minute) }, only(health, managers)},
			{"its incident, as what waits for it shows offline", func() { time.Sleep(time.Minute) }, map[string]string{health: managers, alerts: admins, chips: everyone}},
			{"its alert", func() { time.Sleep(10 * time.Minute) }, only(alerts, admins)},
			{"dismissing that", func() { w.as(owner, func() { w.dismiss(w.standingAlerts()[0]) }) }, only(alerts, ".y.......")},
			{"an invitation", func() { w.as(owner, func() { w.invite(0) }) }, only(changes, ".yy..y...")},
			{"a role", func() { w.as(owner, func() { w.wantNone(w.setRole(former.id, v1.Role_ROLE_ADMIN)) }) }, only(changes, everyone)},
		} {
			for _, take := range heard {
				take()
			}
			row.when()
			got := map[string]string{}
			for _, take := range heard {
				pushes := take()
				for _, topic := range topics {
					if slices.ContainsFunc(pushes, func(m *nats.Msg) bool { return strings.HasSuffix(m.Subject, "."+topic) }) {
						got[topic] += "y"
					} else {
						got[topic] += "."
					}
				}
			}
			for _, topic := range topics {
				row.then[topic] = cmp.Or(row.then[topic], nobody)
			}
			w.wantEqual(row.name, got, row.then)
		}
	})
}

func TestNotificationLevels(t *testing.T) {
	const all, mentions, none = v1.NotificationLevel_NOTIFICATION_LEVEL_ALL, v1.NotificationLevel_NOTIFICATION_LEVEL_MENTIONS, v1.NotificationLevel_NOTIFICATION_LEVEL_NONE
	inWorld(t, func(w *world) {
		omar, channels := w.join("omar", v1.Role_ROLE_MEMBER), w.channels()
		heard := w.overhear(omar, "notifications")
		for _, tc := range []struct {
			in            string
			chosen, holds v1.NotificationLevel
			restart       bool
			want          string
		}{
			{"general", 0, all, false, "plain @omar @all"},
			{"automations", 0, mentions, false, "@omar @all"},
			{"general", mentions, mentions, false, "@omar @all"},
			{"general", none, none, true, ""},
			{"general", 0, all, false, "plain @omar @all"},
			{"automations", all, all, false, "plain @omar @all"},
		} {
			channel := channels[tc.in]
			w.as(omar, func() {
				w.wantNone(w.setLevel(channel, tc.chosen))
				w.wantEqual("the level", w.conversation(channel).NotificationLevel, tc.holds)
			})
			if tc.restart {
				w.restart()
				heard = w.overhear(omar, "notifications")
			}
			for _, text := range []string{"plain", "@omar", "@all"} {
				w.send(channel, text)
			}
			var got []string
			for _, m := range heard() {
				push := &v1.MessagePush{}
				w.wantNone(client.DecodePush(m.Data, push))
				got = append(got, push.Message.Text)
			}
			w.wantEqual(tc.in+" at "+tc.chosen.String(), strings.Join(got, " "), tc.want)
		}
	})
}

func TestAChangedMessageIsPushedWhole(t *testing.T) {
	inWorld(t, func(w *world) {
		channel := w.channel("launch", false)
		m := w.send(channel, "text")
		heard := w.overhear(w.person(w.token, w.user), "messages")
		for _, change := range []func(){
			func() { w.sendInThread(m, "reply") },
			func() { w.wantNone(w.setReaction(m, "👍", true)) },
			func() { must(w.editMessage(m, "edited"))(w.t) },
			func() { w.removeMessage(m) },
		} {
			change()
			pushes, push := heard(), &v1.MessagePush{}
			w.wantNone(client.DecodePush(pushes[len(pushes)-1].Data, push))
			w.wantEqual("the push", []any{push.Message, push.Changed}, []any{w.current(m), true})
		}
	})
}
