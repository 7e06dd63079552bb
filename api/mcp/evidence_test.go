package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/route"
	"earshot/internal/triage"
)

// ask opens a request for evidence, as a report's workflow does for an operator.
func (s *site) ask(receiptID, message string) (reportID string) {
	s.t.Helper()
	ctx, reportID := s.t.Context(), s.report(receiptID).ID
	entry, err := triage.Enqueue(ctx, s.db.Queries, "acme", domain.JobRequestEvidence, reportID,
		&domain.EvidenceAsk{Message: message})
	require.NoError(s.t, err)
	_, err = triage.New(s.db, s.cfg, route.New(s.cfg)).RequestEvidence(ctx, reportID, entry)
	require.NoError(s.t, err)
	return reportID
}

func asks(client mcptest.Client, message string) bool {
	return strings.Contains(fmt.Sprint(client.Call("getOrder", `{"id": "ord_1"}`).Texts), message)
}

func TestARequestIsToldOnceAmongProcessesAndCallsAtOnce(t *testing.T) {
	s := newSite(t, "", "")
	token := []string{"X-Earshot-Token", s.token("acme")}
	clients := []mcptest.Client{s.api(mcptest.Sessions, token...),
		mcptest.Dial(t, s.start()+"/mcp/api", mcptest.Stateless, token...)}
	receipt := clients[0].File(mcptest.Complaint("getOrder", "other"))
	for _, message := range []string{"Which order?", "And at what time?"} {
		s.ask(receipt, message)
		var told atomic.Int32
		round := func() bool {
			var calls sync.WaitGroup
			for i := range 6 {
				calls.Go(func() {
					if asks(clients[i%2], message) {
						told.Add(1)
					}
				})
			}
			calls.Wait()
			return told.Load() > 0
		}
		require.Eventually(t, round, patience, time.Millisecond)
		round()
		assert.EqualValues(t, 1, told.Load())
	}
}

func TestARequestThatHasClosedIsNotToldAndHoldsUpNoOther(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Stateless)
	closed, open := client.File(mcptest.Complaint("cancelOrder", "other")), client.File(mcptest.Complaint("getOrder", "other"))
	s.exec("UPDATE reports SET rejected_at = now() WHERE id = $1", s.ask(closed, "Too late?"))
	s.ask(open, "Which order?")
	var texts []string
	require.Eventually(t, func() bool {
		texts = client.Call("getOrder", `{"id": "ord_1"}`).Texts
		return len(texts) > 1
	}, patience, time.Millisecond)
	assert.Contains(t, texts[1], "Which order?")
	assert.False(t, asks(client, "Too late?"))
}

func TestOtherCallersResultsDoNotWaitForTheDatabase(t *testing.T) {
	s := newSite(t, "", "")
	asked, other := s.api(mcptest.Sessions), s.api(mcptest.Sessions)
	receipt := asked.File(mcptest.Complaint("getOrder", "other"))
	s.ask(receipt, "Which order?")
	// A caller's own request cannot be marked as told while its report is locked.
	lock, err := s.db.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = lock.Rollback(context.Background()) }()
	_, err = lock.Exec(t.Context(), "SELECT FROM reports FOR UPDATE")
	require.NoError(t, err)
	before := s.db.Pool.Stat().AcquireCount()
	const calls = 200
	for range calls {
		assert.False(t, asks(other, "Which order?"))
	}
	assert.Less(t, s.db.Pool.Stat().AcquireCount()-before, int64(calls), "only the record's batches use the database")

	assert.False(t, asks(asked, "Which order?"), "the call is served all the same")
	require.NoError(t, lock.Rollback(t.Context()))
	s.ask(receipt, "Which order, please?")
	require.Eventually(t, func() bool { return asks(asked, "Which order, please?") }, patience, time.Millisecond)
}

func TestAnAnswerIsTakenAsModelsWriteIt(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Sessions)
	receipt := client.File(mcptest.Complaint("getOrder", "other"))
	id := s.report(receipt).ID
	complaint := strings.TrimSuffix(mcptest.Complaint("getOrder", "timeout"), "}")
	for _, arguments := range []string{
		`{"feedback_id": "` + id + `", "evidence": [{"type": "Log Excerpt", "content": "one"}]}`,
		`{"feedback_id": "` + id + `", "evidence": [{"type": "log_excerpt", "content": "one"}]}`,
		`{"feedback_id": " ` + strings.ToUpper(id) + `", "evidence": {"type": "other", "content": "two"}}`,
		`{"feedback_id": "` + receipt + `", "evidence": "three"}`,
		`{"feedback_id": "` + id + `", "evidence": "[{\"type\": \"other\", \"content\": \"four\"}]"}`,
		complaint + `, "feedback_id": "` + id + `", "evidence": "[five]"}`,
	} {
		result := client.Call(tool.Name, arguments)
		require.False(t, result.IsError, "%s: %s", arguments, result.Texts)
	}
	var contents []string
	for _, piece := range s.report(receipt).Body.Evidence {
		contents = append(contents, piece.Content)
	}
	assert.Equal(t, []string{"one", "two", "three", "four", "[five]"}, contents)
	assert.Equal(t, 1, s.count("reports"))
	assert.Empty(t, s.rest.Requests())

	for arguments, says := range map[string]string{
		`{"feedback_id": "` + id + `"}`:            "evidence is required",
		`{"feedback_id": "mine", "evidence": "x"}`: "feedback_id must be",
		`{"feedback_id": "` + domain.NewID(domain.ReportPrefix, time.Now()) + `", "evidence": "x"}`: "nothing has this id",
	} {
		result := client.Call(tool.Name, arguments)
		assert.True(t, result.IsError, arguments)
		assert.Contains(t, result.Texts[0], says)
	}

	blank := client.File(complaint + `, "feedback_id": "n/a", "evidence": ""}`)
	assert.Equal(t, blank, client.File(complaint+`, "feedback_id": null, "evidence": []}`))
	assert.Len(t, s.report(client.File(complaint+`, "evidence": "six"}`)).Body.Evidence, 1, "a new report keeps its evidence")
}

func TestAProblemsRequestComesInTheAnswerToItsNextReport(t *testing.T) {
	s := newSite(t, "", "")
	complaint := mcptest.Complaint("getOrder", "other")
	problemID := s.report(s.api(mcptest.Sessions).File(complaint)).ProblemID
	s.exec(`UPDATE problems SET evidence_request = jsonb_build_object('message', 'Which order?',
		'expires_at', date_trunc('second', now() + '1 hour')) WHERE id = $1`, problemID)
	client := s.api(mcptest.Sessions)
	go func() {
		var id string
		const untriaged = "SELECT id FROM reports WHERE triaged_at IS NULL"
		for s.db.Pool.QueryRow(t.Context(), untriaged).Scan(&id) != nil && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		assert.NoError(t, triage.New(s.db, s.cfg, route.New(s.cfg)).Triage(t.Context(), id))
	}()
	var filed struct {
		FeedbackID string        `json:"feedback_id"`
		Request    *tool.Request `json:"evidence_request"`
	}
	// A repeat is answered afresh, in case triage outlasts the first answer's wait.
	require.Eventually(t, func() bool {
		return json.Unmarshal(client.Call(tool.Name, complaint).Structured, &filed) == nil && filed.Request != nil
	}, patience, time.Millisecond)
	assert.Equal(t, []string{filed.FeedbackID, "Which order?"}, []string{filed.Request.FeedbackID, filed.Request.Message})
	assert.False(t, asks(client, "Which order?"))
}

func TestTheAnswerSaysWhyAProblemIsIgnored(t *testing.T) {
	s := newSite(t, "", "")
	client, complaint := s.api(mcptest.Sessions), mcptest.Complaint("getOrder", "other")
	s.exec(`UPDATE problems SET status = 'resolved', resolution = 'ignored', explanation = 'Ids are numbers.' WHERE id = $1`,
		s.report(client.File(complaint)).ProblemID)
	var answer struct{ Explanation, Message string }
	require.NoError(t, json.Unmarshal(client.Call(tool.Name, complaint).Structured, &answer))
	assert.Equal(t, "Ids are numbers.", answer.Explanation)
	assert.Contains(t, answer.Message, "Ids are numbers.")
}
