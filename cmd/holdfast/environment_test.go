package main

import (
	"testing"
)

func TestEmptyVariablesAndLineEndsAreHarmless(t *testing.T) {
	s := newSite(t)
	s.connect("Ada", echo)
	for name, value := range map[string]string{"TIMEOUT": "", "LOG_LEVEL": "", "JSON": "\r", "WAIT": "true\r", "DATA": s.data + "\r\n"} {
		t.Setenv("HOLDFAST_"+name, value)
	}
	holdfast(t, "send", "--to", "Ada", "hello").prints("^hello$")
	holdfast(t, "gateways", "add", "laptop").prints(`^\S+\n$`)
	holdfast(t, "version", "--log-level", " WARN").succeeds()
	holdfast(t, "version", "--log-level", "warning").fails("give debug, info, warn or error")
}

func TestATypedFlagBeatsTheVariablesOfItsRivals(t *testing.T) {
	s := newEmptySite(t)
	other := newEmptySite(t)
	for name, value := range map[string]string{
		"SERVER": other.url, "TOKEN": "another", "SETUP_TOKEN": "setup-token", "EMAIL": "other@example.com", "PASSWORD": ownerPassword,
	} {
		t.Setenv("HOLDFAST_"+name, value)
	}
	holdfast(t, append([]string{"setup", "--data", s.data}, ownerFlags...)...).prints("signed you in to " + s.url)
	holdfast(t, "gateways", "add", "--data", s.data, "laptop").succeeds()
	holdfast(t, "gateways", "add", "--data", s.data, "--server", other.url, "--token", "typed", "laptop").fails("does not accept this token")
	owner, _ := savedLogin()
	holdfast(t, "login", "--server", s.url, "--token", owner.Token).prints("as Mina")
}

func TestConnectIgnoresTheVariablesOfAnotherKindOfAgent(t *testing.T) {
	newHome(t)
	for name, value := range map[string]string{
		"CONFIG": "other.toml", "AGENT": "Other", "EXEC": "cat", "OPENAI": "http://localhost", "MODEL": "m", "API_KEY": "key", "STATE": "state",
	} {
		t.Setenv("HOLDFAST_"+name, value)
	}
	// Getting as far as pairing shows that the agent's settings were accepted.
	holdfast(t, "connect", "--agent", "Ada", "--exec", "cat").fails("not paired")
	holdfast(t, "connect", "--agent", "Ada", "--openai", "http://localhost").fails("not paired")
	holdfast(t, "connect", "--config", "agents.toml").fails("read agents.toml")
	holdfast(t, "connect", "--config", "agents.toml", "--api-key", "typed").fails("agents are described in the file")
}
