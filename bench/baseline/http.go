package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

const (
	poolSize = 16
	maxBatch = 256
)

// bare stores bodies unread, and reads them back by key.
type bare struct {
	pool    *pgxpool.Pool
	waiting chan insert
}

type insert struct {
	id   string
	body []byte
	done chan error
}

type receipt struct {
	ID         string    `json:"id"`
	Status     string    `json:"status"`
	ReceivedAt time.Time `json:"received_at"`
}

func serveHTTP(ctx context.Context, databaseURL, address string) error {
	cfg, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return fmt.Errorf("read the database URL: %w", err)
	}
	cfg.MaxConns = poolSize
	b := &bare{waiting: make(chan insert, maxBatch)}
	if b.pool, err = pgxpool.NewWithConfig(ctx, cfg); err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	if _, err := b.pool.Exec(ctx, `CREATE TABLE bare (
		id text COLLATE "C" PRIMARY KEY, status text NOT NULL DEFAULT 'accepted',
		received_at timestamptz NOT NULL DEFAULT now(), body jsonb NOT NULL)`); err != nil {
		return fmt.Errorf("create the table: %w", err)
	}
	go b.commitInGroups(ctx)

	e := echo.New()
	e.GET("/readyz", func(c echo.Context) error { return c.NoContent(http.StatusOK) })
	e.POST(protocol.FeedbackPath, b.accept)
	e.GET(protocol.ReceiptsPath+"/:id", b.read)
	return e.Start(address)
}

func (b *bare) accept(c echo.Context) error {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return err
	}
	now := time.Now()
	row := insert{id: domain.ReceiptID(domain.NewID(domain.ReportPrefix, now)), body: body, done: make(chan error, 1)}
	b.waiting <- row
	if err := <-row.done; err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, protocol.ReceiptsPath+"/"+row.id)
	return c.JSON(http.StatusCreated, receipt{ID: row.id, Status: "accepted", ReceivedAt: now})
}

// commitInGroups stores all that arrived during one commit with the next, in one statement.
func (b *bare) commitInGroups(ctx context.Context) {
	for first := range b.waiting {
		group := []insert{first}
		for range len(b.waiting) {
			group = append(group, <-b.waiting)
		}
		ids, bodies := make([]string, len(group)), make([][]byte, len(group))
		for i, row := range group {
			ids[i], bodies[i] = row.id, row.body
		}
		_, err := b.pool.Exec(ctx, "INSERT INTO bare (id, body) SELECT unnest($1::text[]), unnest($2::jsonb[])", ids, bodies)
		for _, row := range group {
			row.done <- err
		}
	}
}

func (b *bare) read(c echo.Context) error {
	var r receipt
	row := b.pool.QueryRow(c.Request().Context(), "SELECT id, status, received_at FROM bare WHERE id = $1", c.Param("id"))
	if err := row.Scan(&r.ID, &r.Status, &r.ReceivedAt); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, r)
}
