package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"earshot/e2e/rig"
)

const (
	agents     = 16
	sources    = 200
	retryPause = 100 * time.Millisecond
	// agentPatience is how long an agent waits before it tries the other API process. It is past the time of a 503.
	agentPatience = 5 * time.Second

	// Of mixed traffic, one report in so many brings each of these.
	observedEvery, attachedEvery, commandedEvery = 3, 10, 20
	// resentEvery submission is sent again though it was answered, as when the answer is lost on the way.
	resentEvery = 20
)

// submission is a report or an observation, and what Earshot acknowledged of it.
type submission struct {
	bug           int
	ID            string   `json:"id"`
	FeedbackID    string   `json:"feedback_id"`
	ObservationID string   `json:"observation_id"`
	EvidenceIDs   []string `json:"evidence_ids"`
	attached      bool
}

// traffic plays the agents and an operator, and keeps the ledger of what they were told.
type traffic struct {
	site    *site
	secrets secrets
	sent    int
	queue   chan int
	pending chan commandOn

	mu                    sync.Mutex
	reports, observations []*submission
	commands              []*command
	findings              findings
	retries, refusals     int
	slowestRefusal        time.Duration
}

func newTraffic(s *site) *traffic {
	return &traffic{site: s, secrets: newSecrets(s.seed), queue: make(chan int), pending: make(chan commandOn, s.reports)}
}

// start sets the agents and the operator to work. The function that it returns waits for them to finish.
func (t *traffic) start(ctx context.Context) (finish func()) {
	var filing, operating sync.WaitGroup
	for range agents {
		filing.Go(func() {
			for n := range t.queue {
				t.file(ctx, n)
			}
		})
	}
	operating.Go(func() { t.operate(ctx) })
	return func() {
		close(t.queue)
		filing.Wait()
		close(t.pending)
		operating.Wait()
	}
}

// send hands out the reports up to the given number, over at least the given time.
func (t *traffic) send(ctx context.Context, last int, over time.Duration) {
	gap := over / time.Duration(max(last-t.sent, 1))
	for next := time.Now(); t.sent < last && ctx.Err() == nil; t.sent++ {
		t.queue <- t.sent
		next = next.Add(gap)
		pause(ctx, time.Until(next))
	}
}

// file sends the nth report and whatever comes with it. The seed and n alone decide what that is.
func (t *traffic) file(ctx context.Context, n int) {
	s, random := t.site, rand.New(rand.NewPCG(t.site.seed, uint64(n)+1))
	bug, source := n/s.perBug, n
	if n%s.perBug != 0 {
		bug = random.IntN(bug + 1)
	}
	if s.perBug > 1 {
		source = random.IntN(sources)
	}
	body := reportOf(bug, !s.mixed || bug%2 == 0, t.secrets.leak(bug))
	report := t.submit(ctx, random, "/api/v1/feedback", body, source)
	if report == nil {
		return
	}
	report.bug = bug
	t.record(func() { t.reports = append(t.reports, report) })
	if s.resolveMidway && n == s.reports/2 {
		// A problem that is resolved before its issue and its alert are written rightly gets neither, and tests nothing.
		for (len(s.githubServer.Issues(repo)) == 0 || !strings.Contains(s.slackText(), alertWords)) && ctx.Err() == nil {
			pause(ctx, retryPause)
		}
		t.pending <- commandOn{report, resolveInNextRelease}
	}
	if !s.mixed {
		return
	}
	if random.IntN(observedEvery) == 0 {
		if o := t.submit(ctx, random, "/api/v1/observations", observationOf(body), source); o != nil {
			t.record(func() { t.observations = append(t.observations, o) })
		}
	}
	if random.IntN(attachedEvery) == 0 {
		t.attach(ctx, random, report)
	} else if random.IntN(commandedEvery) == 0 {
		t.pending <- commandOn{report, verbs[random.IntN(len(verbs))]}
	}
}

func (t *traffic) submit(ctx context.Context, random *rand.Rand, path string, body any, source int) *submission {
	headers := []string{"X-Forwarded-For", fmt.Sprintf("198.18.%d.%d", source/250, source%250+1)}
	if key := fmt.Sprint(random.Uint64()); !t.site.dropKeys {
		headers = append(headers, "Idempotency-Key", key)
	}
	if random.IntN(resentEvery) == 0 {
		t.call(ctx, http.MethodPost, path, body, new(struct{}), headers...)
	}
	var answer struct{ Receipt *submission }
	t.call(ctx, http.MethodPost, path, body, &answer, headers...)
	return answer.Receipt
}

func (t *traffic) attach(ctx context.Context, random *rand.Rand, report *submission) {
	body := rig.Attachments{Evidence: []rig.Evidence{{Type: "log_excerpt", Content: "retried; " + t.secrets.leak(random.IntN(len(t.secrets)))}}}
	var answer struct{ Data submission }
	t.call(ctx, http.MethodPost, "/api/v1/feedback/"+report.FeedbackID+"/attachments", body, &answer)
	report.EvidenceIDs, report.attached = append(report.EvidenceIDs, answer.Data.EvidenceIDs...), true
}

// call tries the API processes in turn until one answers, and returns how many tries had no answer or a 503.
// Any other failure is a finding.
func (t *traffic) call(ctx context.Context, method, path string, body, answer any, headers ...string) (lost int) {
	for first := rand.IntN(len(t.site.apis)); ctx.Err() == nil; lost++ {
		began := time.Now()
		client := t.site.apis[(first+lost)%len(t.site.apis)].Client
		// The operator waits: a command that was given up on could be applied after a later one.
		if method == http.MethodPost && !strings.HasPrefix(path, "/ops/") {
			client.Timeout = agentPatience
		}
		reply, err := client.Do(method, path, body, headers...)
		switch {
		case err != nil:
		case reply.Status/100 == 2 && json.Unmarshal(reply.Body, answer) == nil:
			return lost
		case reply.Status == http.StatusServiceUnavailable && reply.Header.Get("Retry-After") != "":
			t.record(func() { t.refusals, t.slowestRefusal = t.refusals+1, max(t.slowestRefusal, time.Since(began)) })
		default:
			t.record(func() { t.findings.add(exactlyOnce, "%s %s answered %d: %s", method, path, reply.Status, reply.Body) })
			if reply.Status < http.StatusInternalServerError {
				return lost
			}
		}
		t.record(func() { t.retries++ })
		pause(ctx, retryPause)
	}
	return lost
}

func (t *traffic) record(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}
