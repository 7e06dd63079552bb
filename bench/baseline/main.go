// Command baseline is what the benchmark compares Earshot with: the least that its libraries can do.
// With -listen it is a bare Echo and pgx server. With -temporal it runs empty workflows, and prints
// their latencies as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"time"
)

func main() {
	var run workflowRun
	listen := flag.String("listen", "", "serve HTTP on this address")
	databaseURL := flag.String("database-url", "", "the empty database that the server uses")
	flag.StringVar(&run.address, "temporal", "", "run workflows on this Temporal")
	flag.BoolVar(&run.local, "local", false, "use local activities and eager starts")
	flag.IntVar(&run.inFlight, "in-flight", 1, "workflows at once")
	flag.DurationVar(&run.duration, "for", 10*time.Second, "how long to run workflows")
	flag.Parse()

	var err error
	if *listen != "" {
		err = serveHTTP(context.Background(), *databaseURL, *listen)
	} else {
		err = printLatencies(run)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "baseline:", err)
		os.Exit(1)
	}
}

func printLatencies(run workflowRun) error {
	took, err := run.latencies(context.Background())
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(took)
}
