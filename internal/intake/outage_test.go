package intake

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/config"
	"earshot/internal/store/pgtest"
)

func TestPostgresHangingOrDownMakesEverythingUnavailable(t *testing.T) {
	t.Parallel()
	postgres, url, err := rig.NewPostgresRelay(t.Context(), pgtest.URL(t))
	require.NoError(t, err)
	f := process(t, url, config.Default())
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

	heal := postgres.Silence()
	expectUnavailable()
	heal()
	f.submit(report("ip:a"))
	assert.Equal(t, "2", f.text("SELECT count(*) FROM reports"))

	postgres.Close()
	expectUnavailable()
}
