package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/grouping"
	"earshot/internal/match"
	"earshot/internal/problems"
	"earshot/internal/store"
)

// cluster is the observations of a batch that say the same thing, and so are matched once.
type cluster struct {
	item
	observations []*store.Observation
}

// filing gives observations by the id of their problem. Those under "" join none.
type filing map[string][]*store.Observation

// Observe triages a batch of observations.
func (p *Pipeline) Observe(ctx context.Context, ids []string) error {
	rows, err := p.db.ListUntriagedObservations(ctx, ids)
	if err != nil {
		return fmt.Errorf("read observations: %w", err)
	}
	joining := filing{}
	unmatched, err := p.matchAll(ctx, p.clusters(rows, joining), joining)
	if err != nil {
		return err
	}
	for _, c := range unmatched {
		found, err := p.find(ctx, p.db.Queries, c.item)
		if err != nil {
			return fmt.Errorf("find duplicates: %w", err)
		}
		if found.ProblemID != "" || c.isCallersFault() {
			joining[found.ProblemID] = append(joining[found.ProblemID], c.observations...)
			continue
		}
		// Founding has its own short transaction, since it holds up the workspace's other founders.
		if err := p.db.InTx(ctx, func(q *store.Queries) error { return p.foundFrom(ctx, q, c) }); err != nil {
			return err
		}
	}
	return p.db.InTx(ctx, func(q *store.Queries) error {
		if err := join(ctx, q, joining); err != nil {
			return err
		}
		return q.FinishEntriesOf(ctx, ids)
	})
}

// matchAll files the clusters that match a problem as things stand, in one search for each pool, and returns the rest.
func (p *Pipeline) matchAll(ctx context.Context, clusters []*cluster, joining filing) (rest []*cluster, err error) {
	byPool := map[grouping.Pool][]*cluster{}
	for _, c := range clusters {
		if c.callOnly {
			rest = append(rest, c)
		} else {
			byPool[c.pool] = append(byPool[c.pool], c)
		}
	}
	for pool, pooled := range byPool {
		docs := make([]*match.Doc, len(pooled))
		for i, c := range pooled {
			docs[i] = c.doc
		}
		matches, err := p.index.FindAll(ctx, p.db.Queries, pool, docs)
		if err != nil {
			return nil, fmt.Errorf("find duplicates: %w", err)
		}
		for i, found := range matches {
			if found.ProblemID == "" {
				rest = append(rest, pooled[i])
			} else {
				joining[found.ProblemID] = append(joining[found.ProblemID], pooled[i].observations...)
			}
		}
	}
	return rest, nil
}

func (p *Pipeline) clusters(rows []store.ListUntriagedObservationsRow, joining filing) []*cluster {
	type key struct {
		pool        grouping.Pool
		fingerprint string
		callOnly    bool
	}
	var clusters []*cluster
	byKey := map[key]*cluster{}
	for i := range rows {
		o := &rows[i].Observation
		if rows[i].Blocked {
			joining[""] = append(joining[""], o)
			continue
		}
		it := p.describe(o.ID, o.Origin, o.Body, o.Gateway, o.ReceivedAt)
		it.callOnly = o.Via == domain.ViaGateway
		k := key{it.pool, it.doc.Fingerprint, it.callOnly}
		if byKey[k] == nil {
			byKey[k] = &cluster{item: it}
			clusters = append(clusters, byKey[k])
		}
		byKey[k].observations = append(byKey[k].observations, o)
	}
	return clusters
}

// isCallersFault spots failed calls with a 4xx. Every API has those, so they count only once an agent has complained.
func (c *cluster) isCallersFault() bool { return c.callOnly && c.doc.Status/100 == 4 }

func (p *Pipeline) foundFrom(ctx context.Context, q *store.Queries, c *cluster) error {
	problem, found, err := p.found(ctx, q, c.item)
	if err != nil {
		return err
	}
	if found.ProblemID == "" {
		if err := p.route(ctx, q, problem, c.observations[0].Body, c.observations[0].Gateway); err != nil {
			return err
		}
		if !c.callOnly {
			if err := p.index.Learn(ctx, q, c.pool.Origin, problem.ID, c.id, c.doc); err != nil {
				return fmt.Errorf("index observation: %w", err)
			}
		}
	}
	return count(ctx, q, filing{problem.ID: c.observations}, map[string]*problems.Change{problem.ID: problem})
}

func join(ctx context.Context, q *store.Queries, joining filing) error {
	locked := map[string]*problems.Change{}
	survivors := filing{"": joining[""]}
	for _, id := range slices.Sorted(maps.Keys(joining)) {
		if id == "" {
			continue
		}
		problem, err := lockSurvivor(ctx, q, id)
		if err != nil {
			return err
		}
		locked[problem.ID] = problem
		survivors[problem.ID] = append(survivors[problem.ID], joining[id]...)
	}
	return count(ctx, q, survivors, locked)
}

// count marks the observations as triaged, and counts those that were not already.
func count(ctx context.Context, q *store.Queries, f filing, locked map[string]*problems.Change) error {
	var ids, problemIDs []string
	for problemID, observations := range f {
		for _, o := range observations {
			ids, problemIDs = append(ids, o.ID), append(problemIDs, problemID)
		}
	}
	filed, err := q.FileObservations(ctx, ids, problemIDs)
	if err != nil {
		return fmt.Errorf("file observations: %w", err)
	}
	slices.Sort(filed)
	for id, problem := range locked {
		if err := problem.AddObservations(ctx, bySourceAndHour(f[id], filed)); err != nil {
			return err
		}
		if err := problem.SaveArrivals(ctx); err != nil {
			return err
		}
	}
	return nil
}

func bySourceAndHour(observations []*store.Observation, filed []string) [][]*store.Observation {
	type key struct {
		source domain.Source
		via    domain.Via
		hour   time.Time
	}
	var runs [][]*store.Observation
	place := map[key]int{}
	for _, o := range observations {
		if _, ok := slices.BinarySearch(filed, o.ID); !ok {
			continue
		}
		k := key{o.Source, o.Via, o.ReceivedAt.Truncate(time.Hour)}
		if _, ok := place[k]; !ok {
			place[k], runs = len(runs), append(runs, nil)
		}
		runs[place[k]] = append(runs[place[k]], o)
	}
	return runs
}
