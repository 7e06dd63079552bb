package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// onLinux allows the faults that need /proc.
const onLinux = true

// limitFileSize makes a process's writes fail past that offset in any file. Its user is the owner of its folder.
func limitFileSize(pid int, folder string, bytes uint64) (err error) {
	info, err := os.Stat(folder)
	if err != nil {
		return err
	}
	// Root runs Postgres as another user, and in a container may set only its own user's limits.
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer func() { err = errors.Join(err, setRealIDs(0, uint32(os.Getegid()))) }()
		if err := setRealIDs(owner.Uid, owner.Gid); err != nil {
			return err
		}
	}
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return err
	}
	limit.Cur = min(bytes, limit.Max)
	return unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil)
}

// setRealIDs changes this thread alone, unlike Go's own calls. Its effective ids stay as they are.
func setRealIDs(uid, gid uint32) error {
	const unchanged = ^uintptr(0)
	for call, id := range map[uintptr]uint32{unix.SYS_SETRESUID: uid, unix.SYS_SETRESGID: gid} {
		if _, _, errno := unix.RawSyscall(call, uintptr(id), unchanged, unchanged); errno != 0 {
			return fmt.Errorf("set the thread's real ids: %w", errno)
		}
	}
	return nil
}
