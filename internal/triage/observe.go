package triage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// cluster is the observations of a batch that say the same thing, and so are matched once.
type cluster struct {
	*item
	observations []*store.Observation
}

// errStaleBatch undoes a transaction that would count an observation twice, or one that is gone.
var errStaleBatch = errors.New("some of the observations were filed or deleted meanwhile")

// Observe triages a batch of observations.
func (p *Pipeline) Observe(ctx context.Context, ids []string) error {
	err := errStaleBatch
	for errors.Is(err, errStaleBatch) {
		err = p.observe(ctx, ids)
	}
	if err != nil {
		return err
	}
	return p.db.FinishEntriesOf(ctx, ids)
}

func (p *Pipeline) observe(ctx context.Context, ids []string) error {
	rows, err := p.db.ListUntriagedObservations(ctx, ids)
	if err != nil {
		return fmt.Errorf("read observations: %w", err)
	}
	clusters, blocked := p.clusters(rows)
	// Batches mostly want the same problems, so one is filed while the next is read.
	if err := p.observing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.observing.Release(1)
	err = p.fileClusters(ctx, clusters, blocked)
	for _, c := range clusters {
		if err == nil && c.postponed {
			err = p.fileClusters(ctx, []*cluster{c}, nil)
		}
	}
	return err
}

// clusters also returns the ids of the observations whose source is blocked.
func (p *Pipeline) clusters(rows []store.ListUntriagedObservationsRow) (clusters []*cluster, blocked []string) {
	type key struct {
		pool        dedupe.Pool
		fingerprint string
		errorCode   string
		callOnly    bool
	}
	byKey := map[key]*cluster{}
	for i := range rows {
		o := &rows[i].Observation
		if rows[i].Blocked {
			blocked = append(blocked, o.ID)
			continue
		}
		it := p.describe(o.ID, o.Origin, o.Body, o.Gateway, o.ReceivedAt)
		it.callOnly = o.Via == domain.ViaGateway
		k := key{it.pool, it.doc.Fingerprint, it.errorCode, it.callOnly}
		if byKey[k] == nil {
			byKey[k] = &cluster{item: it}
			clusters = append(clusters, byKey[k])
		}
		byKey[k].observations = append(byKey[k].observations, o)
	}
	return clusters, blocked
}

func (p *Pipeline) fileClusters(ctx context.Context, clusters []*cluster, blocked []string) error {
	items := make([]*item, len(clusters))
	for i, c := range clusters {
		items[i] = c.item
	}
	return p.db.InTx(ctx, func(q *store.Queries) error {
		changed, err := p.place(ctx, q, items)
		if err != nil {
			return err
		}
		ids, problemIDs := slices.Clone(blocked), make([]string, len(blocked))
		sure := make([]bool, len(blocked))
		for _, c := range clusters {
			problemID, err := p.joinCluster(ctx, q, c)
			if err != nil {
				return err
			}
			for _, o := range c.observations {
				if !c.postponed {
					ids, problemIDs = append(ids, o.ID), append(problemIDs, problemID)
					sure = append(sure, c.creates || c.found.Sure)
				}
			}
		}
		marked, err := q.FileObservations(ctx, ids, problemIDs, sure)
		if err != nil {
			return fmt.Errorf("file observations: %w", err)
		}
		if int(marked) != len(ids) {
			return errStaleBatch
		}
		return problem.SaveArrivals(ctx, q, changed)
	})
}

// joinCluster adds a cluster to the problem that it was given, and returns that problem's id, if any.
func (p *Pipeline) joinCluster(ctx context.Context, q *store.Queries, c *cluster) (string, error) {
	if c.problem == nil {
		return "", nil
	}
	for _, o := range c.observations {
		c.problem.AddObservation(o)
	}
	if !c.creates {
		return c.problem.ID, nil
	}
	if err := noteErrorCode(ctx, q, c.problem, c.observations[0].Gateway); err != nil {
		return "", err
	}
	if err := p.route(ctx, q, c.problem, c.observations[0].Body, c.observations[0].Gateway); err != nil {
		return "", err
	}
	return c.problem.ID, p.learn(ctx, q, c.item)
}
