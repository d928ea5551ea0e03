package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector/program"
)

// configureConnect reads a command line and, unless it is empty, a config file.
func configureConnect(t *testing.T, line, file string) (connector.Config, error) {
	args := strings.Fields(line)
	if file != "" {
		path := filepath.Join(t.TempDir(), "agents.toml")
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, "--config", path)
	}
	var command connectCommand
	if _, err := kong.Must(&command).Parse(args); err != nil {
		t.Fatal(err)
	}
	return command.configure(io.Discard)
}

func TestConnectNamesWhatIsWrong(t *testing.T) {
	const agent = "state = 's'\n[[agent]]\nname = 'Ada'\n"
	for _, tc := range []struct{ line, file, then string }{
		{"--state s --exec cat", "", "--agent NAME"},
		{"--agent Ada --exec cat", "", "--state DIR"},
		{"--state s --agent Ada", "", "either --exec"},
		{"--state s --agent Ada --exec cat --openai http://localhost", "", "either --exec"},
		{"--state s --agent Ada --openai http://localhost", "", "--openai needs --model"},
		{"--state s --agent Ada --exec cat --model m", "", "go with --openai"},
		{"--agent Bob", agent + "exec = 'cat'", "leave out --agent"},
		{"", agent + "exce = 'cat'", "unknown key agent.exce"},
		{"", agent + "api_key = 'k'", "unknown key agent.api_key"},
		{"", agent + "exec = cat", "line 4"},
		{"", agent, `agent "Ada": give either exec`},
		{"", "state = 's'", "describes no agent"},
		{"", agent + "api_key_env = 'NO_SUCH_VARIABLE'", "is not set"},
	} {
		if _, err := configureConnect(t, tc.line, tc.file); err == nil || !strings.Contains(err.Error(), tc.then) {
			t.Errorf("%q with %q: got %v, want %q", tc.line, tc.file, err, tc.then)
		}
	}
}

func TestConnectReadsSeveralAgents(t *testing.T) {
	t.Setenv("MODEL_KEY", "secret")
	const model = "openai = 'http://localhost'\nmodel = 'm'\napi_key_env = 'MODEL_KEY'\n"
	config, err := configureConnect(t, "--server https://flag.example", "\uFEFFserver = 'https://file.example'\r\nstate = 'state'\r\n"+
		"[[agent]]\nname = 'Ada'\nid = 'main'\nexec = './ada.sh'\nparallel = 2\n"+
		"[[agent]]\nname = 'Bob'\n"+model+"[[agent]]\nname = 'Cy'\n"+model)
	if err != nil {
		t.Fatal(err)
	}
	ada := connector.Agent{ID: "main", Name: "Ada", Parallel: 2, Handler: program.Handler{Command: "./ada.sh", Dir: filepath.Dir(config.StateDir)}}
	if config.Server != "https://flag.example" || !filepath.IsAbs(config.StateDir) || len(config.Agents) != 3 || config.Agents[0] != ada {
		t.Errorf("got %+v", config)
	}
	if os.Getenv("MODEL_KEY") != "" {
		t.Error("programs would inherit another agent's key")
	}
}

// The console's stream is the one that keeps escape sequences from a terminal.
func TestShownStandardErrorGoesThroughTheConsole(t *testing.T) {
	s := newSite(t)
	gateway := holdfast(t, "connect", "--server", s.url, "--setup-code", holdfast(t, "gateways", "add", "laptop").line(),
		"--state", "state", "--agent", "Ada", "--exec", "cat >&2", "--show-stderr")
	awaitAgents(t, 1)
	holdfast(t, "send", "--to", "Ada", "a quoted message").succeeds()
	gateway.err.await(t, "a quoted message")
}
