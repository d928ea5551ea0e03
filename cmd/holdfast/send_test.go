package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const messageIDPattern = `(?m)^message (\S+)\n`

func echo(_ context.Context, turn *connector.Turn) (string, error) { return turn.Text, nil }

// heldUntil is an agent that reports progress, and answers once release is closed.
func heldUntil(release <-chan struct{}) connector.HandlerFunc {
	return func(ctx context.Context, turn *connector.Turn) (string, error) {
		if err := turn.Progress("on it"); err != nil {
			return "", err
		}
		select {
		case <-release:
			return "answer to " + turn.Text, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func TestSendReadsStandardInputAndPipesTheAnswerUnchanged(t *testing.T) {
	newSite(t).connect("Ada", echo)
	const text = "two\nlines \x1b[31min red"
	for _, args := range [][]string{{"send", "--to", "ada", "--wait"}, {"send", "--to", "ada", "--wait", "-"}} {
		wantResult(t, text, holdfastReading(t, text, args...).succeeds(), nil)
	}
	holdfastReading(t, "\uFEFFsaved on\r\nWindows", "send", "--to", "ada", "--wait").prints("^saved on\nWindows$")
	holdfast(t, "send", "--to", "ada", "caf\xe9").fails("not UTF-8 text\n$")
	holdfastReading(t, "caf\xe9", "send", "--to", "ada").fails("not UTF-8")
	holdfastReading(t, strings.Repeat("x", inputBytesMax+1), "send", "--to", "ada").fails("more than 1 MiB")
	holdfastReading(t, " \n", "send", "--to", "ada").fails(`^holdfast: [^\n]+\n$`)
}

func TestSendJoinsTheParts(t *testing.T) {
	paragraphs := strings.Repeat("a", 15_000) + "\n\n" + strings.Repeat("b", 15_000) + "\n\n" + strings.Repeat("c", 15_000)
	newSite(t).connect("Ada", func(context.Context, *connector.Turn) (string, error) { return paragraphs, nil })
	if got := holdfast(t, "send", "--to", "Ada", "--wait", "go").succeeds(); got != paragraphs {
		t.Errorf("got %d bytes with %d line ends, want %d with 4", len(got), strings.Count(got, "\n"), len(paragraphs))
	}
}

func TestSendListsAgentsOfOneName(t *testing.T) {
	s := newSite(t)
	s.connect("Twin", echo)
	s.connect("twin", echo)
	ambiguous := holdfast(t, "send", "--to", "twin", "hello")
	ambiguous.fails("more than one agent")
	holdfast(t, "send", "--to", ambiguous.err.await(t, `(\S+)  twin  \(on home of twin\)`), "--wait", "hello").prints("^hello$")
}

func TestTurnsWithoutAReply(t *testing.T) {
	newSite(t).connect("Ada", func(_ context.Context, turn *connector.Turn) (string, error) {
		if turn.Text == "hush" {
			return "", nil
		}
		return "", turn.Progress("my last word")
	})
	silent := holdfast(t, "send", "--to", "Ada", "--wait", "hush")
	silent.prints(`^$`)
	silent.err.await(t, "Ada chose not to answer")
	holdfast(t, "send", "--to", "Ada", "--wait", "speak").prints(`^my last word$`)
}

func TestFailureTraceAndRetry(t *testing.T) {
	var turns atomic.Int32
	newSite(t).connect("Ada", func(context.Context, *connector.Turn) (string, error) {
		if turns.Add(1) == 1 {
			return "", connector.Fail(wire.CauseRateLimit, "too fast")
		}
		return "better now", nil
	})
	send := []string{"send", "--to", "Ada", "--wait", "--client-message-id", "once", "hello"}
	failed := holdfast(t, send...)
	failed.fails("Ada did not answer: .*limit")
	id := failed.err.await(t, messageIDPattern)
	holdfast(t, "trace", id).prints(`From Mina`, `Ada on home of Ada, woken by a direct message: failed`)

	holdfast(t, "retry", id).prints("Queued again for Ada")
	holdfast(t, send...).prints("^better now$")
	holdfast(t, "trace", id).prints("woken by a retry: responded")
	holdfast(t, "trace", "--json", id).prints("STEP_KIND_REPLIED")
	holdfast(t, "retry", id).fails("has been answered")
	holdfast(t, "trace", "nonsense").fails("(?i)message")
}

func TestTimeoutAndStop(t *testing.T) {
	newSite(t).connect("Ada", heldUntil(nil))
	first := holdfast(t, "send", "--to", "Ada", "--wait", "one")
	first.err.await(t, "Ada: on it")
	id := first.err.await(t, messageIDPattern)

	second := holdfast(t, "send", "--to", "Ada", "--wait", "two")
	second.err.await(t, "waiting behind message "+id)
	second.interrupt()
	second.fails("stopped waiting")
	holdfast(t, "send", "--to", "Ada", "--wait", "--timeout", "50ms", "three").fails("stopped waiting|timed out")

	holdfast(t, "stop", id).prints("Stopped Ada's turn")
	first.fails("the delivery is cancelled")
	holdfast(t, "retry", id).prints("Queued again")
	holdfast(t, "retry", id).prints("already under way")
}

func TestWaitFindsItsAnswerUnderLaterMessages(t *testing.T) {
	newSite(t).connect("Ada", echo)
	send := []string{"send", "--to", "Ada", "--wait", "--client-message-id", "first", "the first"}
	holdfast(t, send...).prints("^the first$")
	for range turnPageSize {
		holdfast(t, "send", "--to", "Ada", "a later one").prints(`^\S+\n$`)
	}
	holdfast(t, send...).prints("^the first$")
}

func TestWaitOutlastsAnOfflineGateway(t *testing.T) {
	s := newSite(t)
	connect := []string{"connect", "--server", s.url, "--state", "state", "--agent", "Ada", "--exec", "cat"}
	gateway := holdfast(t, append(connect, "--setup-code", holdfast(t, "gateways", "add", "laptop").line())...)
	awaitAgents(t, 1)
	gateway.interrupt()
	gateway.succeeds()

	waiting := holdfast(t, "send", "--to", "Ada", "--wait", "hello")
	waiting.err.await(t, "OFFLINE: .*still waiting")
	holdfast(t, connect...)
	waiting.prints("^hello$")
}

func TestWaitOutlastsAServerRestart(t *testing.T) {
	s := newSite(t)
	release := make(chan struct{})
	s.connect("Ada", heldUntil(release))
	waiting := holdfast(t, "send", "--to", "Ada", "--wait", "hello")
	waiting.err.await(t, "Ada: on it")

	s.stop()
	waiting.err.await(t, "lost the connection")
	close(release)
	s.start()
	waiting.prints("^answer to hello$")
	if shown := strings.Count(waiting.err.String(), "on it"); shown != 1 {
		t.Errorf("the progress message was shown %d times", shown)
	}
}

func TestSendRepeatsALostCallAsTheSameMessage(t *testing.T) {
	s := newSite(t)
	var turns, sends atomic.Int32
	s.connect("Ada", func(context.Context, *connector.Turn) (string, error) {
		return strings.Repeat("I", int(turns.Add(1))), nil
	})
	target, _ := url.Parse(s.url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/SendMessage") && sends.Add(1) == 1 {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	owner, _ := savedLogin()
	holdfast(t, "send", "--server", lossy.URL, "--token", owner.Token, "--to", "Ada", "--wait", "hello").prints("^I$")
	holdfast(t, "send", "--to", "Ada", "--wait", "again").prints("^II$")
}

func TestAReusedClientMessageIDDoesNotSwallowOtherText(t *testing.T) {
	newSite(t).connect("Ada", echo)
	t.Setenv("HOLDFAST_CLIENT_MESSAGE_ID", "once")
	id := holdfast(t, "send", "--to", "Ada", "one\r\nline").line()
	holdfast(t, "send", "--to", "Ada", "one\r\nline").prints(id)
	holdfast(t, "send", "--to", "Ada", "another").fails("nothing was sent.*" + id)
}

func TestAnInterruptedSendSaysHowToRepeatIt(t *testing.T) {
	s := newSite(t)
	s.connect("Ada", echo)
	target, _ := url.Parse(s.url)
	proxy, stored := httputil.NewSingleHostReverseProxy(target), make(chan struct{})
	stalling := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/SendMessage") {
			proxy.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		close(stored)
		<-r.Context().Done()
	}))
	defer stalling.Close()
	owner, _ := savedLogin()
	send := holdfast(t, "send", "--server", stalling.URL, "--token", owner.Token, "--to", "Ada", "hello")
	<-stored
	send.interrupt()
	send.fails("^holdfast: interrupted\nThe message may have been stored.*--client-message-id")
}
