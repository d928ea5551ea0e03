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

Try it with "holdfast demo".

For a server of your own: serve, setup, gateways add, connect, send.`

type commands struct {
	LogLevel logLevel `default:"info" placeholder:"LEVEL" help:"Least severe level to log: debug, info, warn or error."`

	Send          sendCommand          `cmd:"" group:"Talk:" help:"Send a message or files to an agent, a person or a channel."`
	Conversations conversationsCommand `cmd:"" group:"Talk:" help:"List your conversations, with what is unread."`
	History       historyCommand       `cmd:"" group:"Talk:" help:"Print a conversation's newest messages, or a thread."`
	Search        searchCommand        `cmd:"" group:"Talk:" help:"Search all that you can read."`
	MarkRead      markReadCommand      `cmd:"" group:"Talk:" help:"Mark a conversation as read."`
	Notify        notifyCommand        `cmd:"" group:"Talk:" help:"Choose which messages notify you."`

	Edit     editCommand     `cmd:"" group:"Act on a message:" help:"Change your message's text. It wakes nobody."`
	Remove   removeCommand   `cmd:"" group:"Act on a message:" help:"Erase it and its files for good."`
	React    reactCommand    `cmd:"" group:"Act on a message:" help:"Give it a reaction, or take one back."`
	Download downloadCommand `cmd:"" group:"Act on a message:" help:"Save its files."`
	Trace    traceCommand    `cmd:"" group:"Act on a message:" help:"Tell its whole story."`
	Retry    retryCommand    `cmd:"" group:"Act on a message:" help:"Deliver it again, if it failed, expired or is unanswered."`
	Stop     stopCommand     `cmd:"" group:"Act on a message:" help:"Stop its running turn, or withdraw it from the queue."`

	Agents   agentsCommand   `cmd:"" group:"Agents:" help:"List the agents that you can talk to, and share your own."`
	Sessions sessionsCommand `cmd:"" group:"Agents:" help:"List and manage your titled conversations with agents."`
	Gateways gatewaysCommand `cmd:"" group:"Agents:" help:"List and manage the machines that run agents."`
	Connect  connectCommand  `cmd:"" group:"Agents:" help:"Make a program or an OpenAI-compatible endpoint an agent."`

	agentCommands `group:"Agents:"`

	healthCommands `group:"Health:"`

	Schedules schedulesCommand `cmd:"" group:"Automate:" help:"List and manage messages that are posted later, or again and again."`
	Templates templatesCommand `cmd:"" group:"Automate:" help:"List and manage texts for schedules."`
	Tasks     tasksCommand     `cmd:"" group:"Automate:" help:"List and manage tasks, and agents' scheduled runs."`

	Channels     channelsCommand     `cmd:"" group:"Team:" help:"List and manage channels."`
	Projects     projectsCommand     `cmd:"" group:"Team:" help:"List and manage projects."`
	Members      membersCommand      `cmd:"" group:"Team:" help:"List and remove members, and change their roles."`
	Invite       inviteCommand       `cmd:"" group:"Team:" help:"Print a link that lets one person join."`
	Invitations  invitationsCommand  `cmd:"" group:"Team:" help:"List and revoke invitations."`
	Organization organizationCommand `cmd:"" group:"Team:" help:"Show and change its settings, such as retention."`

	Login    loginCommand    `cmd:"" group:"Account:" help:"Sign in, and save the login for later commands."`
	Join     joinCommand     `cmd:"" group:"Account:" help:"Accept an invitation, and save the login."`
	Logout   logoutCommand   `cmd:"" group:"Account:" help:"End the saved login."`
	Password passwordCommand `cmd:"" group:"Account:" help:"Change your password, and end all your other tokens."`
	Tokens   tokensCommand   `cmd:"" group:"Account:" help:"Create, list and revoke your API tokens."`

	Serve   serveCommand   `cmd:"" group:"Server:" help:"Run the whole service on one port."`
	Setup   setupCommand   `cmd:"" group:"Server:" help:"Create the first Owner and their organization."`
	Demo    demoCommand    `cmd:"" group:"Server:" help:"Run a server with a sample team and scripted agents."`
	Version versionCommand `cmd:"" group:"Server:" help:"Print this program's version."`

	accountCommands `group:"Account:"` // Last, since one of them joins the server's group.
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
		healthDefaults(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Help(printHelp),
		kong.Vars{"conversation": "An agent, a person, #CHANNEL, PROJECT/#CHANNEL, AGENT/SESSION or an id."},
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

// printHelp keeps the groups to the top level, where a command's own help would inherit its group's title.
func printHelp(options kong.HelpOptions, command *kong.Context) error {
	for node := command.Selected(); node != nil; node = node.Parent {
		node.Group = nil
	}
	return kong.DefaultHelpPrinter(options, command)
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
