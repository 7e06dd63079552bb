package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"earshot/api/mcp/mcptest"
	"earshot/e2e/rig"
)

const (
	gatewayWarmUp, gatewayCalls = 200, 3000
	gitHubDescription           = "e2e/node/node_modules/@octokit/openapi/generated/api.github.com.json"
)

// gateway measures what each kind of MCP deployment adds to a successful call, and how soon a large one is served.
func (b *bench) gateway(ctx context.Context) error {
	description := filepath.Join(b.scratch, "shop.yaml")
	if err := os.WriteFile(description, mcptest.Description, 0o600); err != nil {
		return fmt.Errorf("write the description: %w", err)
	}
	databaseURL, err := b.newDatabase(ctx)
	if err != nil {
		return err
	}
	serve := func(flags ...string) (url string, took time.Duration, err error) {
		server := rig.NewServer(b.bin, "api", "EARSHOT_DATA_DIR="+b.scratch, "EARSHOT_DATABASE_URL="+databaseURL)
		server.Args = append(server.Args, flags...)
		began := time.Now()
		err = b.start(&server.Process)
		return server.URL, time.Since(began), err
	}
	rest, tools := httptest.NewServer(mcptest.REST()), httptest.NewServer(mcptest.Streamable(mcptest.MCP(), mcptest.Stateless))
	defer rest.Close()
	defer tools.Close()
	url, _, err := serve("--openapi", description, "--upstream", rest.URL, "--mcp", tools.URL)
	if err != nil {
		return err
	}
	plainGet := toolProbe{method: http.MethodGet, url: rest.URL + "/orders/ord_1", want: "1250"}
	const order = `{"id":"ord_1"}`
	stock := func(url string) toolProbe { return toolCall(url, "stock", order, "7 in stock") }
	if err := errors.Join(
		b.overhead("an `openapi` deployment", plainGet, toolCall(url+"/mcp/api", "getOrder", order, "1250")),
		b.overhead("an `mcp` deployment", stock(tools.URL), stock(url+"/mcp/tools")),
	); err != nil {
		return err
	}

	if _, err := os.Stat(gitHubDescription); errors.Is(err, os.ErrNotExist) {
		b.note("GitHub's OpenAPI description was not loaded: run `make node-deps` first.")
		return nil
	}
	_, bare, bareErr := serve()
	_, took, err := serve("--openapi", gitHubDescription, "--upstream", rest.URL)
	if err := errors.Join(bareErr, err); err != nil {
		return err
	}
	b.printTime("Start to ready, serving GitHub's OpenAPI description", took, ms(bare)+", with no deployment", 3*time.Second)
	return nil
}

// overhead has the two calls take turns on kept-alive connections, so that both meet the same load on the machine.
func (b *bench) overhead(kind string, direct, through toolProbe) error {
	var times [2][]time.Duration
	for round := range gatewayWarmUp + gatewayCalls {
		for i, p := range []toolProbe{direct, through} {
			took, err := p.time()
			if err != nil {
				return err
			}
			if round >= gatewayWarmUp {
				times[i] = append(times[i], took)
			}
		}
	}
	base := percentile(times[0], 50)
	b.printTime("Added to a successful call by "+kind+", median", percentile(times[1], 50)-base, ms(base)+", the direct call", time.Millisecond)
	return nil
}

// toolProbe is a request, and text that only a successful reply holds.
type toolProbe struct {
	method, url, body, want string
	header                  http.Header
}

// toolCall is written by hand, so that no client library's own time is in the figure.
func toolCall(url, name, arguments, want string) toolProbe {
	return toolProbe{
		method: http.MethodPost, url: url, want: want,
		body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `,"_meta":{` +
			`"io.modelcontextprotocol/protocolVersion":"` + mcptest.Stateless + `","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}}}`,
		header: http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Mcp-Protocol-Version": {mcptest.Stateless}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {name},
		},
	}
}

func (p toolProbe) time() (time.Duration, error) {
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
	if err != nil || !bytes.Contains(body, []byte(p.want)) || bytes.Contains(body, []byte(`"isError":true`)) {
		return 0, errors.Join(fmt.Errorf("%s answered %d: %s", p.url, response.StatusCode, body), err)
	}
	return took, nil
}
