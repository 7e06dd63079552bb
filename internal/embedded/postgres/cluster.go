package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgerrcode"
)

// socketDirectory is relative to the data, so the server needs no long or private path.
const socketDirectory = ".."

// settings go on the command line, so a new release can change them. Durability keeps Postgres's defaults.
var settings = []string{
	"listen_addresses=",
	"port=" + port,
	"unix_socket_directories=" + socketDirectory,
	"unix_socket_permissions=0700",
	"max_connections=400",
	"timezone=UTC",
	"random_page_cost=1.1",
	"jit=off",
	// Reports and workflows are rewritten just after they are stored, and only a vacuum lets that space be used again.
	"autovacuum_naptime=5s",
	"autovacuum_vacuum_scale_factor=0.05",
	"autovacuum_vacuum_insert_scale_factor=0.05",
	// Containers offer little /dev/shm, and Earshot's queries are small.
	"max_parallel_workers_per_gather=0",
	// A failed statement can quote an agent's text, and its client gets the error anyway.
	"log_min_messages=log",
	"log_min_error_statement=panic",
	"log_error_verbosity=terse",
	"log_checkpoints=off",
}

// cluster runs Postgres's programs on the files of a claimed layout.
type cluster struct {
	paths   layout
	bin     string
	account *syscall.Credential
}

func openCluster(ctx context.Context, paths layout) (*cluster, error) {
	account, err := serverAccount(paths.home())
	if err != nil {
		return nil, err
	}
	bin, err := newFinder(account).find(ctx, paths)
	if err != nil {
		return nil, err
	}
	if err := handOver(paths.home(), account); err != nil {
		return nil, fmt.Errorf("give the cluster to its user: %w", err)
	}
	// Keep the log of the previous run, which may say why it ended.
	if err := os.Rename(paths.log(), paths.log()+".1"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("rotate the log: %w", err)
	}
	c := &cluster{paths: paths, bin: bin, account: account}
	if _, err := os.Stat(paths.data()); errors.Is(err, os.ErrNotExist) {
		return c, c.create(ctx)
	}
	return c, nil
}

// create builds the cluster under another name first, so that a crash never leaves half of one.
func (c *cluster) create(ctx context.Context) error {
	const draft = "draft"
	lock, err := c.evictOrphans(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := os.RemoveAll(filepath.Join(c.paths.home(), draft)); err != nil {
		return fmt.Errorf("remove an unfinished cluster: %w", err)
	}
	initdb, err := c.run(lock, "initdb", draft, "--username="+superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+characterLocale, "--no-instructions")
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), initdb.stop())
	case <-initdb.exited:
	}
	if initdb.err != nil {
		return c.failure(initdb)
	}
	if err := os.Rename(filepath.Join(c.paths.home(), draft), c.paths.data()); err != nil {
		return fmt.Errorf("put the new cluster in place: %w", err)
	}
	home, err := os.Open(c.paths.home())
	if err != nil {
		return fmt.Errorf("sync the new cluster: %w", err)
	}
	return errors.Join(home.Sync(), home.Close())
}

// launch starts the postmaster and waits until it answers at url. Crash recovery takes as long as it takes.
func (c *cluster) launch(ctx context.Context, url string) (*process, error) {
	lock, err := c.evictOrphans(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	postmaster, err := c.run(lock, "postgres", "data", args...)
	if err != nil {
		return nil, err
	}
	for {
		err := ping(ctx, url)
		if err == nil {
			return postmaster, nil
		}
		if !stillStarting(err) {
			return nil, errors.Join(err, postmaster.stop())
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), postmaster.stop())
		case <-postmaster.exited:
			return nil, c.failure(postmaster)
		case <-time.After(pollInterval):
		}
	}
}

// stillStarting is false once the server has refused a session for a reason that waiting will not cure.
func stillStarting(err error) bool {
	var pgErr interface{ SQLState() string }
	return !errors.As(err, &pgErr) || pgErr.SQLState() == pgerrcode.CannotConnectNow
}

// run starts a program on a directory of the cluster's home. It and its children inherit the lock.
func (c *cluster) run(lock *os.File, program, dir string, args ...string) (*process, error) {
	log, err := os.OpenFile(c.paths.log(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the log: %w", err)
	}
	defer func() { _ = log.Close() }()
	home, err := os.Open(c.paths.home())
	if err != nil {
		return nil, fmt.Errorf("open the cluster: %w", err)
	}
	defer func() { _ = home.Close() }()

	homePath := c.paths.home()
	if c.account != nil {
		// The account cannot pass through root's directories, but it can start from an open one.
		homePath = "/proc/self/fd/3"
	}
	cmd := command(filepath.Join(c.bin, program), c.account, append([]string{"-D", filepath.Join(homePath, dir)}, args...)...)
	cmd.ExtraFiles = []*os.File{home, lock}
	cmd.Stdout, cmd.Stderr = log, log
	return startProcess(cmd)
}

// command passes on none of Earshot's secrets, and no PG variable meant for another server.
func command(path string, account *syscall.Credential, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = processAttributes(account)
	return cmd
}

// failure explains an exit with the end of the log.
func (c *cluster) failure(p *process) error {
	const shown = 1500
	log, err := os.ReadFile(c.paths.log())
	tail := strings.TrimSpace(string(log[max(0, len(log)-shown):]))
	return errors.Join(fmt.Errorf("%s ended (%s); %s says:\n%s", p.cmd.Path, p.cmd.ProcessState, c.paths.log(), tail), err)
}
