package postgres

import (
	"fmt"
	"os"
	"syscall"
)

// characterLocale lets Postgres fold case and find words outside ASCII.
const characterLocale = "C.UTF-8"

// processAttributes keeps a terminal's Ctrl-C from reaching Postgres before Earshot has finished with it,
// and has the kernel shut Postgres down if Earshot is killed.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Setpgid: true, Pdeathsig: syscall.SIGINT}
}

// shortPath leads to a directory for as long as this process runs, from it and from its user's other processes.
// It is no file, so nothing can delete or replace it.
func shortPath(dir string) (string, error) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", fmt.Errorf("open %s: %w", dir, err)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd), nil
}
