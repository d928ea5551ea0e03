package sso_test

import (
	"net/url"
	"strings"
	"sync"
	"testing"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

func (b *browser) accounts() holdfastv1connect.AccountServiceClient {
	return holdfastv1connect.NewAccountServiceClient(b, b.url)
}

func (b *browser) self() *v1.GetSelfResponse {
	b.t.Helper()
	return must(b.accounts().GetSelf(b.t.Context(), &v1.GetSelfRequest{}))(b.t)
}

func (b *browser) signIn(email, password string) error {
	_, err := b.accounts().SignIn(b.t.Context(), &v1.SignInRequest{Email: email, Password: password})
	return err
}

func (b *browser) wantRefused(end *url.URL, words string) {
	b.t.Helper()
	_, err := b.accounts().GetSelf(b.t.Context(), &v1.GetSelfRequest{})
	if end.Path != "/signin" || !strings.Contains(end.Query().Get("error"), words) || connect.CodeOf(err) != connect.CodeUnauthenticated {
		b.t.Errorf("it ended at %s %q, and GetSelf gave %v; want a refusal with %q", end.Path, end.Query(), err, words)
	}
}

func (r *rig) wantRefused(name, query, words string) *browser {
	r.t.Helper()
	b := r.browser()
	b.wantRefused(b.signOn(name, query), words)
	return b
}

func (r *rig) signedOn(name, query string) *browser {
	r.t.Helper()
	b := r.browser()
	if end := b.signOn(name, query); end.String() != r.url+"/" {
		r.t.Fatalf("%s ended at %s", name, end)
	}
	return b
}

func TestSomeoneNewNeedsAnInvitationAndThenNoPassword(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	if got := must(r.owner.Accounts.GetServer(ctx, &v1.GetServerRequest{}))(t); got.SsoName != "Acme ID" {
		t.Errorf("the server is %v", got)
	}
	r.enrol("omar", "Omar@Example.org", false)
	r.enrol("pia", "", false)
	code := r.invite()
	r.wantRefused("omar", "", "needs an invitation")
	r.wantRefused("omar", "invite="+code+"x", "unknown, used or expired")
	r.wantRefused("pia", "invite="+code, "no usable e-mail address")
	first := r.signedOn("omar", "invite="+code).self()
	if first.Email != "omar@example.org" || first.Name != "omar Doe" || first.HasPassword || len(first.Memberships) != 1 {
		t.Errorf("he is %v", first)
	}

	r.restart()
	r.enrol("omar", "mina@example.org", true) // Only the subject says who he is.
	omar := r.signedOn("omar", "")
	if got := omar.self(); got.UserId != first.UserId {
		t.Errorf("he came back as %v", got)
	}
	for _, typed := range []string{"", password} {
		if err := r.browser().signIn("omar@example.org", typed); connect.CodeOf(err) != connect.CodeUnauthenticated {
			t.Errorf("the password %q gave %v", typed, err)
		}
	}
	if _, err := omar.accounts().ChangePassword(ctx, &v1.ChangePasswordRequest{NewPassword: password}); connect.CodeOf(err) != connect.CodeFailedPrecondition {
		t.Errorf("choosing a password with a token alone gave %v", err)
	}

	another := func() string {
		r.org = must(r.owner.Organizations.CreateOrganization(ctx, &v1.CreateOrganizationRequest{Name: "More"}))(t).Organization.Id
		return r.invite()
	}
	must(omar.accounts().AcceptInvite(ctx, &v1.AcceptInviteRequest{Code: another()}))(t)
	if got := r.signedOn("omar", "invite="+another()).self(); len(got.Memberships) != 3 {
		t.Errorf("after two more invitations he is %v", got)
	}

	must(omar.accounts().DeleteAccount(ctx, &v1.DeleteAccountRequest{}))(t)
	if cookies := omar.http.Jar.Cookies(must(url.Parse(r.url))(t)); len(cookies) > 0 {
		t.Errorf("%d cookies outlast the account", len(cookies))
	}
	r.wantRefused("omar", "", "needs an invitation")
	r.restart()
	r.enrol("omar", "omar@example.org", true)
	if got := r.signedOn("omar", "invite="+r.invite()).self(); got.UserId == first.UserId {
		t.Error("the deleted account came back")
	}
}

func TestLinkingNeedsThePasswordAndAVerifiedAddressInOneBrowser(t *testing.T) {
	r := newRig(t)
	r.enrol("mina", "MINA@example.org", true)
	r.enrol("unverified", "mina@example.org", false)
	r.enrol("other", "other@example.org", true)

	// Each of these leaves a browser to Mina, who signs in there.
	for name, words := range map[string]string{"unverified": "has not verified", "other": "If other@example.org has an account"} {
		must(0, r.wantRefused(name, "", words).signIn("mina@example.org", password))(t)
		r.wantRefused(name, "", words)
	}

	const offer = "sign in here with its password"
	r.wantRefused("mina", "invite="+r.invite(), "already has an account")
	hers := r.wantRefused("mina", "", offer)
	if hers.signIn("mina@example.org", "not her password") == nil {
		t.Error("a wrong password was taken")
	}
	must(0, r.browser().signIn("mina@example.org", password))(t)
	r.wantRefused("mina", "", offer)

	must(0, hers.signIn("mina@example.org", password))(t)
	r.restart()
	if got := r.signedOn("mina", "").self(); got.Name != "Mina" || !got.HasPassword {
		t.Errorf("she is %v", got)
	}

	must(r.owner.Accounts.ChangePassword(t.Context(), &v1.ChangePasswordRequest{CurrentPassword: password, NewPassword: password}))(t)
	r.wantRefused("mina", "", offer)
	r.config.SSO.TrustEmail = true
	r.restart()
	must(0, r.wantRefused("unverified", "", offer).signIn("mina@example.org", password))(t)
	r.signedOn("unverified", "")
}

func TestAResetTakesAnAddressBackFromWhoeverClaimedIt(t *testing.T) {
	r := newRig(t)
	r.enrol("squatter", "pia@example.org", false)
	r.enrol("pia", "pia@example.org", true)
	squatter := r.signedOn("squatter", "invite="+r.invite())
	r.wantRefused("pia", "invite="+r.invite(), "already has an account") // She is not led into his account.

	reset := must(r.owner.Organizations.CreatePasswordReset(t.Context(), &v1.CreatePasswordResetRequest{OrganizationId: r.org, UserId: squatter.self().UserId}))(t)
	must(r.owner.Accounts.ResetPassword(t.Context(), &v1.ResetPasswordRequest{Code: reset.Reset_.Code, NewPassword: password}))(t)
	squatter.wantRefused(squatter.signOn("squatter", ""), "needs an invitation")
}

func TestOneIdentityGetsOneAccount(t *testing.T) {
	r := newRig(t)
	r.enrol("omar", "omar@example.org", true)
	browsers, callbacks := make([]*browser, 4), make([]string, 4)
	for i := range browsers {
		browsers[i] = r.browser()
		callbacks[i] = browsers[i].atProvider(browsers[i].begin("invite="+r.invite()), "omar")
	}
	var racing sync.WaitGroup
	for i, b := range browsers {
		racing.Go(func() {
			if end := b.step(callbacks[i], nil); end.Path != "/" {
				t.Errorf("it ended at %s", end)
			}
		})
	}
	racing.Wait()
	for _, b := range browsers {
		if got, want := b.self().UserId, browsers[0].self().UserId; got != want {
			t.Errorf("he is both %s and %s", got, want)
		}
	}
}

func TestAnAttemptBelongsToTheBrowserThatBeganIt(t *testing.T) {
	r := newRig(t)
	r.enrol("omar", "omar@example.org", true)
	r.signedOn("omar", "invite="+r.invite())

	t.Run("state", func(*testing.T) {
		his, hers := r.browser(), r.browser()
		callback := his.atProvider(his.begin(""), "omar")
		hers.wantRefused(hers.step(callback, nil), "another browser")
		hers.begin("")
		hers.wantRefused(hers.step(callback, nil), "another browser")
		his.step(callback, nil)
		must(his.accounts().SignOut(t.Context(), &v1.SignOutRequest{}))(t)
		his.wantRefused(his.step(callback, nil), "another browser")
	})
	// The provider is given another attempt's value for one parameter, and this one's for the rest.
	for _, parameter := range []string{"nonce", "code_challenge"} {
		t.Run(parameter, func(*testing.T) {
			b := r.browser()
			authorize := b.begin("")
			query := authorize.Query()
			query.Set(parameter, r.browser().begin("").Query().Get(parameter))
			authorize.RawQuery = query.Encode()
			b.wantRefused(b.step(b.atProvider(authorize, "omar"), nil), "did not work")
		})
	}
	t.Run("the provider refuses", func(*testing.T) {
		b := r.browser()
		b.wantRefused(b.step(r.url+"/sso/callback?error=access_denied&state="+b.begin("").Query().Get("state"), nil), "Acme ID did not let you in")
	})
	t.Run("another site's link joins nothing", func(t *testing.T) {
		b := r.browser()
		b.site = "cross-site"
		if got := b.begin("invite=code").String(); got != r.url+"/join?code=code" {
			t.Errorf("it leads to %s", got)
		}
	})
	t.Run("localhost", func(t *testing.T) {
		if got := r.browser().step(r.url+"/sso/start?invite=x", nil).String(); got != r.url+"/join?code=x" {
			t.Errorf("an invitation in a link leads to %s", got)
		}
		if got := r.browser().step(strings.Replace(r.url, "127.0.0.1", "localhost", 1)+"/sso/start?next=%2Fo", nil).String(); got != r.url+"/sso/start?next=%2Fo" {
			t.Errorf("it leads to %s", got)
		}
	})
}

func TestNextLeadsOnlyToThisSite(t *testing.T) {
	r := newRig(t)
	r.enrol("omar", "omar@example.org", true)
	r.signedOn("omar", "invite="+r.invite())
	longest := "/" + strings.Repeat("a", 1023)
	for next, want := range map[string]string{
		"/o/a?thread=b": "/o/a?thread=b", longest: longest, longest + "a": "/", "o": "/", "/.//elsewhere.example": "/elsewhere.example",
		"https://elsewhere.example": "/", "//elsewhere.example": "/", `/./\elsewhere.example`: "/", "/\t/elsewhere.example": "/",
	} {
		if got := r.browser().signOn("omar", "next="+url.QueryEscape(next)).String(); got != r.url+want {
			t.Errorf("%q led to %s", next, got)
		}
	}
}

func TestTheServerOutlastsItsProvider(t *testing.T) {
	r := newRig(t)
	r.enrol("omar", "omar@example.org", true)
	r.down.Store(true)
	r.restart()
	b := r.browser()
	b.wantRefused(b.begin(""), "did not work")
	must(0, b.signIn("mina@example.org", password))(t)
	r.down.Store(false)
	r.signedOn("omar", "invite="+r.invite())

	r.config.SSO.ClientSecret = "not the secret"
	r.restart()
	r.wantRefused("omar", "", "did not work")
	r.config.SSO = sso.Config{}
	r.restart()
	b.wantRefused(b.begin(""), "no single sign-on")
}

func TestATerminalSignsInThroughTheBrowser(t *testing.T) {
	r := newRig(t)
	r.enrol("omar", "omar@example.org", true)
	r.signedOn("omar", "invite="+r.invite())
	var handedOver string
	token := must(sso.AwaitToken(t.Context(), r.url, func(address string) {
		b := r.browser()
		b.site = "cross-site"
		b.wantRefused(b.step(address, nil), "address bar")
		b.site = "none"
		back := b.step(b.atProvider(b.step(address, nil), "omar"), nil)
		b.step("http://"+back.Host+"/?token=AAAA", nil)
		handedOver = back.String()
		b.step(handedOver, nil)
	}))(t)
	if self := must(r.client(token).Accounts.GetSelf(t.Context(), &v1.GetSelfRequest{}))(t); self.Email != "omar@example.org" || strings.Contains(handedOver, token) {
		t.Errorf("the terminal is %v, by way of %s", self, handedOver)
	}
}
