// Command conformance runs the official MCP conformance suite against the Go SDK's reference server, straight and
// through Earshot's proxy, and fails unless every check ends the same way.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"earshot/e2e/rig"
)

const (
	suite           = "e2e/node/node_modules/@modelcontextprotocol/conformance/dist/index.js"
	referenceServer = "github.com/modelcontextprotocol/go-sdk/conformance/everything-server"
)

var (
	node = flag.String("node", "node", "the Node.js to run the suite with, 22 or later")
	// The suite names each scenario's folder after the time at which it ran.
	timestamp = regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*$`)
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run() error {
	if exec.Command(*node, "-e", "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)").Run() != nil {
		return errors.New("the suite needs Node.js 22 or later: run make conformance NODE=/path/to/node")
	}
	bin, err := rig.Build()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "earshot-conformance-")
	if err != nil {
		return fmt.Errorf("make a working folder: %w", err)
	}
	defer os.RemoveAll(dir)
	reference := filepath.Join(dir, "reference")
	if output, err := exec.Command("go", "build", "-o", reference, referenceServer).CombinedOutput(); err != nil {
		return fmt.Errorf("build the reference server: %w\n%s", err, output)
	}
	return errors.Join(compare(bin, dir, reference, "2025-11-25", false), compare(bin, dir, reference, "2026-07-28", true))
}

func compare(bin rig.Binaries, dir, reference, revision string, stateless bool) (err error) {
	address := rig.FreeAddress()
	behind := &rig.Process{Path: reference, Args: []string{"-http=" + address, "-stateless=" + strconv.FormatBool(stateless)}}
	behind.Ready = func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}
	earshot := rig.NewServer(bin, "api", "EARSHOT_DATA_DIR="+filepath.Join(dir, "data"))
	earshot.Args = append(earshot.Args, "--mcp", "http://"+address+"/mcp")
	if err := earshot.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, earshot.Stop()) }()

	var results [2]checks
	for i, url := range []string{"http://" + address + "/mcp", earshot.URL + "/mcp/tools"} {
		// Some scenarios change the server, so each run has a new one.
		if err := behind.Start(); err != nil {
			return err
		}
		results[i], err = runSuite(url, revision, filepath.Join(dir, revision+"-"+strconv.Itoa(i)))
		behind.Kill()
		if err != nil {
			return err
		}
	}
	straight, proxied := results[0], results[1]
	fmt.Printf("%s straight:          %v\n%s through the proxy: %v\n", revision, straight.totals(), revision, proxied.totals())
	all := maps.Clone(straight)
	maps.Copy(all, proxied)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if straight[name].Status != proxied[name].Status {
			err = errors.Join(err, fmt.Errorf("%s %s: straight %+v, through the proxy %+v", revision, name, straight[name], proxied[name]))
		} else if all[name].Status == "FAILURE" {
			fmt.Printf("  fails both ways: %s\n", name)
		}
	}
	return err
}

type check struct{ ID, Status, ErrorMessage string }

// checks are a run's results, by scenario and check.
type checks map[string]check

func (c checks) totals() map[string]int {
	totals := map[string]int{}
	for _, result := range c {
		totals[result.Status]++
	}
	return totals
}

func runSuite(url, revision, dir string) (checks, error) {
	// The suite also exits with an error for a failed check, which its files tell of.
	output, runErr := exec.Command(*node, suite, "server", "--url", url, "--requirements", revision, "--output-dir", dir).CombinedOutput()
	files, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	if err != nil {
		return nil, fmt.Errorf("find the results: %w", err)
	}
	results := checks{}
	for _, file := range files {
		var listed []check
		data, err := os.ReadFile(file)
		if err := errors.Join(err, json.Unmarshal(data, &listed)); err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		scenario, seen := timestamp.ReplaceAllString(filepath.Base(filepath.Dir(file)), ""), map[string]int{}
		for _, result := range listed {
			// INFO entries are a log, not checks.
			if result.Status != "INFO" {
				seen[result.ID]++
				results[fmt.Sprintf("%s/%s#%d", scenario, result.ID, seen[result.ID])] = result
			}
		}
	}
	if results.totals()["SUCCESS"] == 0 {
		return nil, errors.Join(fmt.Errorf("no check passed against %s:\n%s", url, output), runErr)
	}
	return results, nil
}
