// Bench measures how many durable turns a second the real server completes, and compares that with
// the same commits in PostgreSQL alone. It is the load generator, and speaks only public protocols.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type settings struct {
	Duration      time.Duration `default:"10s" help:"How long each measured run starts new turns."`
	WarmUp        time.Duration `default:"3s" help:"The same for the first run, which does not count."`
	Runs          int           `default:"3" help:"Measured runs. Their median is the result."`
	Conversations int           `default:"1000" help:"Conversations, each with its own agent and one turn in flight."`
	Gateways      int           `default:"50" help:"Gateways that share the agents."`
	Alone         bool          `help:"Measure Holdfast without the PostgreSQL floor, and give no ratio."`
	Binary        string        `type:"existingfile" placeholder:"FILE" help:"Use this holdfast binary instead of building one."`
	Profile       string        `type:"path" placeholder:"FILE" help:"Save a CPU profile of the server during the last run."`
}

func (s settings) Validate() error {
	if s.Runs < 1 || s.Gateways < 1 || s.Conversations < s.Gateways {
		return errors.New("there must be at least one run, one Gateway, and one conversation for each Gateway")
	}
	return nil
}

func main() {
	var s settings
	command := kong.Parse(&s, kong.Name("bench"))

	// The generator's CPU time is taken from the server's. One thread spares it the scheduler's
	// hand-overs, and a roomy heap spares it most collections.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(800)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx, s, os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}

func bench(ctx context.Context, s settings, out io.Writer) error {
	texts := newCorpus()
	if s.Alone {
		_, err := measureHoldfast(ctx, s, texts, out)
		return err
	}
	programs, err := findPostgres()
	if err != nil {
		return err
	}
	holdfast, err := measureHoldfast(ctx, s, texts, out)
	if err != nil {
		return err
	}
	floor, err := measureFloor(ctx, programs, texts, out)
	if err != nil {
		return fmt.Errorf("sql-floor: %w", err)
	}
	_, err = fmt.Fprintf(out, "turns ratio: %.2f\n", holdfast/floor)
	return err
}
