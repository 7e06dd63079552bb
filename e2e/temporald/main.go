// Command temporald runs only the embedded Temporal server. Tests and benchmarks use it as an outside
// Temporal that they can stop, kill and replace. Once ready, it prints its address as one line.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"earshot/internal/embedded/temporal"
)

func main() {
	var opts temporal.Options
	flag.StringVar(&opts.DatabaseURL, "database-url", "", "Postgres URL (required)")
	flag.StringVar(&opts.Address, "address", "", "loopback host:port to listen on (default: a free port)")
	flag.StringVar(&opts.Namespace, "namespace", "default", "namespace to register")
	flag.Parse()
	if opts.DatabaseURL == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(opts); err != nil {
		fmt.Fprintln(os.Stderr, "temporald:", err)
		os.Exit(1)
	}
}

func run(opts temporal.Options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := temporal.Start(ctx, opts)
	if err != nil {
		return err
	}
	fmt.Println(server.Address())
	<-ctx.Done()
	return server.Stop()
}
