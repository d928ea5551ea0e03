//go:build unix

package program

import (
	"context"
	"os/exec"
	"syscall"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// startGroup starts cmd in a process group of its own, and gives the function that kills the group.
//
// The group's leader is a watchdog that waits on a pipe from this process. The kernel closes that
// pipe however we die, and the watchdog then kills the group. Linux's parent-death signal would
// reach only the shell, and not what the shell has started.
func startGroup(cmd *exec.Cmd) (killAll func(), err error) {
	watchdog := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read -r _; kill -s KILL 0`)
	watchdog.Env, watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil { // Open until Wait.
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	group := watchdog.Process.Pid // Nobody else can get this id before Wait.
	killAll = func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = watchdog.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		killAll()
		return nil, err
	}
	return killAll, nil
}
