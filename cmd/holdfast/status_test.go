package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
)

// eventuallyPrints asks repeatedly, as someone at a terminal would.
func eventuallyPrints(t *testing.T, pattern string, args ...string) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		printed := holdfast(t, args...).succeeds()
		if regexp.MustCompile(pattern).MatchString(printed) {
			return
		} else if time.Since(start) > testPatience {
			t.Fatalf("%q never printed %q:\n%s", args, pattern, printed)
		}
	}
}

func TestAnOutageFromTheCommandLine(t *testing.T) {
	newHome(t)
	calls := make(chan struct{}, 8)
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls <- struct{}{} }))
	defer hook.Close()
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":1200,"completion_tokens":34,"prompt_tokens_details":{"cached_tokens":200}}}`)
	}))
	defer model.Close()
	url := holdfast(t, "serve", "--listen", "127.0.0.1:0", "--warning-after", "1s", "--offline-after", "2s", "--alert-after", "0s", "--webhook-allow-private").
		out.await(t, `(http://\S+)/setup`)
	holdfastReading(t, ownerPassword+"\n", append([]string{"setup"}, ownerFlags...)...).succeeds()
	holdfast(t, "webhook", "set", hook.URL).prints(`^whsec_\S{44}\n$`)
	holdfast(t, "webhook", "test").succeeds()
	<-calls

	code := holdfast(t, "gateways", "add", "Attic box").line()
	holdfast(t, "status").prints(`Attic box +unknown, unpaired`)
	holdfast(t, "incidents", "acknowledge", "attic box").fails("no open incident")
	connect := []string{"connect", "--state", "ada", "--agent", "Ada", "--openai", model.URL, "--model", "m"}
	running := holdfast(t, append(connect, "--setup-code", code, "--server", url)...)
	eventuallyPrints(t, `Attic box +healthy .*CPU \d+%, memory \d+%, disk \d+% free`, "status")
	holdfast(t, "send", "--to", "Ada", "--wait", "hello").prints("hi")
	eventuallyPrints(t, `Ada +Attic box +1 +\d+\.\d s +\d+\.\d s +1,234 +0`, "status", "agents")

	running.interrupt()
	<-running.done
	holdfast(t, "send", "--to", "Ada", "anyone?").succeeds()
	eventuallyPrints(t, `(?s)Attic box +offline .* 1, oldest .*status repair 'Attic box'.*Alert: The Gateway “Attic box” is offline`, "status")
	<-calls
	check := holdfast(t, "status", "--check", "--json")
	if <-check.done; check.status != exitFailed || !strings.Contains(check.out.String(), "HEALTH_STATE_OFFLINE") {
		t.Errorf("--check exited with %d:\n%s", check.status, check.out)
	}
	holdfast(t, "status", "repair", "attic box").prints("`holdfast connect`")
	holdfast(t, "incidents", "acknowledge", "attic box").succeeds()
	holdfast(t, "incidents", "--open").prints(`Attic box .* open .* Mina`)
	holdfast(t, "alerts", "dismiss", holdfast(t, "alerts").out.await(t, `alr_\w+`)).succeeds()
	holdfast(t, "alerts").prints("^$")

	holdfast(t, append(connect, "--no-machine-stats")...)
	eventuallyPrints(t, `Attic box +healthy +[^%]*% +holdfast-go \S+ +0\n`, "status")
	holdfast(t, "incidents").prints(`Attic box .* recovered`)
	<-calls
	eventuallyPrints(t, " 0 .* delivered", "webhook")
	holdfast(t, "webhook", "remove").succeeds()
	holdfast(t, "webhook", "test").fails("no webhook")
}

func TestBadHealthSettingsAreRefused(t *testing.T) {
	newHome(t)
	for _, setting := range [][2]string{
		{"--warning-after", "3m"}, {"--alert-after", "-1s"}, {"--fleet-percent", "101"}, {"--fleet-organizations", "0"},
		{"--openclaw-floor", "latest"}, {"--connector-floor", "1"}, {"--metrics-token", "short"},
	} {
		holdfast(t, "serve", "--listen", "127.0.0.1:0", setting[0]+"="+setting[1]).fails(setting[0])
	}
}
