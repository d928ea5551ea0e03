package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector/openai"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector/program"
)

type connectCommand struct {
	Server         string `placeholder:"URL" help:"The server: https, or http on this machine. Needed the first time."`
	SetupCode      string `placeholder:"CODE" help:"A code from 'holdfast gateways add'. Needed the first time."`
	CAFile         string `name:"ca-file" placeholder:"FILE" help:"The certificate of the server's private CA (PEM). Needed the first time, if it has one."`
	State          string `placeholder:"DIR" help:"Folder for the credential and the queues, one per connector. Keep it between starts."`
	Config         string `overrules:"agent,agent-id,exec,openai,model,system-prompt,parallel" placeholder:"FILE" help:"TOML file that describes several agents, instead of --agent."`
	ShowStderr     bool   `help:"Show what programs write to standard error, which may include message text."`
	NoMachineStats bool   `help:"Do not tell the server this machine's CPU, memory and disk load."`

	Agent connectAgent `embed:""`
}

// connectAgent is one agent, from the flags or from the config file.
type connectAgent struct {
	Name         string `toml:"name" name:"agent" overrules:"config" placeholder:"NAME" help:"The agent's name, as people see and mention it."`
	ID           string `toml:"id" name:"agent-id" placeholder:"ID" help:"Keeps the agent the same when its name changes. By default, the name in lower case."`
	Exec         string `toml:"exec" overrules:"openai,model,system-prompt" placeholder:"COMMAND" help:"Shell command to run for each message: the text on standard input, the answer on standard output."`
	OpenAI       string `toml:"openai" name:"openai" overrules:"exec" placeholder:"URL" help:"OpenAI-compatible API to answer with, such as http://127.0.0.1:11434/v1."`
	Model        string `toml:"model" placeholder:"MODEL" help:"The model to ask for, with --openai."`
	APIKey       string `toml:"-" name:"api-key" placeholder:"KEY" help:"The key for --openai. Prefer the variable: other users can see a command line."`
	APIKeyEnv    string `toml:"api_key_env" kong:"-"`
	SystemPrompt string `toml:"system_prompt" placeholder:"TEXT" help:"Instructions for the model, with --openai."`
	Parallel     int    `toml:"parallel" placeholder:"N" help:"Most conversations to answer at once; 32 by default."`
}

func (*connectCommand) Help() string {
	return `Pairs with the server the first time, then answers messages until it is stopped. It only dials out.

Examples:

  holdfast connect --server https://chat.example.org --setup-code CODE --state ./ada --agent Ada --exec ./answer.sh
  holdfast connect --state ./ada --agent Ada --openai http://127.0.0.1:11434/v1 --model llama3.2
  holdfast connect --config agents.toml`
}

func (c *connectCommand) Run(ctx context.Context, log zerolog.Logger, console *console) error {
	config, err := c.configure(console.err)
	if err != nil {
		return err
	}
	config.Version, config.Log = version(), log
	putOnPath()
	return connector.Run(ctx, config)
}

// putOnPath lets programs run "holdfast post" even if this binary was started by its path.
func putOnPath() {
	self, err := os.Executable()
	if _, missing := exec.LookPath("holdfast"); missing != nil && err == nil && os.Getenv("PATH") != "" {
		_ = os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self)) // Both are valid.
	}
}

func (c *connectCommand) configure(stderr io.Writer) (config connector.Config, err error) {
	file := connectFile{Agents: []connectAgent{c.Agent}}
	switch {
	case c.Config == "" && strings.TrimSpace(c.Agent.Name) == "":
		return config, errors.New("name the agent with --agent NAME, or describe several with --config FILE")
	case c.Config != "" && c.Agent != connectAgent{APIKey: os.Getenv("HOLDFAST_API_KEY")}: // api_key_env may name it.
		return config, errors.New("with --config, agents are described in the file; leave out --agent and the flags that go with it")
	case c.Config != "":
		if file, err = readConnectFile(c.Config); err != nil {
			return config, err
		}
	}
	config = connector.Config{
		Server: cmp.Or(c.Server, file.Server), SetupCode: c.SetupCode, StateDir: cmp.Or(c.State, file.State),
		CAFile: cmp.Or(c.CAFile, file.CAFile), NoMachineStats: c.NoMachineStats,
	}
	if config.StateDir == "" {
		return config, errors.New("give --state DIR, a folder in which the connector keeps its credential and queues")
	}
	for _, agent := range file.Agents {
		handler, err := c.handler(agent, config.StateDir, file.dir, stderr)
		if err != nil {
			return config, fmt.Errorf("agent %q: %w", agent.Name, err)
		}
		config.Agents = append(config.Agents, connector.Agent{ID: agent.ID, Name: agent.Name, Handler: handler, Parallel: agent.Parallel})
	}
	return config, nil
}

func (c *connectCommand) handler(agent connectAgent, stateDir, workDir string, stderr io.Writer) (connector.Handler, error) {
	runs, asks := strings.TrimSpace(agent.Exec) != "", agent.OpenAI != ""
	switch {
	case runs == asks:
		return nil, fmt.Errorf("give either %s with a command or %s with a URL", c.setting("exec"), c.setting("openai"))
	case asks && agent.Model == "":
		return nil, fmt.Errorf("%s needs %s", c.setting("openai"), c.setting("model"))
	case asks:
		return openai.New(openai.Config{
			URL: agent.OpenAI, Model: agent.Model, APIKey: agent.APIKey, SystemPrompt: agent.SystemPrompt,
			HistoryDir: filepath.Join(stateDir, "history"),
		})
	case agent.Model != "" || agent.SystemPrompt != "" || agent.APIKeyEnv != "":
		return nil, fmt.Errorf("a model, a system prompt and an API key go with %s, not %s", c.setting("openai"), c.setting("exec"))
	}
	handler := program.Handler{Command: agent.Exec, Dir: workDir}
	if c.ShowStderr {
		handler.Stderr = stderr
	}
	return handler, nil
}

// setting spells a setting as this user writes it.
func (c *connectCommand) setting(name string) string {
	if c.Config != "" {
		return name
	}
	return "--" + name
}
