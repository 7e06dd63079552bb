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
// In an image with no shell, the server leads the group and the wrapper stops it.
func startGroup(server *exec.Cmd, shell string) (stop func()) {
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leader := exec.Command(shell, "-c", leaderScript)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leader.Env = []string{"PATH=/usr/bin:/bin"}
	pipe, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		slog.Warn("the server's processes will stay behind if the wrapper is killed", "error", err)
		return func() {
			if server.Process != nil {
				_ = syscall.Kill(-server.Process.Pid, syscall.SIGTERM) // It fails only if they have all ended.
			}
		}
	}
	server.SysProcAttr.Pgid = leader.Process.Pid
	go func() { _ = leader.Wait() }()  // It ends by its own SIGKILL.
	return func() { _ = pipe.Close() } // Only a second call fails.
}
