package destinations_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

// newStallingSite holds up the webhook's delivery until its lease has run out, at an update that meets the condition.
// It then runs the statement, which stands for another worker.
func newStallingSite(t *testing.T, condition, statement string) (s *site, mend func()) {
	s = newSite(t, hooked)
	s.timeout = time.Second
	s.configure(hooked)
	_, err := s.DB.Pool.Exec(t.Context(), `CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			PERFORM pg_sleep_until(coalesce(NEW.writing_until, OLD.writing_until) + interval '10 ms'); `+statement+`; RETURN NEW;
		END $$;
		CREATE TRIGGER stall AFTER UPDATE ON deliveries FOR EACH ROW
		WHEN (NEW.destination LIKE 'webhook%' AND `+condition+`) EXECUTE FUNCTION stall()`)
	require.NoError(t, err)
	return s, func() {
		_, err := s.DB.Pool.Exec(t.Context(), "DROP TRIGGER stall ON deliveries")
		require.NoError(t, err)
	}
}

func TestAWorkerThatStallsPastItsLeaseMakesNoCall(t *testing.T) {
	s, mend := newStallingSite(t, "NEW.writing_until IS NOT NULL", "NULL")
	id := s.file(token, crash("orders"))
	s.step(id)
	assert.Empty(t, s.hook.Requests())

	mend()
	s.settle(id)
	s.assertTopics(id, domain.TopicOpened, domain.TopicCritical)
}

func TestALateOutcomeLeavesTheRateLimitToTheCallThatHasIt(t *testing.T) {
	s, _ := newStallingSite(t, "OLD.writing_until IS NOT NULL",
		"UPDATE rate_limits SET free_at = now() + interval '1 hour' WHERE busy")
	s.step(s.file(token, crash("orders")))
	require.Len(t, s.hook.Requests(), 1)
	var busy int
	require.NoError(t, s.DB.Pool.QueryRow(t.Context(), "SELECT count(*) FROM rate_limits WHERE busy").Scan(&busy))
	assert.Equal(t, 1, busy)
}
