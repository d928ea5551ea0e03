package system

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// crowd does what people and agents do, at random. Any of it may be refused.
type crowd struct {
	*world
	random   *rand.Rand
	people   []person
	gateway  peer
	project  *v1.Project
	places   []string
	messages []*v1.Message
	offered  []frame
	sends    int
}

func pick[T any](c *crowd, list ...T) T { return list[c.random.IntN(len(list))] }

func (c *crowd) coin() bool { return c.random.IntN(3) > 0 }

// recent favours the messages that the read model still holds in memory.
func (c *crowd) recent() *v1.Message {
	return pick(c, c.messages[max(len(c.messages)-pick(c, 2, 10, 1000), 0):]...)
}

func (c *crowd) text() string {
	return fmt.Sprint("note ", pick(c, "", "@ada", "@bob", "@agents", "@all"), " ", pick(c, "", "@omar", "@Mina", "部署"), " ", c.random.IntN(100))
}

func (c *crowd) speak() error {
	request := &v1.SendMessageRequest{OrganizationId: c.org, ConversationId: pick(c, c.places...), Text: c.text()}
	if m := c.recent(); c.coin() {
		request.ConversationId, request.ThreadId, request.ReplyToMessageId = m.ConversationId, pick(c, m.Id, ""), pick(c, m.Id, "")
	}
	response, err := c.api.Chat.SendMessage(c.ctx(), request)
	if err == nil {
		c.messages = append(c.messages, response.Message)
	}
	return err
}

func (c *crowd) answer() error {
	c.offered = append(c.offered, c.gateway.offers()...)
	offer := pick(c, c.offered[max(len(c.offered)-4, 0):]...)
	c.sends++
	reply := answer(offer, fmt.Sprint(c.sends), c.text())
	post := with(postTo(offer["channel_id"].(string), fmt.Sprint(c.sends), c.text()), "agent_id", pick(c, "", "ada"))
	for _, f := range pick(c,
		[]frame{reply}, []frame{post}, []frame{with(reply, "notice", "turn_failed")}, []frame{with(reactionTo(offer, "👍"), "remove", !c.coin())},
		[]frame{partOf(reply, 1, 2), partOf(with(reply, "body", c.text()), 2, 2)},
		[]frame{with(partOf(reply, 1, 2), "progress", true), with(partOf(reply, 2, 2), "progress", true), partOf(reply, 2, 2)},
	) {
		if id, ok := c.gateway.ask(f)["message_id"].(string); ok {
			c.messages = append(c.messages, &v1.Message{Id: id, ConversationId: offer["channel_id"].(string)})
		}
	}
	return nil
}

func (c *crowd) act() error {
	m, place, whom := c.recent(), pick(c, c.places...), c.people[1].id
	return pick(c, c.speak, c.speak, c.speak, c.speak, c.answer, c.answer, c.answer, c.answer,
		func() error { return errorOf(c.editMessage(m, c.text())) },
		func() error { return errorOf(c.editMessage(m, c.text())) },
		func() error { return c.setReaction(m, pick(c, "👍", "🎉"), c.coin()) },
		func() error {
			return errorOf(c.api.Chat.RemoveMessage(c.ctx(), &v1.RemoveMessageRequest{OrganizationId: c.org, ConversationId: m.ConversationId, MessageId: m.Id}))
		},
		func() error {
			offer := pick(c, c.offered...)
			return errorOf(c.api.Chat.RetryDelivery(c.ctx(), &v1.RetryDeliveryRequest{OrganizationId: c.org, ConversationId: offer["channel_id"].(string), DeliveryId: offer["event_id"].(string)}))
		},
		func() error { return c.markRead(m.ConversationId, pick(c, m.Id, m.Id, "")) },
		func() error { return c.setLevel(place, v1.NotificationLevel(c.random.Int32N(4))) },
		func() error {
			return c.updateConversation(place, &v1.UpdateConversationRequest{Name: new(c.text()), Archived: new(!c.coin())})
		},
		func() error { return c.setInChannel(c.places[0], whom, c.coin()) },
		func() error { return c.setInProject(c.project, whom, c.coin()) },
		func() error { time.Sleep(pick(c, 10*time.Millisecond, 2*time.Second)); return nil },
	)()
}

func (c *crowd) everyonesAnswers() (all []proto.Message) {
	for _, p := range c.people {
		c.as(p, func() {
			all = append(all, c.answers()...)
			all = append(all, must(p.Projects.ListProjects(c.ctx(), &v1.ListProjectsRequest{OrganizationId: c.org}))(c.t))
		})
	}
	// Whether a Gateway is connected is rightly another answer after a restart.
	return slices.DeleteFunc(all, func(m proto.Message) bool { _, ok := m.(*v1.ListConnectorsResponse); return ok })
}

func TestARebuiltReadModelAnswersAsBeforeAfterARandomRun(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inWorld(t, func(w *world) {
				general := w.channels()["general"]
				c := &crowd{world: w, random: rand.New(rand.NewPCG(seed, 0)), gateway: w.peer(), project: w.project("Launch")}
				c.people = []person{w.person(w.token, w.user), w.join("omar", v1.Role_ROLE_MEMBER)}
				c.places = []string{w.projectChannel(c.project, "secret", true), general, w.channel("plans", false), c.project.AgentChannelId, c.gateway.conversation}
				c.gateway.announce("ada", "bob")
				w.shareWith(c.project, "ada")
				w.share(w.agentCalled("bob"), v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
				must(w.api.Organizations.UpdateOrganization(w.ctx(), &v1.UpdateOrganizationRequest{OrganizationId: w.org, AgentWakesMax: new(int32(2))}))(w.t)
				c.messages, c.offered = []*v1.Message{w.send(c.project.AgentChannelId, "@ada")}, c.gateway.offers()

				for range 250 {
					w.as(pick(c, c.people[0], c.people[0], c.people[1]), func() {
						if err := c.act(); err != nil && !slices.Contains([]connect.Code{connect.CodeNotFound, connect.CodePermissionDenied, connect.CodeFailedPrecondition}, connect.CodeOf(err)) {
							w.t.Error(err)
						}
						synctest.Wait()
					})
				}
				before := c.everyonesAnswers()
				w.stop()
				w.wantNone(os.Remove(filepath.Join(w.config.DataDir, projections.FileName)))
				w.start()
				w.wantEqual("the answers after a rebuild", c.everyonesAnswers(), before)
				if log := w.log.String(); strings.Contains(log, `"level":"error"`) || strings.Contains(log, `"level":"warn"`) {
					w.t.Error("the server logged a fault")
				}
			})
		})
	}
}
