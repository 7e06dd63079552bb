// Eval measures how well Earshot finds duplicates, by streaming labelled reports through intake and triage
// on a Postgres of its own. It fails when a figure misses its target.
//
//	eval [-data DIR] [FILE...]
//
// Each FILE holds more agents' reports, which are measured with no target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"

	"earshot/internal/embedded/postgres"
)

var errMissed = errors.New("a figure missed its target")

func main() {
	dir := flag.String("data", "", "the folder of agent-reports.jsonl and the trackers' files")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *dir, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string, extra []string) (err error) {
	// Under /tmp, because the path of a socket must be short.
	scratch, err := os.MkdirTemp("/tmp", "earshot-eval-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	server, err := postgres.Start(ctx, scratch)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()

	figures, err := measure(ctx, databasesOn(ctx, server.URL()), dir, extra)
	if err != nil {
		return err
	}
	return report(os.Stdout, figures)
}

func measure(ctx context.Context, create newDatabase, dir string, extra []string) (figures []figure, err error) {
	if dir != "" {
		if figures, err = measureAgents(ctx, create, filepath.Join(dir, "agent-reports.jsonl"), agentReportTargets); err != nil {
			return nil, err
		}
		for _, tr := range trackers {
			f, err := measureTracker(ctx, create, dir, tr)
			if err != nil {
				return nil, err
			}
			figures = append(figures, f)
		}
	}
	for _, path := range extra {
		more, err := measureAgents(ctx, create, path, agentTargets{})
		if err != nil {
			return nil, err
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

func databasesOn(ctx context.Context, serverURL string) newDatabase {
	count := 0
	return func() (string, error) {
		address, err := url.Parse(serverURL)
		if err != nil {
			return "", err
		}
		conn, err := pgx.Connect(ctx, serverURL)
		if err != nil {
			return "", err
		}
		count++
		name := fmt.Sprint("eval_", count)
		_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
		address.Path = "/" + name
		// Only the grouping is measured, so commits need not wait for the disk.
		return address.String() + "&synchronous_commit=off", errors.Join(err, conn.Close(ctx))
	}
}

func report(out io.Writer, figures []figure) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DATA\tMEASURE\tEARSHOT\tTARGET\tBASELINES")
	for _, f := range figures {
		target := fmt.Sprintf("%.3f met", f.target)
		if f.missed() {
			target = fmt.Sprintf("%.3f MISSED", f.target)
		} else if f.target == 0 {
			target = "none"
		}
		fmt.Fprintf(table, "%s\t%s\t%.3f\t%s\t%s\n", f.data, f.measure, f.value, target, f.baselines)
	}
	if err := table.Flush(); err != nil || !slices.ContainsFunc(figures, figure.missed) {
		return err
	}
	return errMissed
}
