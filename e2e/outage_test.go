package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"earshot/internal/domain"
)

func TestADatabaseThatKeepsDroppingOutParksNothing(t *testing.T) {
	w := newWorld(t, setup{errorsExpected: true})
	_, err := w.db.Exec(t.Context(), `
		CREATE FUNCTION drop_out() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END $$;
		CREATE TRIGGER drop_out BEFORE INSERT ON problems FOR EACH ROW EXECUTE FUNCTION drop_out()`)
	require.NoError(t, err)
	report := w.submit(defect(1))
	observation := field[domain.Receipt](t, w.call(http.StatusCreated, http.MethodPost, "/api/v1/observations",
		`{"surface": "GET /v1/other", "domain": "api.acme.example", "agent_vendor": "a", "agent_product": "b"}`), "receipt")
	temporal := w.temporalClient()
	for _, id := range []string{"report/" + *report.FeedbackID, "observations/" + observation.ObservationID} {
		w.await(id+" to give up", func() bool {
			run, err := temporal.DescribeWorkflowExecution(t.Context(), id, "")
			return err == nil && run.WorkflowExecutionInfo.Status == enums.WORKFLOW_EXECUTION_STATUS_FAILED
		})
	}
	assert.Zero(t, w.count("SELECT sum(failures) FROM outbox"))

	_, err = w.db.Exec(t.Context(), "DROP TRIGGER drop_out ON problems")
	require.NoError(t, err)
	w.triaged(report.ID)
	w.triaged(observation.ID)
}
