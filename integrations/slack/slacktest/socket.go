package slacktest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets   = 10
	pingInterval = 5 * time.Second
)

type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
	closed  chan struct{}
}

func (k *socket) send(frame answer) error {
	k.writing.Lock()
	defer k.writing.Unlock()
	return k.conn.WriteJSON(frame)
}

// Sockets counts the open Socket Mode connections.
func (s *Server) Sockets() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// DropSockets ends every connection, as Slack does every few hours.
func (s *Server) DropSockets() {
	s.mu.Lock()
	sockets := s.sockets
	s.sockets = nil
	s.mu.Unlock()
	for _, k := range sockets {
		_ = k.send(answer{"type": "disconnect", "reason": "refresh_requested"}) // The app may have gone first.
		k.conn.Close()
	}
}

func (s *Server) openConnection(r request) answer {
	if len(s.sockets) >= maxSockets {
		return s.violate(r, "too_many_websockets", "an app may hold 10")
	}
	return answer{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket"}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, closed: make(chan struct{})}
	defer close(k.closed)
	if k.send(answer{"type": "hello", "num_connections": s.Sockets() + 1}) != nil {
		return
	}
	s.mu.Lock()
	s.sockets = append(s.sockets, k)
	s.mu.Unlock()
	go k.ping()
	s.readAcks(k)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == k })
}

func (k *socket) ping() {
	for k.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(pingInterval)) == nil {
		select {
		case <-time.After(pingInterval):
		case <-k.closed:
			return
		}
	}
}

func (s *Server) readAcks(k *socket) {
	for {
		var ack struct {
			EnvelopeID string          `json:"envelope_id"`
			Payload    json.RawMessage `json:"payload"`
		}
		if k.conn.ReadJSON(&ack) != nil {
			return
		}
		s.mu.Lock()
		if waiting, ok := s.acks[ack.EnvelopeID]; ok {
			waiting <- ack.Payload
			delete(s.acks, ack.EnvelopeID)
		}
		s.mu.Unlock()
	}
}

func (s *Server) deliverOver(ctx context.Context, k *socket, interaction Interaction) ([]byte, error) {
	id, acked := rand.Text(), make(chan json.RawMessage, 1)
	s.mu.Lock()
	s.acks[id] = acked
	s.mu.Unlock()
	err := k.send(answer{"type": "interactive", "envelope_id": id, "accepts_response_payload": true, "payload": json.RawMessage(interaction)})
	if err != nil {
		return nil, err
	}
	select {
	case payload := <-acked:
		return payload, nil
	case <-k.closed:
		return nil, errors.New("the socket closed before the envelope was acknowledged")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
