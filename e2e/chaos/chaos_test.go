package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"earshot/e2e/rig"
	"earshot/integrations/faulttest"
	"earshot/integrations/github/githubtest"
)

var build = sync.OnceValues(rig.Build)

func play(t *testing.T, s scenario) *verdict {
	t.Helper()
	rig.Slow(t, "fault")
	t.Parallel()
	bin, err := build()
	require.NoError(t, err)
	v, err := s.run(t.Context(), bin, t.Output())
	require.NoError(t, err)
	t.Log("\n", v)
	return v
}

// everyFault gives a scenario just enough faults for each kind to come up.
func everyFault(s scenario) scenario {
	servers := []*rig.Server{{}, {}}
	unstarted, random := &site{scenario: s, apis: servers, workers: servers, temporal: &rig.Temporal{}}, rand.New(rand.NewPCG(0, 0))
	s.faults = 2 * max(len(unstarted.processFaults(random, 0)), len(unstarted.serviceFaults(random)))
	return s
}

func TestEveryKindOfFaultBreaksNoPromise(t *testing.T) {
	v := play(t, everyFault(outside(400, 0)))
	assert.Zero(t, len(v.findings))
	assert.Positive(t, v.refusals, "while Postgres is down, the answer is 503")
}

func TestTheEmbeddedSetUpBreaksNoPromise(t *testing.T) {
	assert.Zero(t, len(play(t, everyFault(embedded(200, 0))).findings))
}

func TestDuplicatesWithAResolveAmongThemCostAHandfulOfWrites(t *testing.T) {
	assert.Zero(t, len(play(t, duplicates(600)).findings))
}

func TestTheCheckerNoticesEachSafeguardThatIsOff(t *testing.T) {
	s := outside(100, 0)
	s.embedded, s.patience = true, 0
	s.dropKeys, s.noOwnPattern = true, true
	s.publishing.Settle, s.publishing.StormAlerts = time.Millisecond, 100
	s.github.WriteGap = time.Hour
	s.prepare = func(ctx context.Context, site *site) error {
		site.githubServer.SetListLag(time.Hour)
		site.pager.Inject(faulttest.Fault{Status: http.StatusBadRequest})
		site.githubServer.Inject(githubtest.Fault{Op: githubtest.OpCreate, Status: http.StatusBadGateway, Act: true, Times: 1})
		// A bug that no operator acts on, whose issue is made again because no list shows the first.
		if _, err := site.apis[0].Do(http.MethodPost, "/api/v1/feedback", reportOf(1000, true, "")); err != nil {
			return err
		}
		for len(site.githubServer.Issues(repo)) < 2 && ctx.Err() == nil {
			pause(ctx, retryPause)
		}
		temporal, err := site.dialTemporal(ctx)
		if err != nil {
			return err
		}
		defer temporal.Close()
		_, err = temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "orphan", TaskQueue: "unpolled"}, "Report")
		return err
	}
	v := play(t, s)
	for p, text := range map[promise]string{
		exactlyOnce:  "the receipts add up to {reports:",
		oneOfEach:    "has 2 open issues",
		pagedAndTold: "has no open page",
		nothingStuck: "orphan has a task that no worker completes",
		withinLimits: "after the write before",
		noLeak:       "the owner's own key is in Postgres",
	} {
		assert.Contains(t, fmt.Sprint(v.findings.against(p)), text)
	}
	assert.Greater(t, count(v.findings, func(f finding) bool { return f.promise == exactlyOnce && f.text[:3] == "fb_" }), 1,
		"reports sent again with no key are stored twice")
	assert.NotContains(t, fmt.Sprint(v.findings), "bearer token", "the built-in rules were still on")
}
