// Package sso signs people in through an OpenID Connect provider. All that an attempt must remember is
// in a sealed cookie, so one that is never finished costs the server nothing.
package sso

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/gorilla/securecookie"
	"github.com/rs/zerolog"
	"golang.org/x/oauth2"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/session"
)

const (
	startPath    = "/sso/start"
	callbackPath = "/sso/callback"

	attemptCookie = "sso"
	// unlinkedCookie holds an identity that no account has, until a password shows whose it is.
	unlinkedCookie = "sso-unlinked"
	cookieLifetime = 15 * time.Minute
	// These keep an attempt within the 4 KB of a cookie.
	nextBytesMax   = 1024
	inviteBytesMax = 256
)

// attempt is one browser's way to the provider and back.
type attempt struct {
	State, Nonce, Verifier string
	Next, Invite           string
	Terminal               *terminal
}

// SignOn serves single sign-on. Without a provider, it says so.
type SignOn struct {
	name     string
	provider *provider
	site     session.Site
	seal     *securecookie.SecureCookie
	service  *service.Service
	log      zerolog.Logger
}

// New does not contact the provider.
func New(config Config, site session.Site, s *service.Service, log zerolog.Logger) (*SignOn, error) {
	seal := securecookie.New(securecookie.GenerateRandomKey(32), securecookie.GenerateRandomKey(32)).MaxAge(int(cookieLifetime.Seconds()))
	o := &SignOn{name: config.DisplayName(), site: site, seal: seal, service: s, log: log}
	var err error
	if config.Issuer != "" {
		o.provider, err = newProvider(config, site.URL().String()+callbackPath)
	}
	return o, err
}

// Mount adds the two ends of an attempt to mux.
func (o *SignOn) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET "+startPath, o.start)
	mux.HandleFunc("GET "+callbackPath, o.callback)
}

// Unlinked gives the identity that this browser has just proved and no account has, if there is one.
func (o *SignOn) Unlinked(request http.Header) (v service.Vouched) {
	if r := (&http.Request{Header: request}); !o.recall(r, unlinkedCookie, &v) {
		return service.Vouched{}
	}
	return v
}

func (o *SignOn) remember(w http.ResponseWriter, cookie string, value any) error {
	sealed, err := o.seal.Encode(cookie, value)
	if err == nil {
		o.site.SetCookie(w.Header(), cookie, sealed, cookieLifetime)
	}
	return err
}

func (o *SignOn) recall(r *http.Request, cookie string, into any) bool {
	return o.seal.Decode(cookie, o.site.Cookie(r, cookie), into) == nil
}

func (o *SignOn) start(w http.ResponseWriter, r *http.Request) {
	query, public := r.URL.Query(), o.site.URL()
	a := attempt{
		State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(),
		Next: localPath(query.Get("next")), Invite: strings.TrimSpace(query.Get("invite")), Terminal: terminalOf(query),
	}
	// The provider may not ask the person anything, so another site's link must not do more than sign them in.
	foreign := strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site")
	referrer, _ := url.Parse(r.Referer())
	switch {
	case o.provider == nil:
		fail(w, r, a, "This server has no single sign-on.")
	case len(a.Invite) > inviteBytesMax:
		fail(w, r, a, "That is not an invitation.")
	case a.Invite != "" && (foreign || referrer == nil || !strings.HasSuffix(referrer.Path, "/join")): // A link in a message is same-origin too.
		redirect(w, r, public.String()+"/join?"+url.Values{"code": {a.Invite}}.Encode())
	case foreign && a.Terminal != nil:
		fail(w, r, a, "To sign a terminal in, paste the address that it printed into the address bar.")
	case public.Scheme == "http" && !strings.EqualFold((&url.URL{Host: r.Host}).Hostname(), public.Hostname()):
		redirect(w, r, public.String()+startPath+"?"+query.Encode()) // A cookie for localhost would not come back to 127.0.0.1.
	default:
		address, err := o.provider.signInURL(r.Context(), a)
		if err == nil {
			err = o.remember(w, attemptCookie, a)
		}
		if err != nil {
			o.providerFailed(w, r, a, err)
			return
		}
		redirect(w, r, address)
	}
}

func (o *SignOn) callback(w http.ResponseWriter, r *http.Request) {
	var a attempt
	query := r.URL.Query()
	if !o.recall(r, attemptCookie, &a) || query.Get("state") != a.State {
		fail(w, r, attempt{}, "This sign-in took too long, or began in another browser or tab. Try again.")
		return
	}
	o.site.ClearCookie(w.Header(), attemptCookie)
	o.site.ClearCookie(w.Header(), unlinkedCookie)
	if refusal := query.Get("error"); refusal == "access_denied" {
		fail(w, r, a, o.name+" did not let you in.")
		return
	} else if refusal != "" {
		o.providerFailed(w, r, a, fmt.Errorf("the provider answered %.64q", refusal))
		return
	}
	v, err := o.provider.vouch(r.Context(), a, query.Get("code"))
	if err != nil {
		o.providerFailed(w, r, a, err)
		return
	}
	switch token, err := o.service.SignInVouched(r.Context(), httpx.Peer(r.RemoteAddr), v, a.Invite); {
	case err != nil:
		fail(w, r, a, o.explain(w, v, err))
	case a.Terminal != nil:
		redirect(w, r, a.Terminal.address(token))
	default:
		o.site.Begin(w, token)
		redirect(w, r, cmp.Or(a.Next, "/"))
	}
}

// explain words a refusal. Someone who is not invited does not learn whether their address has an account.
func (o *SignOn) explain(w http.ResponseWriter, v service.Vouched, err error) string {
	_, _, told := httpx.Tell(err, o.log)
	words := strings.ToUpper(told.Error()[:1]) + told.Error()[1:] + "."
	switch {
	case !errors.Is(err, service.ErrNotInvited) && !errors.Is(err, service.ErrAddressInUse):
		return words
	case !v.EmailVerified:
		return fmt.Sprintf("%s An existing account cannot be connected, since %s has not verified your e-mail address.", words, o.name)
	case o.remember(w, unlinkedCookie, v) != nil:
		return words
	case errors.Is(err, service.ErrAddressInUse):
		return fmt.Sprintf("%s Sign in here with the password of %s to connect it to %s, and then open the invitation again.", words, v.Email, o.name)
	}
	return fmt.Sprintf("%s If %s has an account, sign in here with its password to connect it to %s.", words, v.Email, o.name)
}

func (o *SignOn) providerFailed(w http.ResponseWriter, r *http.Request, a attempt, err error) {
	o.log.Warn().Err(err).Msg("single sign-on failed")
	fail(w, r, a, "Signing in with "+o.name+" did not work. Try again, or ask whoever runs this server to look at its log.")
}

func fail(w http.ResponseWriter, r *http.Request, a attempt, words string) {
	query := url.Values{"error": {words}}
	if a.Next != "" {
		query.Set("next", a.Next)
	}
	redirect(w, r, "/signin?"+query.Encode())
}

func redirect(w http.ResponseWriter, r *http.Request, address string) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.Redirect(w, r, address, http.StatusSeeOther) //nolint:gosec // The one address that a caller chooses has been through localPath.
}

// localPath gives next if it can only lead to this site. Browsers read \ as /, and drop tabs and line ends.
func localPath(next string) string {
	if len(next) > nextBytesMax || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") ||
		strings.ContainsFunc(next, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return ""
	}
	return next
}
