// Command gateway measures what the MCP gateway adds to a successful call. Direct calls and calls through the built
// binary take turns on kept-alive connections, so both meet the same load on the machine.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"earshot/api/mcp/mcptest"
	"earshot/e2e/rig"
)

const (
	warmUp = 200
	target = time.Millisecond
)

var calls = flag.Int("calls", 3000, "calls to time each way")

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *calls < 1 {
		return errors.New("-calls must be at least 1")
	}
	bin, err := rig.Build()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "earshot-bench-")
	if err != nil {
		return fmt.Errorf("make a working folder: %w", err)
	}
	defer os.RemoveAll(dir)
	description := filepath.Join(dir, "shop.yaml")
	if err := os.WriteFile(description, mcptest.Description, 0o600); err != nil {
		return fmt.Errorf("write the description: %w", err)
	}
	rest, tools := httptest.NewServer(mcptest.REST()), httptest.NewServer(mcptest.Streamable(mcptest.MCP(), mcptest.Stateless))
	defer rest.Close()
	defer tools.Close()
	server := rig.NewServer(bin, "api", "EARSHOT_DATA_DIR="+filepath.Join(dir, "data"))
	server.Args = append(server.Args, "--openapi", description, "--upstream", rest.URL, "--mcp", tools.URL)
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()

	fmt.Printf("| Deployment | Direct, median | Through the gateway, median | Added | Added at p99 | At most %s |\n|---|---|---|---|---|---|\n", target)
	return errors.Join(
		measure("`openapi`", probe{method: http.MethodGet, url: rest.URL + "/orders/ord_1", want: "1250"}, toolCall(server.URL+"/mcp/api", "getOrder", "1250")),
		measure("`mcp`", toolCall(tools.URL, "stock", "7 in stock"), toolCall(server.URL+"/mcp/tools", "stock", "7 in stock")),
	)
}

// probe is a request, and text that only a successful reply holds.
type probe struct {
	method, url, body, want string
	header                  http.Header
}

// toolCall is written by hand, so that no client library's own time is in the figure.
func toolCall(url, name, want string) probe {
	return probe{
		method: http.MethodPost, url: url, want: want,
		body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":{"id":"ord_1"},"_meta":{` +
			`"io.modelcontextprotocol/protocolVersion":"` + mcptest.Stateless + `","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}}}`,
		header: http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Mcp-Protocol-Version": {mcptest.Stateless}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {name},
		},
	}
}

func (p probe) time() (time.Duration, error) {
	request, err := http.NewRequest(p.method, p.url, strings.NewReader(p.body))
	if err != nil {
		return 0, fmt.Errorf("build the request: %w", err)
	}
	if p.header != nil {
		request.Header = p.header
	}
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, fmt.Errorf("call: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	took := time.Since(began)
	if err != nil || !bytes.Contains(body, []byte(p.want)) {
		return 0, errors.Join(fmt.Errorf("%s answered %d: %s", p.url, response.StatusCode, body), err)
	}
	return took, nil
}

func measure(name string, direct, through probe) error {
	var times [2][]time.Duration
	for round := range warmUp + *calls {
		for i, p := range []probe{direct, through} {
			took, err := p.time()
			if err != nil {
				return err
			}
			if round >= warmUp {
				times[i] = append(times[i], took)
			}
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	median, tail := *calls/2, *calls*99/100
	added, verdict := times[1][median]-times[0][median], "met"
	if added > target {
		verdict = "MISSED"
	}
	ms := func(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", name, ms(times[0][median]), ms(times[1][median]), ms(added), ms(times[1][tail]-times[0][tail]), verdict)
	return nil
}
