package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
)

type ssoFlags struct {
	Issuer           string `placeholder:"URL" help:"The OpenID Connect provider's issuer. Register <public URL>/sso/callback with it."`
	ClientID         string `placeholder:"ID" help:"This server's client id at the provider."`
	ClientSecret     string `overrules:"sso-client-secret-file" placeholder:"SECRET" help:"Its secret. Other users of this machine can read flags, so prefer the variable or the file."`
	ClientSecretFile string `overrules:"sso-client-secret" placeholder:"FILE" help:"A file that holds the secret."`
	Name             string `placeholder:"NAME" help:"What the sign-in page calls the provider (default: its host)."`
	CAFile           string `name:"ca-file" placeholder:"FILE" help:"Root certificate (PEM) to reach the provider with, if the system does not trust it."`
	TrustEmail       bool   `help:"Take the provider's e-mail addresses as verified, if it does not say so itself."`
}

func (f ssoFlags) config() (sso.Config, error) {
	secret := f.ClientSecret
	if f.ClientSecretFile != "" {
		if secret != "" {
			return sso.Config{}, errors.New("give --sso-client-secret or --sso-client-secret-file, not both")
		}
		saved, err := os.ReadFile(f.ClientSecretFile)
		if err != nil {
			return sso.Config{}, fmt.Errorf("cannot use --sso-client-secret-file: %w", err)
		}
		if secret = strings.TrimPrefix(string(saved), byteOrderMark); strings.TrimSpace(secret) == "" {
			return sso.Config{}, fmt.Errorf("cannot use --sso-client-secret-file: %s is empty", f.ClientSecretFile)
		}
	}
	return sso.Config{
		Issuer: strings.TrimSpace(f.Issuer), ClientID: strings.TrimSpace(f.ClientID), ClientSecret: strings.TrimSpace(secret),
		Name: input.OneLine(f.Name), CAFile: f.CAFile, TrustEmail: f.TrustEmail,
	}, nil
}
