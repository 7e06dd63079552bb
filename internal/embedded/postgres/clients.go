package postgres

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Clients returns the directories whose pg_dump and pg_restore can work with a server of that major version: its
// own first, then ever newer ones. They need hold no server. With none installed, the pinned build may do.
func Clients(ctx context.Context, serverMajor int) ([]string, error) {
	f := newFinder(nil)
	f.candidates = append(f.candidates, filepath.SplitList(os.Getenv("PATH"))...)
	f.download = newDownload(os.Geteuid() == 0)
	return f.clients(ctx, serverMajor)
}

func (f finder) clients(ctx context.Context, serverMajor int) ([]string, error) {
	majors := map[string]int{}
	var dirs []string
	for _, dir := range f.candidates {
		if _, seen := majors[dir]; seen || !filepath.IsAbs(dir) {
			continue
		}
		majors[dir], _ = runVersion(filepath.Join(dir, "pg_dump"), nil)
		if majors[dir] >= serverMajor {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) > 0 {
		slices.SortStableFunc(dirs, func(a, b string) int { return majors[a] - majors[b] })
		return dirs, nil
	}
	missing := fmt.Errorf("the server is Postgres %[1]d, and no pg_dump of that version or later is installed "+
		"(apt install postgresql-client-%[1]d, brew install libpq)", serverMajor)
	if pinned, _ := strconv.Atoi(pinnedMajor()); pinned < serverMajor {
		return nil, missing
	}
	dir, err := f.download.fetch(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("%w, and %w", missing, err)
	}
	return []string{dir}, nil
}
