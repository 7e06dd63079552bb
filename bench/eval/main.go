// Eval measures how well Earshot finds duplicates, by streaming labelled reports through intake and triage
// on a Postgres of its own. It fails when a figure misses its target.
//
//	eval [-orders N] FILE...
//
// Each FILE holds the labelled reports about one product, or a tracker's bugs.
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
	"slices"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"

	"earshot/internal/embedded/postgres"
)

var errMissed = errors.New("a figure missed its target")

func main() {
	orders := flag.Int("orders", 5, "how many shuffled orders to stream each product in")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *orders, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, orders int, paths []string) (err error) {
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

	e := evaluation{create: databasesOn(ctx, server.URL()), orders: orders}
	var figures []figure
	for _, path := range paths {
		p, err := readProduct(path)
		if err != nil {
			return err
		}
		more, err := e.measure(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		figures = append(figures, more...)
	}
	return report(os.Stdout, figures)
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
