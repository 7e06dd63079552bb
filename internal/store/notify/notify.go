// Package notify wakes goroutines when another transaction, in any process, changes what they wait for.
// Senders call store's Notify. A wake-up carries no data: it means "look again".
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"earshot/internal/wait"
)

// Topics that are not ids. The id of a report or a problem is the topic of changes to it.
const (
	Outbox     = "outbox"
	Deliveries = "deliveries"
	Tokens     = "tokens"
	// EvidenceRequests is about the requests that wait for an MCP caller's next result.
	EvidenceRequests = "evidence requests"
)

// Workspace is the topic of changes to any of a workspace's problems.
func Workspace(name string) string { return "workspace:" + name }

const reconnectDelay = 500 * time.Millisecond

// Hub shares one listening connection among all of a process's subscribers.
type Hub struct {
	config *pgx.ConnConfig

	mu          sync.Mutex
	subscribers map[string]map[chan struct{}]struct{}
}

// NewHub returns a hub for the pool's database. It hears nothing until it is run.
func NewHub(pool *pgxpool.Pool) *Hub {
	return &Hub{config: pool.Config().ConnConfig, subscribers: map[string]map[chan struct{}]struct{}{}}
}

// Subscribe returns a channel that is ready after any of the topics has been notified.
// Subscribe first and read the database second, or a change between the two is missed.
func (h *Hub) Subscribe(topics ...string) (woken <-chan struct{}, cancel func()) {
	wake := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range topics {
		if h.subscribers[topic] == nil {
			h.subscribers[topic] = map[chan struct{}]struct{}{}
		}
		h.subscribers[topic][wake] = struct{}{}
	}
	return wake, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, topic := range topics {
			delete(h.subscribers[topic], wake)
			if len(h.subscribers[topic]) == 0 {
				delete(h.subscribers, topic)
			}
		}
	}
}

// Run listens until the context ends, reconnecting as needed.
func (h *Hub) Run(ctx context.Context) {
	for {
		err := h.listen(ctx)
		if wait.For(ctx, reconnectDelay) != nil {
			return
		}
		slog.Debug("reconnecting for notifications", "error", err)
	}
}

func (h *Hub) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, h.config)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "LISTEN earshot"); err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	// Anything may have changed while nobody was listening.
	h.mu.Lock()
	for topic := range h.subscribers {
		h.wake(topic)
	}
	h.mu.Unlock()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return fmt.Errorf("wait: %w", err)
		}
		h.mu.Lock()
		h.wake(notification.Payload)
		h.mu.Unlock()
	}
}

func (h *Hub) wake(topic string) {
	for wake := range h.subscribers[topic] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}
