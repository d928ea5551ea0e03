package main

import (
	"context"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/lane"
	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
)

// gcPercent trades memory for time: a busy server holds little and makes much garbage.
const gcPercent = 400

const trustNote = `This server's certificate comes from its own CA. Copy this file, which is no secret, to each machine that connects:

  %s

  holdfast commands  add --ca-file ca.pem, once; connect, login and setup remember it
  OpenClaw           set NODE_EXTRA_CA_CERTS to its path, for the openclaw command and the Gateway
  browsers           import it as a trusted authority, as docs/server.md shows
`

type serveCommand struct {
	Data       string `default:"${data}" placeholder:"DIR" help:"Folder that holds everything (default: ${default})."`
	Listen     string `default:"${listen}" placeholder:"HOST:PORT" help:"Address to serve on (default: ${default})."`
	PublicURL  string `placeholder:"URL" help:"Address that others reach the server at, for links and commands."`
	SetupToken string `placeholder:"TOKEN" help:"Token that creates the first Owner, for unattended installs (default: a random one)."`
	FileMBMax  int32  `name:"file-mb-max" default:"${fileMBMax}" help:"Largest file that a person may upload, in MB."`

	SchedulesMax int32 `default:"${schedulesMax}" help:"Active or paused schedules that one organization may have."`

	ACME          bool   `group:"HTTPS" name:"acme" help:"Get certificates for the public URL's domain automatically, and accept the ACME service's terms."`
	ACMEDirectory string `group:"HTTPS" name:"acme-directory" placeholder:"URL" help:"The ACME service's directory (default: Let's Encrypt)."`
	ACMECAFile    string `group:"HTTPS" name:"acme-ca-file" placeholder:"FILE" help:"Root certificate (PEM) to reach your own ACME service with."`
	ACMEEmail     string `group:"HTTPS" name:"acme-email" placeholder:"ADDRESS" help:"Contact address to give the ACME service."`
	PrivateCA     bool   `group:"HTTPS" name:"private-ca" help:"Issue certificates from a CA in the data folder, for a local network."`
	TLSCert       string `group:"HTTPS" type:"existingfile" placeholder:"FILE" help:"Certificate chain (PEM) to serve HTTPS with. Changes need no restart."`
	TLSKey        string `group:"HTTPS" type:"existingfile" placeholder:"FILE" help:"Private key (PEM) of that certificate."`
	BehindProxy   bool   `group:"HTTPS" help:"A reverse proxy ends TLS and sets X-Forwarded-For."`

	SSO ssoFlags `embed:"" prefix:"sso-" group:"Single sign-on"`

	AckTimeout   time.Duration `group:"Delivery" default:"${ackTimeout}" help:"Wait for an acknowledgment after each offer."`
	Offers       int32         `group:"Delivery" default:"${offers}" help:"Offers before a delivery fails."`
	ReplyTimeout time.Duration `group:"Delivery" default:"${replyTimeout}" help:"How long a turn may go without progress."`
	CloseGrace   time.Duration `group:"Delivery" default:"${closeGrace}" help:"How long a Gateway counts as connected after losing its socket."`
	PluginFloor  string        `group:"Delivery" default:"${pluginFloor}" help:"Oldest published OpenClaw plugin that may pair."`

	Health healthFlags `embed:"" group:"Health"`
}

// serveDefaults gives the flags above their defaults, from where those are defined.
func serveDefaults() kong.Vars {
	settings := service.DefaultSettings()
	return kong.Vars{
		"data":         server.DefaultDataDir,
		"listen":       server.DefaultListen,
		"ackTimeout":   settings.Lane.AckTimeout.String(),
		"offers":       strconv.Itoa(int(settings.Lane.OffersMax)),
		"replyTimeout": settings.Lane.ReplyTimeout.String(),
		"closeGrace":   settings.CloseGrace.String(),
		"fileMBMax":    strconv.FormatInt(settings.FileBytesMax>>20, 10),
		"schedulesMax": strconv.Itoa(settings.SchedulesMax),
		"pluginFloor":  settings.PluginFloor,
	}
}

func (c *serveCommand) Run(ctx context.Context, log zerolog.Logger, console *console) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	signOn, err := c.SSO.config()
	if err != nil {
		return err
	}
	running, err := server.Start(ctx, server.Config{
		DataDir: c.Data, Listen: c.Listen, PublicURL: c.PublicURL, SetupToken: c.SetupToken,
		TLSCert: c.TLSCert, TLSKey: c.TLSKey, BehindProxy: c.BehindProxy, Log: log, MetricsToken: strings.TrimSpace(c.Health.MetricsToken),
		PrivateCA: c.PrivateCA, ACME: c.ACME, SSO: signOn,
		ACMEService: certs.ACMEService{Directory: c.ACMEDirectory, CAFile: c.ACMECAFile, Email: c.ACMEEmail},
		Settings: service.Settings{
			Lane:       lane.Timings{AckTimeout: c.AckTimeout, OffersMax: c.Offers, ReplyTimeout: c.ReplyTimeout},
			CloseGrace: c.CloseGrace, PluginFloor: c.PluginFloor, FileBytesMax: int64(c.FileMBMax) << 20, SchedulesMax: int(c.SchedulesMax), Health: c.Health.settings(),
		},
	})
	if err != nil {
		return err
	}
	log.Info().Str("url", running.URL()).Str("data", c.Data).Str("version", version()).Msg("Holdfast is serving")
	if caFile := server.CAFile(c.Data); caFile != "" {
		_ = console.print(trustNote, shellWord(caFile)) // Serving matters more.
	}
	// The link is a secret, so it goes to standard output and not into the log.
	if link, err := running.SetupLink(ctx); err != nil {
		log.Warn().Err(err).Msg("cannot tell whether there is an Owner")
	} else if link != "" {
		_ = console.print("Create the first Owner with `holdfast setup --data %q`, or at this one-time link:\n\n  %s\n", c.Data, link) // Serving matters more.
	}
	return running.Wait(ctx)
}
