package rig

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
)

// Relay passes connections from a loopback port to a server, and can go silent as a broken network does.
type Relay struct {
	Address string

	close context.CancelFunc
	mu    sync.Mutex
	// flowing is closed unless the relay is silent.
	flowing chan struct{}
}

// NewRelay starts a relay to the server at that address. It runs until it is closed or the context ends.
func NewRelay(ctx context.Context, network, address string) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start a relay: %w", err)
	}
	r := &Relay{Address: listener.Addr().String(), flowing: make(chan struct{})}
	close(r.flowing)
	ctx, r.close = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(ctx, client, network, address)
		}
	}()
	return r, nil
}

// NewPostgresRelay starts a relay to a database that asks for no password, and returns its URL through the relay.
func NewPostgresRelay(ctx context.Context, databaseURL string) (*Relay, string, error) {
	target, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, "", fmt.Errorf("read the database's URL: %w", err)
	}
	network, address := pgconn.NetworkAddress(target.Host, target.Port)
	r, err := NewRelay(ctx, network, address)
	if err != nil {
		return nil, "", err
	}
	return r, fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", target.User, r.Address, target.Database), nil
}

// Silence holds back all data, new connections and closes, in both directions. Healing delivers them, as TCP would.
func (r *Relay) Silence() (heal func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	flowing := make(chan struct{})
	r.flowing = flowing
	return func() { close(flowing) }
}

// Close drops every connection and refuses new ones.
func (r *Relay) Close() { r.close() }

func (r *Relay) serve(ctx context.Context, client net.Conn, network, address string) {
	defer client.Close()
	r.awaitFlow(ctx)
	server, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, end := context.WithCancel(ctx)
	go func() { defer end(); r.pass(ctx, client, server) }()
	go func() { defer end(); r.pass(ctx, server, client) }()
	<-ctx.Done()
}

func (r *Relay) pass(ctx context.Context, to, from net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		r.awaitFlow(ctx)
		if readErr != nil || ctx.Err() != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (r *Relay) awaitFlow(ctx context.Context) {
	r.mu.Lock()
	flowing := r.flowing
	r.mu.Unlock()
	select {
	case <-flowing:
	case <-ctx.Done():
	}
}
