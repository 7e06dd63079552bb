package postgres

import "syscall"

// characterLocale lets Postgres fold case and find words outside ASCII.
const characterLocale = "en_US.UTF-8"

// processAttributes keeps a terminal's Ctrl-C from reaching Postgres before Earshot has finished with it.
// If Earshot is killed, Postgres runs on until the next start replaces it.
func processAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Setpgid: true}
}
