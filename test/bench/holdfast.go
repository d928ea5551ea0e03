package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast-chat/holdfast/test/process"
)

// measureHoldfast loads a new server, and gives the median run's turns per second.
func measureHoldfast(ctx context.Context, s settings, texts corpus, out io.Writer) (float64, error) {
	dir, err := os.MkdirTemp("", "holdfast-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if s.Binary == "" {
		if s.Binary, err = process.Build(ctx, dir); err != nil {
			return 0, err
		}
	}
	server, err := process.NewServer(process.Holdfast{Path: s.Binary, Home: dir}, filepath.Join(dir, "data"))
	if err != nil {
		return 0, err
	}
	if err := server.Start(ctx); err != nil {
		return 0, err
	}
	defer server.Kill()

	runs, err := measureRuns(ctx, s, server, texts, out)
	if err != nil {
		log := server.Log()
		return 0, fmt.Errorf("the run is void: %w\nthe end of the server's log:\n%s", err, log[max(0, len(log)-4000):])
	}
	slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.rate(), b.rate()) })
	median := runs[(len(runs)-1)/2]
	_, err = fmt.Fprintf(out, "holdfast: %.0f turns/s\n", median.rate())
	return median.rate(), err
}

func measureRuns(ctx context.Context, s settings, server *process.Server, texts corpus, out io.Writer) ([]result, error) {
	ctx, void := context.WithCancelCause(ctx)
	defer void(nil)
	load, err := newLoad(ctx, void, s, server, texts)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "holdfast, %d conversations on %d Gateways\n", s.Conversations, s.Gateways)
	warmUp, err := load.run(ctx, s.WarmUp)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "  warm-up: %s\n", warmUp)

	runs := make([]result, s.Runs)
	for i := range runs {
		var profiling errgroup.Group
		if s.Profile != "" && i == len(runs)-1 {
			profiling.Go(func() error { return saveProfile(ctx, server, s.Duration, s.Profile) })
		}
		if runs[i], err = load.run(ctx, s.Duration); err != nil {
			return nil, err
		}
		if err := profiling.Wait(); err != nil {
			return nil, fmt.Errorf("profile: %w", err)
		}
		fmt.Fprintf(out, "  run %d:   %s\n", i+1, runs[i])
	}
	return runs, load.checkHistories(ctx, load.people)
}

func saveProfile(ctx context.Context, server *process.Server, duration time.Duration, path string) error {
	operator := &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(server.Data, "operator.sock"))
		},
	}}
	url := fmt.Sprintf("http://operator/debug/pprof/profile?seconds=%d", max(1, int(duration.Seconds())))
	profile, err := process.Fetch(ctx, operator, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	return os.WriteFile(path, profile, 0o644)
}

// result is what one run measured.
type result struct {
	elapsed      time.Duration   // Until the projections had caught up.
	catchUp      time.Duration   // The part of that after the last receipt.
	latencies    []time.Duration // One for each turn, from question to receipt, sorted.
	chips        int
	serverCPU    time.Duration
	generatorCPU time.Duration
}

func (r result) rate() float64 { return float64(len(r.latencies)) / r.elapsed.Seconds() }

func (r result) String() string {
	turns := len(r.latencies)
	percentile := func(p int) float64 { return r.latencies[(turns-1)*p/100].Seconds() * 1000 }
	text := fmt.Sprintf("%5.0f turns/s; latency p50 %.1f, p90 %.1f, p99 %.1f ms; catch-up %d ms; a turn: %.1f chips",
		r.rate(), percentile(50), percentile(90), percentile(99), r.catchUp.Milliseconds(), float64(r.chips)/float64(turns))
	if r.serverCPU > 0 {
		text += fmt.Sprintf(", server %d µs CPU, generator %d µs CPU",
			r.serverCPU.Microseconds()/int64(turns), r.generatorCPU.Microseconds()/int64(turns))
	}
	return text
}

// cpuTime is a running process's user and system time so far. It is zero anywhere but on Linux.
func cpuTime(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0
	}
	afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, _ := strconv.Atoi(afterName[11])
	system, _ := strconv.Atoi(afterName[12])
	return time.Duration(user+system) * tick
}
