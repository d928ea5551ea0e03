package sso

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
)

const providerTimeout = 10 * time.Second

// provider is the OpenID provider. It is first asked when somebody signs in, so it may be down at start.
type provider struct {
	config      Config
	redirectURL string
	client      *http.Client

	discovering singleflight.Group
	found       atomic.Pointer[discovered]
}

type discovered struct {
	*oidc.Provider
	oauth *oauth2.Config
}

func newProvider(config Config, redirectURL string) (*provider, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute}
	if config.CAFile != "" {
		ca, err := safe.ReadCA(config.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use --sso-ca-file: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: safe.Roots(ca), MinVersion: tls.VersionTLS12}
	}
	client := safe.Client(privateOnly{transport})
	client.Timeout = providerTimeout
	return &provider{config: config, redirectURL: redirectURL, client: client}, nil
}

// privateOnly refuses an endpoint at which the secret could be read, or the keys replaced, on the way.
type privateOnly struct{ *http.Transport }

func (p privateOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if !safe.Private(r.URL) {
		return nil, errors.New("the provider names an endpoint without HTTPS")
	}
	return p.Transport.RoundTrip(r)
}

func (p *provider) discover(ctx context.Context) (*discovered, error) {
	if found := p.found.Load(); found != nil {
		return found, nil
	}
	_, err, _ := p.discovering.Do("", func() (any, error) {
		found, err := oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), p.client), p.config.Issuer)
		if err == nil {
			p.found.Store(&discovered{found, &oauth2.Config{
				ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: found.Endpoint(), RedirectURL: p.redirectURL,
				Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
			}})
		}
		return nil, err
	})
	return p.found.Load(), err
}

func (p *provider) signInURL(ctx context.Context, a attempt) (string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return found.oauth.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

type claims struct {
	Email string `json:"email"`
	// Some providers give it as a string.
	EmailVerified any    `json:"email_verified"`
	Name          string `json:"name"`
	Username      string `json:"preferred_username"`
}

// vouch trades the code that an attempt came back with for who signed in.
func (p *provider) vouch(ctx context.Context, a attempt, code string) (service.Vouched, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return service.Vouched{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	granted, err := found.oauth.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // Its own words may quote the request.
		return service.Vouched{}, fmt.Errorf("the token endpoint answered %d %q", refused.Response.StatusCode, refused.ErrorCode)
	} else if err != nil {
		return service.Vouched{}, err
	}
	raw, _ := granted.Extra("id_token").(string)
	id, err := found.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return service.Vouched{}, err
	}
	if id.Nonce != a.Nonce || id.Subject == "" {
		return service.Vouched{}, errors.New("the ID token is for another attempt, or names nobody")
	}
	said, err := found.claims(ctx, id, granted)
	return service.Vouched{
		Issuer: p.config.Issuer, Subject: id.Subject, Email: said.Email, Name: cmp.Or(said.Name, said.Username),
		EmailVerified: said.Email != "" && (said.EmailVerified == true || said.EmailVerified == "true" || p.config.TrustEmail),
	}, err
}

// claims reads the ID token or, since a provider may leave them out of it, the UserInfo endpoint.
func (d *discovered) claims(ctx context.Context, id *oidc.IDToken, granted *oauth2.Token) (said claims, err error) {
	if err := id.Claims(&said); err != nil || said.Email != "" || d.UserInfoEndpoint() == "" {
		return said, err
	}
	info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(granted))
	if err != nil {
		return claims{}, err
	}
	if info.Subject != id.Subject {
		return claims{}, errors.New("the UserInfo endpoint describes someone else than the ID token")
	}
	said.EmailVerified = nil // It must come with the address that it is about.
	err = info.Claims(&said)
	return said, err
}
