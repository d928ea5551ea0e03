package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

// testPatience only turns a hang into a failure.
const testPatience = time.Minute

// transcript is an output stream that a test can wait on.
type transcript struct {
	mu      sync.Mutex
	text    strings.Builder
	written chan struct{}
}

func (s *transcript) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.written <- struct{}{}:
	default:
	}
	return s.text.Write(text)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// await gives the pattern's last group, once the pattern has appeared.
func (s *transcript) await(t *testing.T, pattern string) string {
	t.Helper()
	for giveUp := time.After(testPatience); ; {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(s.String()); found != nil {
			return found[len(found)-1]
		}
		select {
		case <-s.written:
		case <-giveUp:
			t.Fatalf("%q never appeared in:\n%s", pattern, s)
		}
	}
}

// invocation is one command line, running in this process.
type invocation struct {
	t         *testing.T
	args      []string
	out, err  *transcript
	interrupt context.CancelFunc
	done      chan struct{}
	status    int
}

func holdfast(t *testing.T, args ...string) *invocation { return holdfastReading(t, "", args...) }

func holdfastReading(t *testing.T, stdin string, args ...string) *invocation {
	ctx, interrupt := context.WithTimeout(t.Context(), testPatience)
	i := &invocation{
		t: t, args: args, interrupt: interrupt, done: make(chan struct{}),
		out: &transcript{written: make(chan struct{}, 1)}, err: &transcript{written: make(chan struct{}, 1)},
	}
	go func() {
		defer close(i.done)
		i.status = run(ctx, args, strings.NewReader(stdin), i.out, i.err)
	}()
	t.Cleanup(func() { <-i.done })
	return i
}

// succeeds waits for the command, and gives its standard output.
func (i *invocation) succeeds() string {
	i.t.Helper()
	if <-i.done; i.status != 0 {
		i.t.Fatalf("%q exited with %d:\n%s", i.args, i.status, i.err)
	}
	return i.out.String()
}

func (i *invocation) line() string {
	i.t.Helper()
	return strings.TrimSuffix(i.succeeds(), "\n")
}

// prints waits for success with each pattern in standard output.
func (i *invocation) prints(patterns ...string) {
	i.t.Helper()
	printed := i.succeeds()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(printed) {
			i.t.Errorf("%q printed no %q:\n%s", i.args, pattern, printed)
		}
	}
}

// fails waits for a failure with no result, and the pattern in standard error.
func (i *invocation) fails(pattern string) {
	i.t.Helper()
	<-i.done
	if i.status == 0 || i.out.String() != "" || !regexp.MustCompile(pattern).MatchString(i.err.String()) {
		i.t.Errorf("%q exited with %d, want a failure with %q\nstdout: %s\nstderr: %s", i.args, i.status, pattern, i.out, i.err)
	}
}

// newHome gives the test an empty home and working folder, so that no real login or store is in reach.
func newHome(t *testing.T) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "HOLDFAST_") {
			t.Setenv(name, "") // So that it is restored.
			_ = os.Unsetenv(name)
		}
	}
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Chdir(home)
}

// background runs work until the test ends or the returned function is called.
func background(t *testing.T, work func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// site is a real server on loopback.
type site struct {
	t         *testing.T
	data, url string
	stop      func()
}

var ownerFlags = []string{"--email", "mina@example.com", "--name", "Mina", "--organization", "Example"}

const ownerPassword = "correct horse"

func newEmptySite(t *testing.T) *site {
	newHome(t)
	s := &site{t: t, data: filepath.Join(t.TempDir(), "store"), url: "http://127.0.0.1:0"}
	s.start()
	return s
}

// newSite also has an Owner, whose login is saved.
func newSite(t *testing.T) *site {
	s := newEmptySite(t)
	holdfastReading(t, "\uFEFF"+ownerPassword+"\r\n", append([]string{"setup", "--data", s.data}, ownerFlags...)...).succeeds()
	return s
}

func (s *site) start() {
	s.t.Helper()
	running, err := server.Start(s.t.Context(), server.Config{
		DataDir: s.data, Listen: strings.TrimPrefix(s.url, "http://"), Log: zerolog.Nop(), SetupToken: "setup-token",
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.url, s.stop = running.URL(), background(s.t, running.Wait)
}

// connect adds a Gateway with one agent, and returns once the agent is listed.
func (s *site) connect(name string, answer connector.HandlerFunc) {
	s.t.Helper()
	before := strings.Count(holdfast(s.t, "agents", "--json").succeeds(), `"id"`)
	config := connector.Config{
		Server: s.url, SetupCode: holdfast(s.t, "gateways", "add", "home of "+name).line(), StateDir: s.t.TempDir(),
		Agents: []connector.Agent{{Name: name, Handler: answer}}, Version: version(), Log: zerolog.Nop(),
	}
	background(s.t, func(ctx context.Context) error { return connector.Run(ctx, config) })
	awaitAgents(s.t, before+1)
}

// awaitAgents asks repeatedly, because nothing is pushed when a Gateway announces its agents.
func awaitAgents(t *testing.T, count int) {
	t.Helper()
	for start := time.Now(); strings.Count(holdfast(t, "agents", "--json").succeeds(), `"id"`) < count; {
		if time.Since(start) > testPatience {
			t.Fatal("the agent was never announced")
		}
	}
}
