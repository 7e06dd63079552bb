package wrap

import (
	"log/slog"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

const (
	// killGrace is how long the server has after SIGTERM. Clients give the wrapper itself 2 seconds.
	killGrace = 1500 * time.Millisecond
	pollEvery = 20 * time.Millisecond

	// watchScript stops a process group when its own input ends.
	watchScript = `read _; kill -s TERM -- -$0 && sleep 1 && kill -s KILL -- -$0`
)

// stopGroup ends every process of a group.
func stopGroup(id int) {
	gone := func() bool { return syscall.Kill(-id, 0) != nil }
	if syscall.Kill(-id, syscall.SIGTERM) == nil && !waitUntil(killGrace, gone) {
		_ = syscall.Kill(-id, syscall.SIGKILL) // It fails only if they have ended meanwhile.
	}
}

// watchGroup has the group stopped even if the wrapper is killed, which closes the pipe that a watching shell reads.
// The function that it returns dismisses the shell.
func watchGroup(id int) (dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", watchScript, strconv.Itoa(id))
	// In a group of its own it outlives a signal to the wrapper's.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Env = []string{"PATH=/usr/bin:/bin"}
	_, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		slog.Warn("the server may stay behind if the wrapper is killed", "error", err)
		return func() {}
	}
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait() // It reports the kill.
	}
}

// waitUntil reports whether the condition came to hold in time.
func waitUntil(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
