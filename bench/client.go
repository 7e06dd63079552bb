package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"earshot/bench/workload"
	"earshot/e2e/rig"
	"earshot/internal/intake/protocol"
)

const connections = 64

// request is a whole HTTP request, written out beforehand: the client shares the cores with the
// server, and whatever it spends makes a slow server look closer to a fast one.
type request []byte

func post(path, source string, body any) request {
	data, _ := json.Marshal(body) // The workload's types hold only text and numbers.
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nX-Forwarded-For: %s\r\nContent-Length: %d\r\n\r\n%s",
		path, source, len(data), data)
}

func get(path string) request {
	return fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
}

func reportsOf(s *workload.Stream) func() request {
	return func() request { return post(protocol.FeedbackPath, s.Source(), s.Report(s.Next())) }
}

func observationsOf(s *workload.Stream, fault func() workload.Fault) func() request {
	return func() request { return post(protocol.ObservationsPath, s.Source(), s.Observation(fault())) }
}

func take(n int, next func() request) []request {
	requests := make([]request, max(n, 0))
	for i := range requests {
		requests[i] = next()
	}
	return requests
}

// client keeps its connections to one server open.
type client struct {
	conns []*connection
}

// answers is what came back, in no particular order.
type answers struct {
	took []time.Duration
	// locations are the paths of the receipts.
	locations []string
}

func (b *bench) newClient(serverURL string) *client {
	c := &client{}
	for range connections {
		conn := &connection{address: strings.TrimPrefix(serverURL, "http://")}
		b.later(conn.close)
		c.conns = append(c.conns, conn)
	}
	return c
}

// connection is opened when first used, and again after a pause in which the server may have closed it.
type connection struct {
	address string
	conn    net.Conn
	reader  *bufio.Reader
	used    time.Time
}

func (c *connection) write(r request) (err error) {
	const longestPause = time.Minute
	now := time.Now()
	if now.Sub(c.used) > longestPause {
		if err := c.close(); err != nil {
			return err
		}
		if c.conn, err = net.Dial("tcp", c.address); err != nil {
			return err
		}
		c.reader = bufio.NewReader(c.conn)
	}
	c.used = now
	if err := c.conn.SetDeadline(now.Add(rig.Patience)); err != nil {
		return err
	}
	_, err = c.conn.Write(r)
	return err
}

func (c *connection) close() error {
	if c.conn == nil {
		return nil
	}
	return c.conn.Close()
}

// send sends each request once.
func (c *client) send(ctx context.Context, requests []request) (answers, error) {
	return c.run(ctx, requests, func(sent int) bool { return sent < len(requests) })
}

// repeat sends the requests round and round for a time.
func (c *client) repeat(ctx context.Context, requests []request, d time.Duration) (answers, error) {
	until := time.Now().Add(d)
	return c.run(ctx, requests, func(int) bool { return time.Now().Before(until) })
}

// run keeps one request under way on each connection. Any answer but success is an error.
func (c *client) run(ctx context.Context, requests []request, more func(sent int) bool) (answers, error) {
	var all answers
	var mu sync.Mutex
	var sent atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, conn := range c.conns {
		group.Go(func() error {
			for n := int(sent.Add(1) - 1); more(n) && ctx.Err() == nil; n = int(sent.Add(1) - 1) {
				began := time.Now()
				location, err := conn.exchange(requests[n%len(requests)])
				if err != nil {
					return err
				}
				mu.Lock()
				all.took, all.locations = append(all.took, time.Since(began)), append(all.locations, location)
				mu.Unlock()
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return all, err
}

func (c *connection) exchange(r request) (location string, err error) {
	if err := c.write(r); err != nil {
		return "", fmt.Errorf("send a request: %w", err)
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return "", fmt.Errorf("read an answer: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(response.Body)
		return "", fmt.Errorf("the server answered %s: %s", response.Status, body)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return response.Header.Get("Location"), err
}
