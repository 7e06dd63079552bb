package postgres

import "syscall"

// characterLocale lets Postgres fold case and find words outside ASCII.
const characterLocale = "C.UTF-8"

// processAttributes keeps a terminal's Ctrl-C from reaching Postgres before Earshot has finished with it,
// and has the kernel shut Postgres down if Earshot is killed.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Setpgid: true, Pdeathsig: syscall.SIGINT}
}
