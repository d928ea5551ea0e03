package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/mod/semver"

	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
)

// What a server uses unless it is told otherwise.
const (
	DefaultDataDir = "holdfast-data"
	DefaultListen  = "127.0.0.1:7420"
)

// Config is a server's settings. A zero value means the default.
type Config struct {
	DataDir string
	Listen  string
	// PublicURL is the address in links and commands. The default is the one listened on.
	PublicURL string
	// SetupToken lets its holder create the first Owner. The default is a random one.
	SetupToken string
	// The server speaks HTTPS with one of these: two files, a CA of its own, or an ACME service.
	TLSCert, TLSKey string
	PrivateCA       bool
	ACME            bool
	ACMEService     certs.ACMEService
	// BehindProxy declares that a reverse proxy ends TLS and names each caller in X-Forwarded-For.
	BehindProxy bool
	// MetricsToken opens /metrics on the main port to its holder.
	MetricsToken string
	SSO          sso.Config
	Settings     service.Settings
	Log          zerolog.Logger

	operatorOnly bool
}

func (c Config) withDefaults() Config {
	c.DataDir = cmp.Or(c.DataDir, DefaultDataDir)
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	c.PublicURL = cmp.Or(c.PublicURL, "http://"+c.Listen)
	if public, err := safe.ParseURL(c.PublicURL); err == nil {
		c.PublicURL = public.String()
	}
	c.SetupToken = cmp.Or(strings.TrimSpace(c.SetupToken), strings.ToLower(rand.Text()))
	c.Settings = cmp.Or(c.Settings, service.DefaultSettings())
	return c
}

func (c Config) check() error {
	settings := c.withDefaults().Settings
	if err := c.withDefaults().checkHealth(); err != nil {
		return err
	}
	switch {
	case settings.Lane.AckTimeout < time.Millisecond || settings.Lane.ReplyTimeout < time.Millisecond || settings.Lane.OffersMax < 1:
		return errors.New("--ack-timeout, --reply-timeout and --offers must be above zero")
	case settings.FileBytesMax < 1:
		return errors.New("--file-mb-max must be above zero")
	case settings.SchedulesMax < 0:
		return errors.New("--schedules-max must not be negative")
	case settings.CloseGrace < 0:
		return errors.New("--close-grace must not be negative")
	case !semver.IsValid("v" + settings.PluginFloor):
		return fmt.Errorf("--plugin-floor is %q; give a version such as 1.20.0", settings.PluginFloor)
	}
	return c.SSO.Check()
}
