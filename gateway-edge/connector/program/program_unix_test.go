//go:build unix

package program

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func run(ctx context.Context, handler Handler, turn *connector.Turn) (string, error) {
	wait, err := handler.Start(ctx, turn)
	if err != nil {
		return "", err
	}
	return wait()
}

func TestAnswers(t *testing.T) {
	t.Setenv("HOLDFAST_SETUP_CODE", "secret")
	t.Setenv("HOLDFAST_TOKEN", "secret")
	t.Setenv("ORDINARY", "kept")
	large, shellText := strings.Repeat("x", outputBytesMax), "$(echo no); `echo no` \"'\n請\x00!"
	for name, tc := range map[string]struct{ command, text, then string }{
		"text stays text":       {"cat", shellText, shellText},
		"blank edges go":        {`printf '\n  a\n\nb \r\n'`, "", "  a\n\nb"},
		"standard error is not": {"echo noise >&2", "", ""},
		"unread input":          {"echo hi", large, "hi"},
		"the largest output":    {"cat", large, large},
		"no token and no text":  {`env | grep -c 'secre[t]'; echo $ORDINARY`, "secret", "0\nkept"},
		"the turn's facts": {
			`echo "$HOLDFAST_TURN_ID $HOLDFAST_TURN_CONVERSATION_ID $HOLDFAST_TURN_SENDER_NAME $HOLDFAST_TURN_SENDER_IS_OWNER"`,
			"", "e1 dm_1 $(Mina) true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			turn := &connector.Turn{Dir: t.TempDir(), ID: "e1", ConversationID: "dm_1", Text: tc.text, Sender: wire.Sender{Name: "$(Mi\x00na)", IsOwner: true}}
			if got, err := run(t.Context(), Handler{Command: tc.command}, turn); err != nil || got != tc.then {
				t.Errorf("got %.100q, %v; want %.100q", got, err, tc.then)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	for command, then := range map[string]struct{ cause, words string }{
		"echo half; exit 3":         {"", "exit status 3"},
		"kill -s KILL $$":           {"", "killed"},
		"exit 75":                   {wire.CauseTemporary, "exit status 75"},
		"./no-such-program":         {wire.CauseSetup, "could not find"},
		"yes":                       {"", "more than 4 MiB"},
		"head -c 4194305 /dev/zero": {"", "more than 4 MiB"},
	} {
		answer, err := run(t.Context(), Handler{Command: command}, &connector.Turn{Dir: t.TempDir()})
		cause := ""
		if failure, ok := errors.AsType[*connector.TurnError](err); ok {
			cause = failure.Cause
		}
		if answer != "" || err == nil || cause != then.cause || !strings.Contains(err.Error(), then.words) {
			t.Errorf("%s: got %q, cause %q, %v", command, answer, cause, err)
		}
	}
}

// stubborn starts a grandchild that ignores SIGTERM and holds standard error open for as long as it lives.
const stubborn = `(trap '' TERM; echo started >&2; exec sleep 600) & `

// watchChildren gives a standard error for start's processes, and fails unless they all end after act.
func watchChildren(t *testing.T, start func(stderr *os.File), act func()) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	start(writer)
	writer.Close()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	if line, err := bufio.NewReader(reader).ReadString('\n'); line != "started\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	act()
	if _, err := io.ReadAll(reader); err != nil {
		t.Fatalf("a process lives on: %v", err)
	}
}

func TestNoProcessOutlivesItsTurn(t *testing.T) {
	for name, ending := range map[string]string{"stopped": "wait", "answered": "echo done"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var wait func() (string, error)
			watchChildren(t, func(stderr *os.File) {
				var err error
				if wait, err = (Handler{Command: stubborn + ending, Stderr: stderr}).Start(ctx, &connector.Turn{Dir: t.TempDir()}); err != nil {
					t.Fatal(err)
				}
			}, func() {
				want, wantErr := "done", error(nil)
				if name == "stopped" {
					stop()
					want, wantErr = "", context.Canceled
				}
				if got, err := wait(); got != want || !errors.Is(err, wantErr) {
					t.Errorf("got %q, %v", got, err)
				}
			})
		})
	}
}

func TestNoProcessOutlivesAKilledConnector(t *testing.T) {
	if os.Getenv("BE_THE_CONNECTOR") != "" {
		_, _ = run(t.Context(), Handler{Command: stubborn + "wait", Stderr: os.Stderr}, &connector.Turn{Dir: t.TempDir()})
		return
	}
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "BE_THE_CONNECTOR=1")
	watchChildren(t, func(stderr *os.File) {
		victim.Stderr = stderr
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
	}, func() {
		_ = victim.Process.Kill()
		_ = victim.Wait()
	})
}

func BenchmarkTurn(b *testing.B) {
	turn := &connector.Turn{Dir: b.TempDir(), Text: strings.Repeat("q", 200)}
	for b.Loop() {
		if _, err := run(b.Context(), Handler{Command: "cat"}, turn); err != nil {
			b.Fatal(err)
		}
	}
}
