package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"earshot/e2e/rig"
)

const (
	tries          = 20
	operatorWithin = 100 * time.Millisecond
)

// target is what one try acts on. Each of its fields stands for its name in braces.
type target struct {
	Problem, Other, Report, Duplicate, Stray string
	Operation, Source, Agent, Word, Day      string
	// Largest is the problem with the most reports, and Member one of them.
	Largest, Member string
}

func (t target) fill(call string, escape func(string) string) string {
	return strings.NewReplacer(
		"{problem}", t.Problem, "{other}", t.Other, "{report}", t.Report, "{duplicate}", t.Duplicate, "{stray}", t.Stray,
		"{operation}", escape(t.Operation), "{source}", t.Source, "{agent}", t.Agent, "{word}", t.Word, "{day}", t.Day,
		"{largest}", t.Largest, "{member}", t.Member,
	).Replace(call)
}

// moveWithin is the target for handing over or merging the largest problem.
const moveWithin = time.Second

// targetsSQL picks open problems of middling size from all over the database, two for each try.
const targetsSQL = `
WITH chosen AS (
    SELECT id, operation, agents[1] AS agent, first_seen, row_number() OVER () - 1 AS n FROM (
        SELECT * FROM problems WHERE status = 'open' AND snooze IS NULL AND workspace = 'default' AND report_count BETWEEN 10 AND 500
        ORDER BY random() LIMIT 2 * $1
    ) p
), largest AS (SELECT id FROM problems ORDER BY report_count DESC LIMIT 1)
SELECT p.id, o.id, r.ids[1], r.ids[2], r.ids[3], p.operation, r.source, p.agent, r.word, p.first_seen::date::text, largest.id,
       (SELECT id FROM reports WHERE problem_id = largest.id AND rejected_at IS NULL ORDER BY id OFFSET 10 + p.n LIMIT 1)
FROM chosen p JOIN chosen o ON o.n = p.n + $1, largest, LATERAL (
    SELECT array_agg(id ORDER BY id) AS ids, max(source) AS source, max(substring(title FROM '([a-z]{8})_')) AS word
    FROM reports WHERE problem_id = p.id AND rejected_at IS NULL
) r`

func (b *bench) operators(ctx context.Context) error {
	databaseURL, err := b.largeDatabase(ctx)
	if err != nil {
		return err
	}
	w, err := b.newOutsideWorld(ctx, databaseURL)
	if err != nil {
		return err
	}
	rows, err := w.db.Query(ctx, targetsSQL, tries)
	if err != nil {
		return fmt.Errorf("choose problems: %w", err)
	}
	targets, err := pgx.CollectRows(rows, pgx.RowToStructByPos[target])
	if err != nil || len(targets) < tries {
		return errors.Join(errors.New("the database has too few problems to act on"), err)
	}
	browser, err := w.signIn()
	if err := errors.Join(err, b.settle(ctx, w.temporal)); err != nil {
		return err
	}
	return errors.Join(
		b.timeCalls(ctx, "operator lists and searches", reads(), targets, w.callAPI),
		b.timeCalls(ctx, "dashboard pages", pages, targets, func(t target, path string) error { return w.browse(browser, t.fill(path, url.QueryEscape)) }),
		b.timeCalls(ctx, "CLI calls", commandLines, targets, w.callCLI),
		b.timeCalls(ctx, "operator commands", commands, targets, w.callAPI),
		b.timeCalls(ctx, "commands on the largest problem", largestCommands, targets, w.callAPI),
		b.timeCalls(ctx, "commands that rewrite a source", sourceCommands, targets[:1], w.callAPI),
		b.timeCallsWithin(ctx, moveWithin, "hand-overs, merges and undos of the largest problem", largestMoves, targets[:1], w.callAPI),
	)
}

// timeCalls makes every call on every target, and prints the call whose p95 is worst.
func (b *bench) timeCalls(ctx context.Context, what string, calls []string, targets []target, do func(target, string) error) error {
	return b.timeCallsWithin(ctx, operatorWithin, what, calls, targets, do)
}

func (b *bench) timeCallsWithin(
	ctx context.Context, within time.Duration, what string, calls []string, targets []target, do func(target, string) error,
) error {
	times := map[string][]time.Duration{}
	for _, t := range targets {
		for _, call := range calls {
			began := time.Now()
			if err := cmp.Or(ctx.Err(), do(t, call)); err != nil {
				return fmt.Errorf("%s: %w", call, err)
			}
			times[call] = append(times[call], time.Since(began))
		}
	}
	p95 := func(call string) time.Duration { return percentile(times[call], 95) }
	slowest := slices.SortedFunc(slices.Values(calls), func(a, b string) int { return cmp.Compare(p95(b), p95(a)) })
	b.printTime(fmt.Sprintf("Slowest of %d %s at that size, p95", len(calls), what), p95(slowest[0]), "", within)
	for i, call := range slowest {
		if i < 3 || p95(call) > within {
			b.note("`%s`: p95 %s, median %s", call, ms(p95(call)), ms(percentile(times[call], 50)))
		}
	}
	return nil
}

// callAPI reads a path, or posts to it if a body follows.
func (w *world) callAPI(t target, call string) error {
	method := http.MethodGet
	path, body, posts := strings.Cut(t.fill(call, url.QueryEscape), " ")
	if posts {
		method = http.MethodPost
	}
	reply, err := w.Do(method, "/ops/v1"+path, body)
	if err == nil && reply.Status != http.StatusOK {
		return fmt.Errorf("answered %d: %s", reply.Status, reply.Body)
	}
	return err
}

func (w *world) callCLI(t target, line string) error {
	args := strings.Fields(t.fill(line, url.QueryEscape))
	if out, err := rig.Command(w.Path, []string{"EARSHOT_URL=" + w.URL, "EARSHOT_TOKEN=" + w.Token}, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// signIn returns a browser that follows no redirect, so that the sign-in page cannot pass for another.
func (w *world) signIn() (*http.Client, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Jar: jar, Timeout: rig.Patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.PostForm(w.URL+"/login", url.Values{"token": {w.Token}})
	if err != nil {
		return nil, fmt.Errorf("sign in: %w", err)
	}
	return browser, response.Body.Close()
}

func (w *world) browse(browser *http.Client, path string) error {
	response, err := browser.Get(w.URL + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
