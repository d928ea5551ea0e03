// Holdfast is self-hosted team chat for people and their AI agents. This one program is its server,
// its connector and its command line.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"
	"golang.org/x/term"
)

type commands struct {
	LogLevel zerolog.Level `default:"info" placeholder:"LEVEL" help:"Least severe level to log: debug, info, warn or error."`

	Version versionCommand `cmd:"" help:"Print this program's version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	var cli commands
	parser := kong.Must(&cli,
		kong.Name("holdfast"),
		kong.DefaultEnvars("HOLDFAST"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(command.Run(newLogger(cli.LogLevel)))
}

func newLogger(level zerolog.Level) zerolog.Logger {
	log := zerolog.New(os.Stderr)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		log = log.Output(zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly})
	}
	return log.Level(level).With().Timestamp().Logger()
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("holdfast", version())
	return err
}

// version is the module version that the Go tool stamped into this build.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
