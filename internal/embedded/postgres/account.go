package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// serverAccount returns the account that must run Postgres, which refuses to run as root.
// It is nil when the current user will do.
func serverAccount(home string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("on this system it cannot run as root: run Earshot as an ordinary user, or set EARSHOT_DATABASE_URL")
	}
	if info, err := os.Stat(home); err == nil && ownerOf(info).Uid != 0 {
		return ownerOf(info), nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return nil, fmt.Errorf("find a user named postgres or nobody to run it: %w", err)
	}
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, fmt.Errorf("read the ids of user %s: %w", account.Username, err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

func ownerOf(info fs.FileInfo) *syscall.Credential {
	stat := info.Sys().(*syscall.Stat_t)
	return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
}

// handOver gives a home that root created or copied to the account. The top goes last, so that an
// interrupted hand-over is repeated, and the account cannot swap files while root walks them.
func handOver(home string, account *syscall.Credential) error {
	info, err := os.Stat(home)
	if err != nil || account == nil || ownerOf(info).Uid == account.Uid {
		return err
	}
	uid, gid := int(account.Uid), int(account.Gid)
	err = filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == home {
			return err
		}
		return os.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(home, uid, gid)
}
