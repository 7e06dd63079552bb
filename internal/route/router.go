package route

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Router is safe for concurrent use.
type Router struct {
	cfg *config.Live

	mu     sync.Mutex
	parsed map[string]parsed
}

type parsed struct {
	changedAt time.Time
	repo      *Repository
}

// New returns a router that follows the configuration as it is reloaded.
func New(cfg *config.Live) *Router { return &Router{cfg: cfg, parsed: map[string]parsed{}} }

// Route decides where a problem goes. An unknown workspace gives a route with only a reason.
func (r *Router) Route(ctx context.Context, q *store.Queries, in Case) (domain.Route, error) {
	routing := Route(r.cfg.Get(), in)
	repo, err := r.repository(ctx, q, strings.ToLower(routing.Repo()))
	if err != nil && !store.IsNotFound(err) {
		return domain.Route{}, fmt.Errorf("read the owners of %s: %w", routing.Repo(), err)
	}
	return routing.Decide(repo), nil
}

// RouteProblem is Route for a stored problem, by one of its reports and the record of that report's call.
func (r *Router) RouteProblem(
	ctx context.Context, q *store.Queries, p *store.Problem, report domain.Submission, record *domain.GatewayRecord,
) (domain.Route, error) {
	return r.Route(ctx, q, Case{
		Workspace: p.Workspace, Report: report, Gateway: record, Criticality: p.Criticality, Adjustment: p.Adjustment,
	})
}

// repository holds no lock while it queries, since its caller may hold row locks.
func (r *Router) repository(ctx context.Context, q *store.Queries, name string) (*Repository, error) {
	if name == "" {
		return nil, nil
	}
	changedAt, err := q.RepositoryChangedAt(ctx, name)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	known, ok := r.parsed[name]
	r.mu.Unlock()
	if ok && known.changedAt.Equal(changedAt) {
		return known.repo, nil
	}
	row, err := q.RepositoryOwnership(ctx, name)
	if err != nil {
		return nil, err
	}
	known = parsed{changedAt: row.ChangedAt, repo: NewRepository(row.Codeowners, row.Files)}
	if faults := known.repo.Faults(); len(faults) > 0 {
		slog.Warn("CODEOWNERS has lines that cannot be read", "repository", name, "lines", len(faults), "first", faults[0])
	}
	r.mu.Lock()
	r.parsed[name] = known
	r.mu.Unlock()
	return known.repo, nil
}
