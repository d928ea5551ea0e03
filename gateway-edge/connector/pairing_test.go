package connector

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestPairsOnce(t *testing.T) {
	connected(t, func(r *rig) {
		files, err := os.ReadDir(r.config.StateDir)
		r.must(err)
		for _, file := range files {
			info, err := file.Info()
			r.must(err)
			if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s has mode %s", file.Name(), info.Mode())
			}
		}
		for _, again := range [][2]string{{r.config.Server, "CODE-1"}, {" HTTP://127.0.0.1:7420/ ", " code-1\n"}, {"127.0.0.1:7420", ""}, {"", ""}} {
			r.must(r.stop())
			r.config.Server, r.config.SetupCode = again[0], again[1]
			r.start()
			r.expect("close 1001", "announce")
		}
		wantEqual(r.t, "pairings", r.pairings, []wire.BootstrapRequest{
			{Code: "CODE-1", PluginVersion: "v1.2.3", HostAPIVersion: wire.Host, ConnectorKind: wire.ConnectorKindGo},
		})
	})
}

func TestANewCodeKeepsTheQueueOfTheSameConnectorOnly(t *testing.T) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.hidesWorking = true })
		r.begin("e1", "dm_1")
		repair := func(code, connectorID string) {
			r.crash()
			r.config.SetupCode = code
			r.script(func(s *serverScript) { s.connectorID = connectorID })
			r.start()
		}
		repair("CODE-2", "con_2")
		r.expect("announce")
		r.expectAfter(time.Minute)
		repair("CODE-3", "con_1")
		r.offer("e1", "dm_1")
		wantEqual(r.t, "attempt", r.turns["e1"].Attempt, 2)
		repair("CODE-1", "con_1")
		wantEqual(r.t, "pairings", len(r.pairings), 3)
	})
}

func TestPairingRefusals(t *testing.T) {
	for status, words := range map[int]string{
		404: "unknown, already used", 410: "expired", 426: "too old", 429: "in a minute",
		307: "redirects", 503: "not available", 400: "HTTP 400", 200: "no credential",
	} {
		scenario(t, func(r *rig) {
			r.server.pairingStatus = status
			r.start()
			err := r.stop()
			wantError(r.t, err, words)
			wantEqual(r.t, "is ErrPairing", errors.Is(err, ErrPairing), true)
			wantEqual(r.t, "requests", len(r.pairings), 1)
		})
	}
}

func TestPairingGivesUpOnAServerThatHangs(t *testing.T) {
	scenario(t, func(r *rig) {
		r.server.hangs = true
		began := time.Now()
		r.start()
		<-r.ended
		wantError(r.t, r.stop(), "cannot reach the server")
		wantEqual(r.t, "wait", time.Since(began), 30*time.Second)
	})
}

func TestRefusesToStart(t *testing.T) {
	for words, change := range map[string]func(*Config){
		"give a setup code":     func(c *Config) { c.SetupCode = " " },
		"give the server's URL": func(c *Config) { c.Server = "" },
		"use https":             func(c *Config) { c.Server = "http://chat.example" },
		"must start with":       func(c *Config) { c.Server = "ws://127.0.0.1:7420" },
		"password":              func(c *Config) { c.Server = "https://me:secret@chat.example" },
		"a ? or a #":            func(c *Config) { c.Server = "https://chat.example/?x" },
		"no state folder":       func(c *Config) { c.StateDir = "" },
		"no agent":              func(c *Config) { c.Agents = nil },
		"no handler":            func(c *Config) { c.Agents[0].Handler = nil },
		"one line":              func(c *Config) { c.Agents[0].Name = "A\nB" },
		"1 to 256":              func(c *Config) { c.Agents[0].Name = strings.Repeat("é", 257) },
		"negative":              func(c *Config) { c.Agents[0].Parallel = -1 },
		"two agents":            func(c *Config) { c.Agents = append(c.Agents, Agent{Name: " ADA "}) },
	} {
		scenario(t, func(r *rig) {
			change(&r.config)
			r.start()
			wantError(r.t, r.stop(), words)
			wantEqual(r.t, "dials", r.dials, 0)
		})
	}
}

func TestTheLongestNameAndID(t *testing.T) {
	agent := Agent{Name: strings.Repeat("é", 256), ID: strings.Repeat("é", 128), Handler: HandlerFunc(nil)}
	_, err := hostAgents([]Agent{agent})
	wantEqual(t, "error", err, nil)
	agent.ID += "é"
	_, err = hostAgents([]Agent{agent})
	wantError(t, err, "at most 128")
}

func TestTheCredentialGoesToNoOtherServer(t *testing.T) {
	connected(t, func(r *rig) {
		r.must(r.stop())
		r.config.Server, r.dials = "http://127.0.0.1:7421", 0
		r.start()
		wantError(r.t, r.stop(), "but with http://127.0.0.1:7420")
		wantEqual(r.t, "dials", r.dials, 0)
	})
}

func TestASecondConnectorOnOneFolderIsRefused(t *testing.T) {
	connected(t, func(r *rig) {
		wantEqual(r.t, "is ErrStateInUse", errors.Is(Run(r.t.Context(), r.config), ErrStateInUse), true)
		r.begin("e1", "dm_1")
	})
}

func TestDamagedStateIsNamed(t *testing.T) {
	for _, name := range []string{credentialFile, queuePath("", "con_1")} {
		connected(t, func(r *rig) {
			r.must(r.stop())
			r.must(os.WriteFile(filepath.Join(r.config.StateDir, name), []byte(strings.Repeat("rubbish", 100)), 0o600))
			r.start()
			wantError(r.t, r.stop(), name)
		})
	}
}
