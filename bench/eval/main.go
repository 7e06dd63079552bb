// Eval measures how well Earshot finds duplicates, by streaming labelled reports through intake and triage
// on a Postgres of its own. It fails when a figure misses its target.
//
//	eval [-orders N] [-others 'FILE...'] FILE...
//	eval -others 'FILE...' -fit WEIGHTS
//
// Each FILE holds the labelled reports about one product, or a tracker's bugs. A product that is among the others
// is measured with weights fitted to the rest of them, and any other with the weights that Earshot ships.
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
	"strings"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/embedded/postgres"
)

var errMissed = errors.New("a figure missed its target")

func main() {
	orders := flag.Int("orders", 3, "how many shuffled orders to stream each product in")
	others := flag.String("others", "", "the files of the products to fit weights to")
	weights := flag.String("fit", "", "write weights to this file, and measure nothing")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *orders, strings.Fields(*others), *weights, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, orders int, others []string, weights string, paths []string) error {
	model := embedding.New(embedding.CacheDir())
	if err := model.Load(ctx); err != nil {
		return fmt.Errorf("%w: run `make model`", err)
	}
	t, err := readTraining(ctx, model, others)
	if err != nil {
		return err
	}
	if weights != "" {
		return t.write(weights)
	}
	return measureAll(ctx, evaluation{orders: orders, model: model}, t, paths)
}

func measureAll(ctx context.Context, e evaluation, t training, paths []string) (err error) {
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

	e.create = databasesOn(ctx, server.URL())
	var figures []figure
	for _, path := range paths {
		p, err := readProduct(path)
		if err != nil {
			return err
		}
		e.weights = t.weightsFor(p.name)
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
