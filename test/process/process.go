// Package process builds the real holdfast binary, runs it on loopback, and sets a server up through
// its public protocols. The caller ends every process that it starts.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	mainPackage  = "github.com/holdfast-chat/holdfast/cmd/holdfast"
	pollInterval = 10 * time.Millisecond
	stopTimeout  = 30 * time.Second
)

// Build compiles holdfast into dir and gives its path. It must be called from within the module.
func Build(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "holdfast")
	if _, err := Output(exec.CommandContext(ctx, "go", "build", "-o", path, mainPackage)); err != nil {
		return "", err
	}
	// go test repeats a cached result until a file that the test itself touched has changed.
	dirs, err := Output(exec.CommandContext(ctx, "go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", mainPackage))
	for dir := range strings.Lines(dirs) {
		_, _ = os.ReadDir(strings.TrimSpace(dir))
	}
	return path, err
}

// Output runs a command to its end and gives its standard output. An error quotes its standard error.
func Output(command *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return string(stdout), err
}

// Holdfast runs a binary with default settings, whatever this user has saved or exported.
type Holdfast struct {
	Path string
	Home string // Its home and working folder.
}

// Run runs one command to its end, as [Output] does.
func (h Holdfast) Run(ctx context.Context, args ...string) (string, error) {
	return Output(h.command(ctx, args))
}

// Start runs one command in the background. The end of ctx kills it.
func (h Holdfast) Start(ctx context.Context, args ...string) (*Process, error) {
	p := &Process{command: h.command(ctx, args), exited: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = &p.log, &p.log
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.command.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (h Holdfast) command(ctx context.Context, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, h.Path, args...)
	command.Dir = h.Home
	command.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "HOLDFAST_") || strings.HasPrefix(setting, "XDG_")
	}), "HOME="+h.Home)
	command.WaitDelay = time.Second // A killed connector's children may hold its output open.
	return command
}

// Process is a command that runs in the background.
type Process struct {
	command *exec.Cmd
	log     lockedBuffer
	exited  chan struct{}
	err     error
}

// PID is the operating system's id for the process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log is all that the process has printed so far.
func (p *Process) Log() string { return p.log.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the process to end, and gives an error unless its status was 0.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Kill sends SIGKILL and waits. It is harmless once the process has ended.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Stop sends SIGTERM and waits, and gives an error unless the process ends promptly with status 0.
func (p *Process) Stop() error {
	defer time.AfterFunc(stopTimeout, p.Kill).Stop()
	return errors.Join(p.command.Process.Signal(syscall.SIGTERM), p.Wait())
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

// Until repeats check until it gives nil, for what another process shows but does not signal. When
// ctx ends first, the error includes the last complaint.
func Until(ctx context.Context, check func() error) error {
	var complaint error
	for ctx.Err() == nil {
		err := check()
		if err == nil {
			return nil
		}
		if complaint == nil || ctx.Err() == nil {
			complaint = err
		}
		time.Sleep(pollInterval)
	}
	return errors.Join(context.Cause(ctx), complaint)
}
