package coalesce

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/store/pgtest"
)

func waiters(requests ...string) (batch []*waiter[string, string]) {
	for _, request := range requests {
		batch = append(batch, &waiter[string, string]{request: request, done: make(chan outcome[string], 1)})
	}
	return batch
}

func TestOneBadRowDoesNotFailItsBatch(t *testing.T) {
	pool := pgtest.New(t)
	q := Queue[string, string]{Timeout: time.Minute, Run: func(ctx context.Context, texts []string) (doubled []string, err error) {
		err = pool.QueryRow(ctx, "SELECT ARRAY(SELECT (n::integer * 2)::text FROM unnest($1::text[]) n)", texts).Scan(&doubled)
		return doubled, err
	}}
	batch := waiters("1", "2", "three", "4", "5")
	assert.True(t, q.runBatch(t.Context(), batch))
	for i, want := range []string{"2", "4", "", "8", "10"} {
		got := <-batch[i].done
		assert.Equal(t, want, got.value)
		assert.Equal(t, want == "", got.err != nil)
	}
}

func TestThoseBehindAnOutageAreRefusedUntried(t *testing.T) {
	outage, behind := errors.New("the database is away"), waiters("second")[0]
	q := &Queue[string, string]{Timeout: time.Minute}
	q.Run = func(context.Context, []string) ([]string, error) {
		q.push(behind)
		return nil, outage
	}
	_, err := q.Do(t.Context(), "first", 0)
	assert.ErrorIs(t, err, outage)
	assert.ErrorIs(t, (<-behind.done).err, ErrBehind)
}

func TestAFullQueueRefusesAtOnceAndForgetsCallersWhoLeft(t *testing.T) {
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for _, size := range []int{0, maxQueuedBytes / 4} {
		q := Queue[string, string]{Timeout: time.Minute, Run: func(_ context.Context, texts []string) ([]string, error) { return texts, nil }}
		for added := true; added; {
			added, _ = q.push(&waiter[string, string]{bytes: size, abandoned: gone.Done()})
		}
		_, err := q.Do(t.Context(), "refused", 0)
		assert.ErrorIs(t, err, ErrFull)
		assert.Empty(t, q.take(maxBatch, maxBatchBytes))
		got, err := q.Do(t.Context(), "served", 0)
		require.NoError(t, err)
		assert.Equal(t, "served", got)
	}
}
