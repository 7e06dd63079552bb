package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/bench/workload"
	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/wait"
)

const (
	feedEvery = 200 * time.Millisecond
	warmUp    = 3 * time.Second

	// sinceStart selects the submissions that a world was sent: ids sort by time.
	sinceStart = `(SELECT triaged_at, problem_id, body FROM reports WHERE id >= $1
		UNION ALL SELECT triaged_at, problem_id, body FROM observations WHERE id >= $2) AS sent`
)

// feed is a load that keeps a backlog waiting, so that triage never runs dry and intake goes on beside it.
type feed struct {
	next    func() request
	backlog int
}

const reportBacklog = 300

// reportFeed sends reports of which nine in ten repeat an earlier text.
func reportFeed(s *workload.Stream) feed {
	return feed{next: func() request { return post(protocol.FeedbackPath, s.Source(), s.Repeating()) }, backlog: reportBacklog}
}

func (w *world) backlog(ctx context.Context) (int, error) {
	return w.count(ctx, "SELECT count(*) FROM outbox")
}

// keepFed runs a feed for a time.
func (w *world) keepFed(ctx context.Context, f feed, d time.Duration) error {
	for until := time.Now().Add(d); time.Now().Before(until); {
		if err := w.topUp(ctx, f); err != nil {
			return err
		}
		if err := wait.For(ctx, min(feedEvery, time.Until(until))); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) topUp(ctx context.Context, f feed) error {
	waiting, err := w.backlog(ctx)
	if err == nil {
		err = w.submit(ctx, take(f.backlog-waiting, f.next))
	}
	return err
}

// triageRate runs a feed, checks that all of it was triaged, and returns how many were each second.
func (w *world) triageRate(ctx context.Context, what string, f feed, d time.Duration) (float64, error) {
	if err := w.bench.settle(ctx, w.temporal); err != nil {
		return 0, err
	}
	// The first submission waits for the worker to read the stored problems.
	if err := w.submit(ctx, take(1, f.next)); err != nil {
		return 0, err
	}
	if err := errors.Join(w.drain(ctx), w.keepFed(ctx, f, warmUp)); err != nil {
		return 0, err
	}
	from := time.Now()
	used, err := w.bench.costOf(ctx, w.pids(), w.temporal, func() error { return w.keepFed(ctx, f, d) })
	until := time.Now()
	if err := errors.Join(err, w.drain(ctx), w.checkTriaged(ctx)); err != nil {
		return 0, err
	}
	triaged, err := w.countSent(ctx, "triaged_at BETWEEN $3 AND $4", from, until)
	if err != nil {
		return 0, err
	}
	created, err := w.count(ctx, "SELECT count(*) FROM problems WHERE first_seen BETWEEN $1 AND $2", from, until)
	w.bench.note("%s, each of %d (%d new problems): %s", what, triaged, created, used.each(triaged))
	return float64(triaged) / until.Sub(from).Seconds(), err
}

// drain waits until nothing is left to triage.
func (w *world) drain(ctx context.Context) error {
	for until := time.Now().Add(rig.Patience); ; {
		waiting, err := w.backlog(ctx)
		if err != nil || waiting == 0 {
			return err
		}
		if time.Now().After(until) {
			return fmt.Errorf("%d submissions are still not triaged\n%s", waiting, w.Output())
		}
		if err := wait.For(ctx, feedEvery); err != nil {
			return err
		}
	}
}

func (w *world) countSent(ctx context.Context, condition string, args ...any) (int, error) {
	first := []any{domain.FirstID(domain.ReportPrefix, w.started), domain.FirstID(domain.ObservationPrefix, w.started)}
	return w.count(ctx, "SELECT count(*) FROM "+sinceStart+" WHERE "+condition, append(first, args...)...)
}

func (w *world) checkStored(ctx context.Context) error {
	return w.checkAll(ctx, "stored without their secrets", "strpos(body::text, $3) = 0", workload.SecretPrefix)
}

func (w *world) checkTriaged(ctx context.Context) error {
	return w.checkAll(ctx, "triaged into a problem", "triaged_at IS NOT NULL AND problem_id IS NOT NULL")
}

func (w *world) checkAll(ctx context.Context, what, condition string, args ...any) error {
	n, err := w.countSent(ctx, condition, args...)
	if err == nil && n != w.accepted {
		return fmt.Errorf("%d submissions were accepted, but %d are %s", w.accepted, n, what)
	}
	return err
}
