package sso

import (
	"errors"
	"fmt"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// Config names a provider. The zero value means no single sign-on.
type Config struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Name is what people know the provider as.
	Name string
	// CAFile holds an authority to trust for the provider, beside the system's.
	CAFile string
	// TrustEmail takes every address from the provider as verified.
	TrustEmail bool
}

// Check refuses settings that cannot work, without asking the provider.
func (c Config) Check() error {
	if c == (Config{}) {
		return nil
	}
	if c.Issuer == "" || c.ClientID == "" {
		return errors.New("single sign-on needs both --sso-issuer and --sso-client-id")
	}
	if issuer, err := safe.ParseURL(c.Issuer); err != nil {
		return fmt.Errorf("cannot use --sso-issuer: %w", err)
	} else if !safe.Private(issuer) {
		return errors.New("cannot use --sso-issuer: plain HTTP would let others sign in as anyone; start it with https://")
	}
	return nil
}

// DisplayName gives the provider's name or else its host, and nothing if there is no provider.
func (c Config) DisplayName() string {
	if issuer, err := safe.ParseURL(c.Issuer); err == nil && c.Name == "" {
		return issuer.Hostname()
	}
	return c.Name
}
