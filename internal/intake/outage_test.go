package intake

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/store/pgtest"
)

// relay stands between a process and Postgres, and can hang or drop its connections.
type relay struct {
	flow sync.RWMutex
	cut  context.CancelFunc
	url  string
}

func newRelay(t *testing.T) *relay {
	t.Helper()
	target, err := pgconn.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cut := context.WithCancel(t.Context())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	r := &relay{cut: cut, url: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", target.User, listener.Addr(), target.Database)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			network, address := pgconn.NetworkAddress(target.Host, target.Port)
			if server, err := net.Dial(network, address); assert.NoError(t, err) {
				go r.copy(ctx, client, server)
				go r.copy(ctx, server, client)
			}
		}
	}()
	return r
}

func (r *relay) copy(ctx context.Context, to, from net.Conn) {
	defer to.Close()
	defer context.AfterFunc(ctx, func() { _ = to.Close() })()
	_, _ = io.Copy(to, io.TeeReader(from, r))
}

// Write holds the traffic up while the relay hangs.
func (r *relay) Write(p []byte) (int, error) {
	r.flow.RLock()
	defer r.flow.RUnlock()
	return len(p), nil
}

func TestPostgresHangingOrDownMakesEverythingUnavailable(t *testing.T) {
	t.Parallel()
	postgres := newRelay(t)
	f := process(t, postgres.url, config.Default())
	accepted := f.submit(report("ip:a"))
	expectUnavailable := func() {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		var calls sync.WaitGroup
		const severalBatches = 768
		for range severalBatches {
			calls.Go(func() {
				_, err := f.Submit(ctx, report("ip:b"))
				assert.ErrorIs(t, err, ErrUnavailable)
			})
		}
		calls.Go(func() {
			_, err := f.Attach(ctx, accepted.ID, report("").Submission.Evidence)
			assert.ErrorIs(t, err, ErrUnavailable)
		})
		_, err := f.Receipt(ctx, accepted.ReceiptID)
		assert.ErrorIs(t, err, ErrUnavailable)
		calls.Wait()
		assert.NoError(t, ctx.Err(), "the service gave up before its callers did")
	}

	postgres.flow.Lock()
	expectUnavailable()
	postgres.flow.Unlock()
	f.submit(report("ip:a"))
	assert.Equal(t, "2", f.text("SELECT count(*) FROM reports"))

	postgres.cut()
	expectUnavailable()
}
