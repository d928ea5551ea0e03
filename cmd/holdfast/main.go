// Holdfast is self-hosted team chat for people and their AI agents. This one program is its server,
// its connector and its command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

const description = `Team chat for people and their AI agents, in which no message to an agent is lost.

Try it with "holdfast demo". For a server of your own: serve, setup, gateways add, connect, send.`

type commands struct {
	LogLevel logLevel `default:"info" placeholder:"LEVEL" help:"Least severe level to log: debug, info, warn or error."`

	Serve    serveCommand    `cmd:"" help:"Run the whole service on one port."`
	Demo     demoCommand     `cmd:"" help:"Run a server with a sample team and scripted agents."`
	Setup    setupCommand    `cmd:"" help:"Create the first Owner and their organization."`
	Gateways gatewaysCommand `cmd:"" help:"Add, list, rename and revoke Gateways, the machines that run agents."`
	Connect  connectCommand  `cmd:"" help:"Make a program or an OpenAI-compatible endpoint an agent."`
	Login    loginCommand    `cmd:"" help:"Sign in, and save the login for later commands."`
	Logout   logoutCommand   `cmd:"" help:"End the saved login."`
	Password passwordCommand `cmd:"" help:"Change your password, and end all your other tokens."`
	Tokens   tokensCommand   `cmd:"" help:"Create, list and revoke your API tokens."`
	Invite   inviteCommand   `cmd:"" help:"Print a link that lets one person join."`
	Join     joinCommand     `cmd:"" help:"Accept an invitation, and save the login."`
	Members  membersCommand  `cmd:"" help:"List and remove members, and change their roles."`
	Channels channelsCommand `cmd:"" help:"List and create channels, and change who is in a private one."`
	Agents   agentsCommand   `cmd:"" help:"List the agents that you can talk to, and share your own."`
	History  historyCommand  `cmd:"" help:"Print a conversation's newest messages."`
	Send     sendCommand     `cmd:"" help:"Send a message to an agent, a person or a channel."`
	Trace    traceCommand    `cmd:"" help:"Tell a message's whole story."`
	Retry    retryCommand    `cmd:"" help:"Deliver a failed or unanswered message again."`
	Stop     stopCommand     `cmd:"" help:"Stop a message's running turn, or withdraw it from the queue."`
	Version  versionCommand  `cmd:"" help:"Print this program's version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run carries out one command line and gives its exit status. A command's Run method may ask for the
// context, a zerolog.Logger and the *console.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	console := newConsole(stdin, stdout, stderr)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	// The parser would replace the bytes that it cannot read, and so change a message or a path.
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		console.note("holdfast: argument %d is not UTF-8 text", i+1)
		return exitUsage
	}
	tidyEnvironment()
	var cli commands
	helped := false
	command, err := kong.Must(&cli,
		kong.Name("holdfast"),
		kong.Description(description),
		kong.DefaultEnvars(variablePrefix),
		serveDefaults(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	).Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		help := "holdfast"
		if usage, ok := errors.AsType[*kong.ParseError](err); ok && usage.Context.Selected() != nil {
			help = usage.Context.Selected().FullPath()
		}
		console.note("holdfast: %v\nSee `%s --help`.", err, help)
		return exitUsage
	}
	overruleVariables(command)
	if err := command.Run(newLogger(stderr, zerolog.Level(cli.LogLevel)), console); err != nil {
		console.note("holdfast: %s", explain(err))
		return exitFailed
	}
	return 0
}

// logLevel has its own error, since zerolog's claims to go on with a default.
type logLevel zerolog.Level

func (l *logLevel) UnmarshalText(text []byte) error {
	level, err := zerolog.ParseLevel(strings.TrimSpace(string(text)))
	if err != nil || level == zerolog.NoLevel {
		return fmt.Errorf("%q is no level; give debug, info, warn or error", text)
	}
	*l = logLevel(level)
	return nil
}

func newLogger(w io.Writer, level zerolog.Level) zerolog.Logger {
	if asTerminal(w) != nil {
		w = zerolog.ConsoleWriter{Out: w, TimeFormat: time.TimeOnly}
	}
	return zerolog.New(w).Level(level).With().Timestamp().Logger()
}

type versionCommand struct{}

func (versionCommand) Run(console *console) error {
	return console.print("holdfast %s", version())
}

// version is the module version that the Go tool stamped into this build.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
