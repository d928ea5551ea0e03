package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type person struct {
	*client.Client
	token, id string
}

func (w *world) person(token, id string) person { return person{w.client(token), token, id} }

func (w *world) invite(role v1.Role) *v1.CreateInviteResponse {
	return must(w.api.Organizations.CreateInvite(w.ctx(), &v1.CreateInviteRequest{OrganizationId: w.org, Role: role}))(w.t)
}

func (w *world) accept(code, name, password string) (*v1.AcceptInviteResponse, error) {
	return w.api.Accounts.AcceptInvite(w.ctx(), &v1.AcceptInviteRequest{Code: code, Email: name + "@example.org", Password: password, Name: name})
}

func (w *world) join(name string, role v1.Role) person {
	joined := must(w.accept(w.invite(role).Code, name, password))(w.t)
	return w.person(joined.Token, joined.UserId)
}

// as runs the world's helpers in another person's name.
func (w *world) as(p person, do func()) {
	api, token := w.api, w.token
	defer func() { w.api, w.token = api, token }()
	w.api, w.token = p.Client, p.token
	do()
}

func (w *world) agents() []*v1.Agent {
	return must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org}))(w.t).Agents
}

func (w *world) share(agentID string, scope v1.ShareScope) {
	must(w.api.Connectors.ShareAgent(w.ctx(), &v1.ShareAgentRequest{OrganizationId: w.org, AgentId: agentID, Scope: scope}))(w.t)
}

func (w *world) setRole(userID string, role v1.Role) error {
	_, err := w.api.Organizations.SetRole(w.ctx(), &v1.SetRoleRequest{OrganizationId: w.org, UserId: userID, Role: role})
	return err
}

func (w *world) remove(userID string) error {
	_, err := w.api.Organizations.RemoveMember(w.ctx(), &v1.RemoveMemberRequest{OrganizationId: w.org, UserId: userID})
	return err
}

// listen gives an app's connection, and a count of the pushes that it has had since the last count,
// on some topics or else on all.
func (w *world) listen(p person, topics ...string) (*nats.Conn, func() int) {
	app := must(p.Pushes(nats.NoReconnect()))(w.t)
	w.cleanups = append(w.cleanups, app.Close)
	pushes := make(chan *nats.Msg, 100)
	if len(topics) == 0 {
		topics = []string{">"}
	}
	for _, topic := range topics {
		must(app.ChanSubscribe("app.*."+p.id+"."+topic, pushes))(w.t)
	}
	synctest.Wait()
	return app, func() (count int) {
		for synctest.Wait(); len(pushes) > 0; <-pushes {
			count++
		}
		return count
	}
}

func (w *world) wantNone(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Error(err)
	}
}

func TestAnInvitationWorksOnceForSevenDays(t *testing.T) {
	inWorld(t, func(w *world) {
		early, late := w.invite(0), w.invite(0)
		time.Sleep(7*24*time.Hour - time.Millisecond)
		_, err := w.accept(early.Code, "omar", "short")
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "at least 8")
		joined := must(w.accept(" "+strings.ToUpper(early.Code)+"\r\n", "omar", password))(w.t)
		if self := must(w.client(joined.Token).Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t); self.Memberships[0].Role != v1.Role_ROLE_MEMBER {
			w.t.Errorf("the new member is %v", self)
		}
		_, err = w.accept(early.Code, "pia", password)
		wantRefusal(w.t, err, connect.CodeNotFound, "unknown, used or expired")
		time.Sleep(time.Millisecond)
		_, err = w.accept(late.Code, "pia", password)
		wantRefusal(w.t, err, connect.CodeNotFound, "unknown, used or expired")
	})
}

func TestAnInvitationHoldsOnlyWhileItsInviterCouldIssueIt(t *testing.T) {
	inWorld(t, func(w *world) {
		admin := w.join("omar", v1.Role_ROLE_ADMIN)
		var code string
		w.as(admin, func() { code = w.invite(v1.Role_ROLE_ADMIN).Code })
		w.wantNone(w.setRole(admin.id, v1.Role_ROLE_MEMBER))
		_, err := w.accept(code, "pia", password)
		wantRefusal(w.t, err, connect.CodeNotFound, "unknown")
	})
}

func TestOneAddressIsOneAccountInAnyNumberOfOrganizations(t *testing.T) {
	inWorld(t, func(w *world) {
		first := w.org
		codes := []string{w.invite(0).Code}
		for range 3 {
			w.org = must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "More"}))(w.t).Organization.Id
			codes = append(codes, w.invite(0).Code)
		}
		// Four people claim one address at once, each with their own password.
		winners := make([]string, len(codes))
		var racing sync.WaitGroup
		for i, code := range codes {
			racing.Go(func() {
				if _, err := w.accept(code, "omar", fmt.Sprint(password, i)); err == nil {
					winners[i] = fmt.Sprint(password, i)
				}
			})
		}
		racing.Wait()
		won := slices.DeleteFunc(slices.Clone(winners), func(password string) bool { return password == "" })
		if len(won) != 1 {
			w.t.Fatalf("%d of them got it", len(won))
		}

		var joined *v1.AcceptInviteResponse
		for i, code := range codes {
			if winners[i] == "" {
				_, err := w.accept(code, "OMAR", password)
				wantRefusal(w.t, err, connect.CodeUnauthenticated, "has an account")
				joined = must(w.accept(code, "OMAR", won[0]))(w.t)
			}
		}
		w.restart()
		self := must(w.client(joined.Token).Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t)
		members := must(w.api.Organizations.ListMembers(w.ctx(), &v1.ListMembersRequest{OrganizationId: first}))(w.t).Members
		if len(self.Memberships) != 4 || len(members) != 2 {
			w.t.Errorf("he is %v, and the first organization has %v", self, members)
		}
	})
}

func TestTheLastOwnerCannotGo(t *testing.T) {
	inWorld(t, func(w *world) {
		omar := w.join("omar", v1.Role_ROLE_ADMIN)
		wantRefusal(w.t, w.remove(w.user), connect.CodeFailedPrecondition, "needs an Owner")
		wantRefusal(w.t, w.setRole(w.user, v1.Role_ROLE_ADMIN), connect.CodeFailedPrecondition, "needs an Owner")
		w.as(omar, func() {
			wantRefusal(w.t, w.remove(w.user), connect.CodePermissionDenied, "only an Owner")
			wantRefusal(w.t, w.setRole(w.user, v1.Role_ROLE_MEMBER), connect.CodePermissionDenied, "only an Owner")
			wantRefusal(w.t, w.setRole(omar.id, v1.Role_ROLE_OWNER), connect.CodePermissionDenied, "only an Owner")
		})
		wantRefusal(w.t, w.setRole(omar.id, 9), connect.CodeInvalidArgument, "role")

		p := w.peer()
		w.wantNone(w.setRole(omar.id, v1.Role_ROLE_OWNER))
		w.wantNone(w.remove(w.user))
		w.as(omar, func() {
			if agents := w.agents(); len(agents) != 1 || agents[0].ConnectorId != p.ConnectorID {
				w.t.Errorf("the one who stays has the agents %v", agents)
			}
		})
	})
}

func TestARemovedMemberHearsNothingMoreAndWakesNobody(t *testing.T) {
	inWorld(t, func(w *world) {
		omar := w.join("omar", v1.Role_ROLE_MEMBER)
		_, heard := w.listen(omar)
		_, ownerHeard := w.listen(w.person(w.token, w.user), "messages", "chips", "notifications")
		var (
			p     peer
			offer frame
			code  string
		)
		w.as(omar, func() {
			p = w.peer()
			offer = p.offer("first")
			w.send(p.conversation, "still queued")
			code = w.setupCode(&v1.CreateSetupCodeRequest{ConnectorId: p.ConnectorID}).Code
		})
		if his, hers := heard(), ownerHeard(); his == 0 || hers > 0 {
			w.t.Errorf("he had %d pushes, and the Owner had %d of his", his, hers)
		}

		w.wantNone(w.remove(omar.id))
		p.say(answer(offer, "a", "answer"))
		if got, pushes := verdict(p.only()), heard()+ownerHeard(); got != "receipt" || pushes > 0 {
			w.t.Errorf("the reply got %s, and there were %d pushes", got, pushes)
		}
		w.wantBootstrap("the code that he held", published(code), http.StatusNotFound)

		// His Gateway works on for whoever removed him, who does not get his conversation with it.
		_, err := w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: p.conversation})
		wantRefusal(w.t, err, connect.CodeNotFound, "no such conversation")
		peer{p.gateway, p.BootstrapResponse, w.direct(p.ConnectorID, "ada")}.wantWholeTurn()
	})
}

func TestAnAgentAnswersOthersOnlyWhileItIsShared(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p := w.join("omar", v1.Role_ROLE_MEMBER), w.peer("holdfast-connector")
		agentID := w.agents()[0].Id
		w.as(omar, func() {
			if agents := w.agents(); len(agents) > 0 {
				w.t.Errorf("before any sharing he has %v", agents)
			}
		})

		w.share(agentID, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		p.announce()
		p.announce("ada") // Sharing outlasts an agent's absence.
		var offer frame
		w.as(omar, func() {
			p.conversation = w.direct(p.ConnectorID, "ada")
			offer = p.offer("first")
			w.send(p.conversation, "second")
		})
		sender, _ := offer["sender"].(map[string]any)
		wantFrame(w.t, frame{"id": omar.id, "name": "omar"}, sender)

		w.share(agentID, v1.ShareScope_SHARE_SCOPE_SELF)
		p.say(answer(offer, "a", "answer"))
		w.as(omar, func() {
			second := w.history(p.conversation)[1].Deliveries[0]
			if got := verdict(p.only()); got != "receipt" || second.FailureReason != v1.FailureReason_FAILURE_REASON_UNDELIVERABLE || len(w.agents()) > 0 {
				w.t.Errorf("the reply got %s, the second message is %v, and he has %v", got, second, w.agents())
			}
		})
		p.say(answer(offer, "b", "and another thing"))
		if got := verdict(p.only()); got != "channel_unavailable" {
			w.t.Errorf("more for the answered turn got %s", got)
		}

		w.share(agentID, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		p.announce()
		w.share(agentID, v1.ShareScope_SHARE_SCOPE_SELF) // Taken back while the agent is away.
		p.announce("ada")
		if scope := w.agents()[0].Scope; scope != v1.ShareScope_SHARE_SCOPE_SELF {
			w.t.Errorf("it came back as %s", scope)
		}
	})
}

func TestARevokedGatewayIsClosedAtOnceAndItsMessagesFailVisibly(t *testing.T) {
	for name, connected := range map[string]bool{"connected": true, "long gone": false} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				p := w.peer()
				p.offer("in flight")
				w.send(p.conversation, "queued")
				if !connected {
					p.drop()
					time.Sleep(time.Hour)
				}
				must(w.api.Connectors.RevokeConnector(w.ctx(), &v1.RevokeConnectorRequest{OrganizationId: w.org, ConnectorId: p.ConnectorID}))(w.t)
				if _, status := w.tryDial(p.ConnectorToken, ""); p.code() == 0 || status != http.StatusUnauthorized {
					w.t.Errorf("the close code is %d, and a new socket got %d", p.code(), status)
				}
				w.send(p.conversation, "later")
				for _, message := range w.history(p.conversation) {
					if message.Deliveries[0].FailureReason != v1.FailureReason_FAILURE_REASON_UNDELIVERABLE {
						w.t.Errorf("%v", message)
					}
				}
				_, err := w.api.Connectors.CreateSetupCode(w.ctx(), &v1.CreateSetupCodeRequest{OrganizationId: w.org, ConnectorId: p.ConnectorID})
				wantRefusal(w.t, err, connect.CodeNotFound, "no such Gateway")
				if len(w.agents()) > 0 || w.connectorState(p.ConnectorID) != 0 {
					w.t.Error("it is still listed")
				}
			})
		})
	}
}

func TestATokenThatEndsTakesItsSocketsWithIt(t *testing.T) {
	inWorld(t, func(w *world) {
		signIn := func(password string) (*v1.SignInResponse, error) {
			return w.api.Accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "mina@example.org", Password: password})
		}
		named := must(w.api.Accounts.CreateToken(w.ctx(), &v1.CreateTokenRequest{Name: "script"}))(w.t)
		people := []person{
			w.person(named.Token, w.user), w.person(must(signIn(password))(w.t).Token, w.user),
			w.person(must(signIn(password))(w.t).Token, w.user), w.person(w.token, w.user),
		}
		var apps []*nats.Conn
		for _, p := range people {
			app, _ := w.listen(p)
			apps = append(apps, app)
		}
		wantEnded := func(count int) {
			w.t.Helper()
			synctest.Wait()
			for i, p := range people {
				_, err := p.Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{})
				if ended := i < count; (err != nil) != ended || apps[i].IsConnected() == ended {
					w.t.Errorf("token %d: error %v, connected %t", i, err, apps[i].IsConnected())
				}
			}
			if left := must(w.api.Accounts.ListTokens(w.ctx(), &v1.ListTokensRequest{}))(w.t).Tokens; len(left) != len(people)-count {
				w.t.Errorf("the list has %v", left)
			}
		}
		must(w.api.Accounts.RevokeToken(w.ctx(), &v1.RevokeTokenRequest{Id: named.Id}))(w.t)
		wantEnded(1)
		must(people[1].Accounts.SignOut(w.ctx(), &v1.SignOutRequest{}))(w.t)
		wantEnded(2)

		_, err := w.api.Accounts.ChangePassword(w.ctx(), &v1.ChangePasswordRequest{CurrentPassword: "not this one", NewPassword: "a new password"})
		wantRefusal(w.t, err, connect.CodePermissionDenied, "current password")
		must(w.api.Accounts.ChangePassword(w.ctx(), &v1.ChangePasswordRequest{CurrentPassword: password, NewPassword: "a new password"}))(w.t)
		wantEnded(3)
		w.restart()
		_, err = signIn(password)
		wantRefusal(w.t, err, connect.CodeUnauthenticated, "is wrong")
		must(signIn("a new password"))(w.t)
	})
}

func TestARemovalMissesNothingThatIsGivenWhileItRuns(t *testing.T) {
	inWorld(t, func(w *world) {
		secret := w.channel("secret", true)
		for i := range 5 {
			name := fmt.Sprint("leaver", i)
			leaver := w.join(name, v1.Role_ROLE_MEMBER)
			var (
				racing sync.WaitGroup
				code   *v1.CreateSetupCodeResponse
			)
			racing.Go(func() { w.wantNone(w.remove(leaver.id)) })
			racing.Go(func() {
				_, _ = w.api.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: leaver.id})
			})
			racing.Go(func() {
				code, _ = leaver.Connectors.CreateSetupCode(w.ctx(), &v1.CreateSetupCodeRequest{OrganizationId: w.org, Name: "late"})
			})
			racing.Wait()
			if code != nil {
				w.wantBootstrap("the leaver's code", published(code.Code), http.StatusNotFound)
			}
			must(w.accept(w.invite(0).Code, name, password))(w.t)
			w.as(leaver, func() {
				if w.channels()["secret"] != "" {
					w.t.Error("a new invitation brought a private channel back")
				}
			})
		}
	})
}
