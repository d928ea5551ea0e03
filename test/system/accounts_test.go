package system

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

const chosenPassword = "a new password"

// inProcess calls a handler as if from a network address.
type inProcess struct {
	handler http.Handler
	from    string
}

func (p inProcess) Do(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	r.RemoteAddr = p.from + ":1"
	p.handler.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func (w *world) operatorReset(name string) (*v1.PasswordReset, error) {
	operator := holdfastv1connect.NewOperatorServiceClient(inProcess{handler: w.node.Operator}, serverURL)
	issued, err := operator.IssuePasswordReset(w.ctx(), &v1.IssuePasswordResetRequest{Email: name + "@example.org"})
	return issued.GetReset_(), err
}

func (w *world) ownerReset(userID string) (*v1.PasswordReset, error) {
	created, err := w.api.Organizations.CreatePasswordReset(w.ctx(), &v1.CreatePasswordResetRequest{OrganizationId: w.org, UserId: userID})
	return created.GetReset_(), err
}

func (w *world) spendReset(code string) error {
	_, err := w.api.Accounts.ResetPassword(w.ctx(), &v1.ResetPasswordRequest{Code: code, NewPassword: chosenPassword})
	return err
}

func (w *world) signInFrom(from, name, password string) error {
	accounts := holdfastv1connect.NewAccountServiceClient(inProcess{w.node.Public, from}, serverURL)
	_, err := accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: name + "@example.org", Password: password})
	return err
}

func (w *world) foundOrganization(by person, name string) string {
	return must(by.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: name}))(w.t).Organization.Id
}

func (w *world) inviteTo(organizationID string, role v1.Role) string {
	return must(w.api.Organizations.CreateInvite(w.ctx(), &v1.CreateInviteRequest{OrganizationId: organizationID, Role: role}))(w.t).Code
}

func (w *world) memberName(organizationID, userID string) string {
	return must(w.api.Organizations.ResolveNames(w.ctx(), &v1.ResolveNamesRequest{OrganizationId: organizationID, Ids: []string{userID}}))(w.t).Names[userID]
}

func (w *world) deleteAccount(p person, password string) error {
	_, err := p.Accounts.DeleteAccount(w.ctx(), &v1.DeleteAccountRequest{Password: password})
	return err
}

func (w *world) restartWithoutReadModel() {
	w.stop()
	for _, file := range must(filepath.Glob(filepath.Join(w.config.DataDir, "read-model.sqlite*")))(w.t) {
		w.wantNone(os.Remove(file))
	}
	w.start()
}

func TestAnAppLearnsWhetherTheServerNeedsSettingUp(t *testing.T) {
	inEmptyWorld(t, func(w *world) {
		w.start()
		accounts := w.client("").Accounts
		before := must(accounts.GetServer(w.ctx(), &v1.GetServerRequest{}))(w.t)
		must(accounts.Setup(w.ctx(), &v1.SetupRequest{SetupToken: setupToken, Email: "a@example.org", Password: password, Name: "A", OrganizationName: "B"}))(w.t)
		after := must(accounts.GetServer(w.ctx(), &v1.GetServerRequest{}))(w.t)
		if !before.NeedsSetup || after.NeedsSetup || after.PublicUrl != serverURL || after.SsoName != "" || after.FileBytesMax != 100<<20 {
			w.t.Errorf("before: %v; after: %v", before, after)
		}
	})
}

func TestANewNameReachesEveryOrganizationEvenOneBeingJoined(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, joined := w.join("omar", v1.Role_ROLE_MEMBER), []string{w.org}
		_, err := omar.Accounts.UpdateProfile(w.ctx(), &v1.UpdateProfileRequest{Name: " \n"})
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "empty")
		for i := range 5 {
			name, next := fmt.Sprint("Omar ", i), w.foundOrganization(w.person(w.token, w.user), "More")
			code := w.inviteTo(next, 0)
			var racing sync.WaitGroup
			racing.Go(func() {
				accepted, err := omar.Accounts.AcceptInvite(w.ctx(), &v1.AcceptInviteRequest{Code: code})
				if err != nil || accepted.Token != "" || accepted.OrganizationId != next {
					w.t.Errorf("accepting while signed in gave %v, %v", accepted, err)
				}
			})
			racing.Go(func() {
				_, err := omar.Accounts.UpdateProfile(w.ctx(), &v1.UpdateProfileRequest{Name: " " + name + "\r\n"})
				w.wantNone(err)
			})
			racing.Wait()
			joined = append(joined, next)
			for _, id := range joined {
				if got := w.memberName(id, omar.id); got != name {
					w.t.Errorf("%s calls him %q, want %q", id, got, name)
				}
			}
		}
		w.restartWithoutReadModel()
		if self := must(omar.Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t); self.Name != "Omar 4" || !self.HasPassword || len(self.Memberships) != 6 {
			w.t.Errorf("he is %v", self)
		}
	})
}

func TestAResetLinkWorksOnceForADayAndEndsEveryToken(t *testing.T) {
	inWorld(t, func(w *world) {
		omar := w.join("omar", v1.Role_ROLE_MEMBER)
		expired := must(w.ownerReset(omar.id))(w.t)
		time.Sleep(24 * time.Hour)
		wantRefusal(w.t, w.spendReset(expired.Code), connect.CodeNotFound, "unknown, used or expired")
		replaced, reset := must(w.ownerReset(omar.id))(w.t), must(w.ownerReset(omar.id))(w.t)
		wantRefusal(w.t, w.spendReset(replaced.Code), connect.CodeNotFound, "unknown")
		if reset.Link != serverURL+"/reset?code="+reset.Code || time.Until(reset.ExpiresAt.AsTime()) != 24*time.Hour {
			w.t.Errorf("the link is %v", reset)
		}

		w.restart()
		app, _ := w.listen(omar)
		_, err := omar.Accounts.ResetPassword(w.ctx(), &v1.ResetPasswordRequest{Code: reset.Code, NewPassword: "short"})
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "at least 8")
		spent := must(omar.Accounts.ResetPassword(w.ctx(), &v1.ResetPasswordRequest{Code: strings.ToUpper(reset.Code) + "\n", NewPassword: chosenPassword}))(w.t)
		synctest.Wait()
		if tokens := must(w.client(spent.Token).Accounts.ListTokens(w.ctx(), &v1.ListTokensRequest{}))(w.t).Tokens; len(tokens) != 1 || app.IsConnected() {
			w.t.Errorf("he has the tokens %v; connected: %t", tokens, app.IsConnected())
		}
		wantRefusal(w.t, w.spendReset(reset.Code), connect.CodeNotFound, "used")
		wantRefusal(w.t, w.signInFrom("192.0.2.1", "omar", password), connect.CodeUnauthenticated, "wrong")
		w.wantNone(w.signInFrom("192.0.2.1", "omar", chosenPassword))

		for range 30 {
			_ = w.spendReset("hfr.>.x")
		}
		wantRefusal(w.t, w.spendReset(must(w.ownerReset(omar.id))(w.t).Code), connect.CodeResourceExhausted, "too many")
		if strings.Contains(w.log.String(), reset.Code) {
			w.t.Error("the code is in the log")
		}
	})
}

func TestAnOwnersResetLinkHoldsOnlyWhileTheyCouldMakeIt(t *testing.T) {
	for name, meanwhile := range map[string]func(w *world, omar person){
		"he joins another organization": func(w *world, _ person) {
			must(w.accept(w.inviteTo(w.foundOrganization(w.person(w.token, w.user), "More"), 0), "omar", password))(w.t)
		},
		"he founds one": func(w *world, omar person) { w.foundOrganization(omar, "His") },
		"he is removed": func(w *world, omar person) { w.wantNone(w.remove(omar.id)) },
		"the Owner steps down": func(w *world, _ person) {
			w.join("pia", v1.Role_ROLE_OWNER)
			w.wantNone(w.setRole(w.user, v1.Role_ROLE_ADMIN))
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				omar := w.join("omar", v1.Role_ROLE_MEMBER)
				reset := must(w.ownerReset(omar.id))(w.t)
				meanwhile(w, omar)
				wantRefusal(w.t, w.spendReset(reset.Code), connect.CodeFailedPrecondition, "may no longer")
				if _, err := w.ownerReset(omar.id); err == nil {
					w.t.Error("the Owner got another link")
				}
				w.wantNone(w.spendReset(must(w.operatorReset(" OMAR"))(w.t).Code))
			})
		})
	}
}

func TestNobodyResetsTheirOwnPasswordOrOneThatIsNotThere(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := w.ownerReset(w.user)
		wantRefusal(w.t, err, connect.CodePermissionDenied, "your own")
		_, err = w.ownerReset("user_>")
		wantRefusal(w.t, err, connect.CodeNotFound, "no such member")
		_, err = w.operatorReset("nobody")
		wantRefusal(w.t, err, connect.CodeNotFound, "no account")
	})
}

func TestADeletedAccountLeavesEverythingAndFreesItsAddress(t *testing.T) {
	inWorld(t, func(w *world) {
		omar := w.join("omar", v1.Role_ROLE_MEMBER)
		var p peer
		w.as(omar, func() { p = w.peer() })
		his := w.foundOrganization(omar, "Side project")
		app, _ := w.listen(omar)
		reset := must(w.operatorReset("omar"))(w.t)

		wantRefusal(w.t, w.deleteAccount(omar, "not his password"), connect.CodePermissionDenied, "password is wrong")
		wantRefusal(w.t, w.deleteAccount(omar, password), connect.CodeFailedPrecondition, `last Owner of "Side project"`)
		w.as(omar, func() { must(w.accept(w.inviteTo(his, 0), "mina", password))(w.t) })
		must(omar.Organizations.ArchiveOrganization(w.ctx(), &v1.ArchiveOrganizationRequest{OrganizationId: his}))(w.t)
		wantRefusal(w.t, w.deleteAccount(omar, password), connect.CodeFailedPrecondition, `last Owner of "Side project"`)
		if self := must(omar.Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t); len(self.Memberships) != 2 {
			w.t.Errorf("a refused deletion left %v", self)
		}

		must(omar.Organizations.RemoveMember(w.ctx(), &v1.RemoveMemberRequest{OrganizationId: his, UserId: w.user}))(w.t)
		w.wantNone(w.deleteAccount(omar, password))
		synctest.Wait()
		if agents := w.agents(); app.IsConnected() || len(agents) != 1 || agents[0].ConnectorId != p.ConnectorID || w.memberName(w.org, omar.id) != "omar" {
			w.t.Errorf("connected: %t; the Owner has the agents %v", app.IsConnected(), agents)
		}
		wantRefusal(w.t, w.deleteAccount(omar, password), connect.CodeUnauthenticated, "sign in")
		wantRefusal(w.t, w.spendReset(reset.Code), connect.CodeNotFound, "unknown")
		w.restartWithoutReadModel()
		wantRefusal(w.t, w.signInFrom("192.0.2.1", "omar", password), connect.CodeUnauthenticated, "wrong")

		again := must(w.accept(w.invite(0).Code, "omar", chosenPassword))(w.t)
		w.restartWithoutReadModel()
		w.wantNone(w.signInFrom("192.0.2.1", "omar", chosenPassword))
		if self := must(w.client(again.Token).Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t); self.UserId == omar.id || len(self.Memberships) != 1 {
			w.t.Errorf("the address now belongs to %v", self)
		}
	})
}

func TestAddressesOutlastTheRecordsThatOwedTheirAccounts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.keepFor(&v1.Retention{Days: 30})
		w.wantNone(w.deleteAccount(w.join("gone", v1.Role_ROLE_MEMBER), password))
		w.wantNone(w.deleteAccount(w.join("omar", v1.Role_ROLE_MEMBER), password))
		omar := must(w.accept(w.invite(0).Code, "omar", chosenPassword))(w.t)
		for range 40 { // Enough for a snapshot.
			w.invite(0)
		}
		w.send(w.channels()["general"], "something to expire")
		w.away(400 * day)
		for _, entry := range w.journal() {
			for _, handoff := range entry.Record.Handoffs {
				if handoff.GetCreateAccount() != nil && strings.HasPrefix(entry.Address, w.org) {
					w.t.Errorf("the record that owed %s was not trimmed", handoff.To)
				}
			}
		}
		w.restartWithoutReadModel()
		if got := must(w.api.Accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "omar@example.org", Password: chosenPassword}))(w.t); got.UserId != omar.UserId {
			w.t.Errorf("the address leads to %s", got.UserId)
		}
		_, err := w.operatorReset("gone")
		wantRefusal(w.t, err, connect.CodeNotFound, "no account")
		w.wantNone(w.spendReset(must(w.ownerReset(omar.UserId))(w.t).Code))
	})
}

func TestADeletionThatWasCutShortIsFinishedByARepeat(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, other := w.join("omar", v1.Role_ROLE_MEMBER), w.foundOrganization(w.person(w.token, w.user), "More")
		must(w.accept(w.inviteTo(other, 0), "omar", password))(w.t)
		w.as(omar, func() { w.wantNone(w.remove(omar.id)) }) // The first of its records.
		w.restart()
		w.wantNone(w.deleteAccount(omar, password))
		if left := must(w.api.Organizations.ListMembers(w.ctx(), &v1.ListMembersRequest{OrganizationId: other}))(w.t).Members; len(left) != 1 {
			w.t.Errorf("the other organization has %v", left)
		}
	})
}

func TestStrangersSlowDownWithoutShuttingThePersonOut(t *testing.T) {
	inWorld(t, func(w *world) {
		const home, away, wrong = "192.0.2.1", "192.0.2.2", "short" // Too short to be hashed, which keeps this quick.
		w.wantNone(w.signInFrom(home, "mina", password))
		guesses := func(name string, from int) (taken int) {
			for connect.CodeOf(w.signInFrom(fmt.Sprint("198.51.100.", from), name, wrong)) == connect.CodeUnauthenticated {
				taken++
			}
			return taken
		}
		// One stranger, however stubborn, leaves the account's allowance whole.
		for range 120 {
			guesses("mina", 0)
			time.Sleep(time.Minute)
		}
		for _, name := range []string{"MINA", "nobody"} {
			total := 0
			for from := range 50 {
				total += guesses(name, 1+from)
			}
			if total != 100 {
				w.t.Errorf("50 addresses had %d guesses at %s", total, name)
			}
			time.Sleep(59 * time.Second)
			wantRefusal(w.t, w.signInFrom(away, name, password), connect.CodeResourceExhausted, "for this account")
			if name == "MINA" {
				w.wantNone(w.signInFrom(home, name, password))
				time.Sleep(2 * time.Second)
				w.wantNone(w.signInFrom(away, name, password))
				time.Sleep(time.Hour)
			}
		}
	})
}
