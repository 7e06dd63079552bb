package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// stall is how long the backlog may stand still. It is well above any lease or timeout that holds up triage.
const stall = 90 * time.Second

// checker compares the ledger with what Earshot, its destinations and Temporal show.
type checker struct {
	*traffic
	*verdict
	// receipts are by receipt id, and problems by their own.
	receipts map[string]domain.Receipt
	problems map[string]query.ProblemDetail
}

func check(ctx context.Context, s *site, t *traffic) (*verdict, error) {
	c := &checker{traffic: t, verdict: &verdict{refusals: t.refusals}}
	ended := time.Now()
	c.note("%d faults in %s; %d requests were tried again, %d after a 503, the slowest of which took %s",
		s.faults, ended.Sub(s.began).Round(time.Second), t.retries, t.refusals, t.slowestRefusal.Round(time.Millisecond))
	s.log.Print("waiting for the backlog")
	found, err := c.awaitBacklog(ctx)
	if err != nil {
		return nil, err
	}
	s.log.Print("checking")
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	found = append(append(found, c.checkSubmissions(ctx)...), c.checkCommands(ctx)...)

	late, err := c.awaitSettled(ctx)
	if err != nil {
		return nil, err
	}
	c.notePublished(c.readPublished(ctx))
	c.note("PagerDuty had %d pages in %d events, and the webhook %d requests",
		len(s.pager.Alerts()), len(s.pager.Events()), len(s.hook.Requests()))
	c.note("everything had come right, or was given up on, %s after the last request", time.Since(ended).Round(time.Second))
	leaks, err := c.checkSecrets(ctx)
	if err != nil {
		return nil, err
	}
	for _, more := range []findings{t.findings, found, late, c.checkLimits(), leaks} {
		c.verdict.findings = append(c.verdict.findings, more...)
	}
	return c.verdict, nil
}

// awaitSettled gives what is published, which lags by design, time to come right and the workflows time to end.
func (c *checker) awaitSettled(ctx context.Context) (findings, error) {
	progress := rate.Sometimes{Interval: 15 * time.Second}
	for deadline := time.Now().Add(c.site.patience); ctx.Err() == nil; pause(ctx, time.Second) {
		found, last := c.checkPublished(ctx, c.readPublished(ctx)), time.Now().After(deadline)
		paging, err := c.checkPagesAndEvents(ctx)
		if err != nil {
			return nil, err
		}
		if found = append(found, paging...); len(found) == 0 || last {
			stuck, err := c.checkWorkflows(ctx)
			if found = append(found, stuck...); len(found) == 0 || last || err != nil {
				return found, err
			}
		}
		progress.Do(func() { c.site.log.Printf("waiting on %d things, such as: %s", len(found), found[len(found)-1].text) })
	}
	return nil, ctx.Err()
}

// awaitBacklog waits for the outbox to empty, for as long as it keeps shrinking. The operator API counts only its submissions.
func (c *checker) awaitBacklog(ctx context.Context) (found findings, err error) {
	for least, moved := int64(-1), time.Now(); ; pause(ctx, time.Second/2) {
		var entries int64
		if err := c.site.withDatabase(ctx, "", func(conn *pgx.Conn) error {
			return conn.QueryRow(ctx, "SELECT count(*) FROM outbox").Scan(&entries)
		}); err != nil {
			return nil, fmt.Errorf("count the outbox: %w", err)
		}
		if entries == 0 {
			return nil, nil
		}
		if least < 0 || entries < least {
			least, moved = entries, time.Now()
		}
		if time.Since(moved) > stall {
			found.add(nothingStuck, "%d outbox entries do not move: %+v", entries, one[query.Parked](ctx, c, "/parked").Jobs)
			return found, nil
		}
	}
}

// read fetches every receipt and problem.
func (c *checker) read(ctx context.Context) error {
	c.receipts, c.problems = map[string]domain.Receipt{}, map[string]query.ProblemDetail{}
	var reading errgroup.Group
	reading.SetLimit(agents)
	for _, s := range slices.Concat(c.reports, c.observations) {
		reading.Go(func() error {
			receipt := c.receipt(ctx, s, "")
			c.record(func() { c.receipts[s.ID] = receipt })
			return ctx.Err()
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	timelines, err := c.site.timelines(ctx)
	if err != nil {
		return fmt.Errorf("read the timelines: %w", err)
	}
	for _, filter := range []string{"/problems?sort=newest", "/problems?sort=newest&resolution=merged"} {
		for _, listed := range all[query.Problem](ctx, c, filter) {
			p := one[query.ProblemDetail](ctx, c, "/problems/"+listed.ID)
			p.Timeline = timelines[listed.ID]
			c.problems[listed.ID] = p
		}
	}
	return nil
}

// timelines reads Postgres, since the operator API gives only the end of a long timeline.
func (s *site) timelines(ctx context.Context) (map[string][]query.Entry, error) {
	timelines := map[string][]query.Entry{}
	return timelines, s.withDatabase(ctx, "", func(conn *pgx.Conn) error {
		var e query.Entry
		rows, _ := conn.Query(ctx, "SELECT problem_id, at, kind, actor FROM events ORDER BY at, id")
		_, err := pgx.ForEachRow(rows, []any{&e.ProblemID, &e.At, &e.Kind, &e.Actor}, func() error {
			timelines[e.ProblemID] = append(timelines[e.ProblemID], e)
			return nil
		})
		return err
	})
}

// one reads an item from the operator API.
func one[T any](ctx context.Context, c *checker, path string) T {
	var answer struct{ Data T }
	c.call(ctx, http.MethodGet, "/ops/v1"+path, nil, &answer)
	return answer.Data
}

// all reads every page of a list. The path has a query already.
func all[T any](ctx context.Context, c *checker, path string) (items []T) {
	for cursor := ""; ; {
		var page query.Page[T]
		c.call(ctx, http.MethodGet, fmt.Sprintf("/ops/v1%s&limit=%d%s", path, query.MaxLimit, cursor), nil, &page)
		if items = append(items, page.Data...); page.NextCursor == nil {
			return items
		}
		cursor = "&cursor=" + url.QueryEscape(*page.NextCursor)
	}
}
