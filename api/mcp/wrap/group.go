package wrap

import (
	"log/slog"
	"os/exec"
	"syscall"
)

// leaderScript stops its own process group when its input ends. The wait is short, since clients give the wrapper
// itself 2 seconds.
const leaderScript = `trap "" HUP INT TERM; read _; kill -s TERM 0; sleep 1.5; kill -s KILL 0`

// startGroup makes a process group for the server to join. Its leader is a shell that reads a pipe from the wrapper,
// so the group is stopped even if the wrapper is killed. It comes first, so that the server never runs unwatched.
func startGroup() (id int, stop func()) {
	leader := exec.Command("/bin/sh", "-c", leaderScript)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leader.Env = []string{"PATH=/usr/bin:/bin"}
	pipe, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		slog.Warn("the server's processes may stay behind when the wrapper ends", "error", err)
		return 0, func() {}
	}
	go func() { _ = leader.Wait() }()                      // It ends by its own SIGKILL.
	return leader.Process.Pid, func() { _ = pipe.Close() } // Only a second call fails.
}
