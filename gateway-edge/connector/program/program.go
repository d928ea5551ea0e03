// Package program makes any program an agent. Each turn runs it once, with the message on its
// standard input and the answer on its standard output. No process of a turn outlives the turn.
package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	outputBytesMax = 4 << 20
	// exitGrace is how long processes get to obey a stop, or to close the output after the shell has gone.
	exitGrace = 2 * time.Second
)

var errTooMuchOutput = fmt.Errorf("the program wrote more than %d MiB", outputBytesMax>>20)

// Handler runs a command line through the system's shell.
type Handler struct {
	Command string
	// Dir is the working directory; by default, the connector's.
	Dir string
	// Stderr receives the program's standard error, from several turns at once. By default that is
	// discarded, since it may quote messages.
	Stderr io.Writer
}

// Start starts the program. It fails only if the system cannot make the turn's folders or start a shell.
func (h Handler) Start(ctx context.Context, turn *connector.Turn) (func() (string, error), error) {
	if err := makeFolders(turn); err != nil {
		return nil, fmt.Errorf("make the turn's folders: %w", err)
	}
	ctx, abort := context.WithCancelCause(ctx)
	output := &boundedOutput{overflow: abort}
	cmd := shell(ctx, h.Command)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.Dir, environment(turn), exitGrace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(turn.Text), output, h.Stderr
	killAll, err := startGroup(cmd)
	if err != nil {
		abort(nil)
		return nil, fmt.Errorf("start the program: %w", err)
	}
	return func() (string, error) {
		defer abort(nil)
		err := cmd.Wait()
		killAll()
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			return "", failure(cmd.ProcessState.ExitCode(), err)
		}
		return Trim(output.text.String()), attachOutbox(turn)
	}, nil
}

// Trim gives a program's output as a message. Leading spaces stay, because they can be a table's or
// code's indentation.
func Trim(output string) string {
	return strings.TrimLeft(strings.TrimRight(output, " \t\r\n"), "\r\n")
}

func failure(exitCode int, err error) error {
	switch exitCode {
	case 126, 127, 9009: // What sh and cmd.exe exit with.
		return connector.Fail(wire.CauseSetup, "the shell could not find or run the command: %w", err)
	case 75: // EX_TEMPFAIL of sysexits.h.
		return connector.Fail(wire.CauseTemporary, "the program failed for now: %w", err)
	}
	return fmt.Errorf("the program failed: %w", err)
}

type boundedOutput struct {
	text     strings.Builder
	overflow func(error)
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > outputBytesMax {
		b.overflow(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return b.text.Write(data)
}
