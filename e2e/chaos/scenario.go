package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/config"
	"earshot/internal/wait"
)

// longStall outlasts every lease, and the 30 seconds after which Postgres ends an idle transaction.
const longStall = 35 * time.Second

// scenario is a set-up, its traffic and its faults.
type scenario struct {
	name     string
	seed     uint64
	embedded bool

	reports, faults int
	// firstStall is how long each kind of freeze or partition lasts the first time. With 0 it is as brief as the later ones.
	firstStall time.Duration
	// perBug is how many reports there are for each distinct bug.
	perBug int
	// mixed adds bugs that are not critical, observations, attachments and operators' commands.
	mixed bool
	// paged gives the workspace a PagerDuty service and a webhook.
	paged bool
	// resolveMidway has an operator resolve the problem of the middle report.
	resolveMidway bool

	publishing config.Publishing
	slack      slacktest.Limits
	github     githubtest.Limits
	// mostWrites, if set, bounds the writes to each service in a run of that length.
	mostWrites func(time.Duration) int
	// patience is how long Slack, GitHub and Temporal may take to come right once the backlog is empty.
	patience time.Duration

	// The rest switch safeguards off, to show that the checker notices.
	dropKeys, noOwnPattern bool
	prepare                func(context.Context, *site) error
}

// quickened runs Earshot's pace and the stand-ins' limits ten times as fast as the real ones, and lifts the caps on sources.
func quickened(name string, reports int) scenario {
	const faster, lifted = 10, 1_000_000
	s := scenario{
		name: name, seed: 1, reports: reports, paged: true, patience: 3 * time.Minute,
		publishing: config.Default().Publishing, slack: slacktest.RealLimits,
	}
	p := &s.publishing
	p.SlackInterval, p.GitHubInterval = p.SlackInterval/faster, p.GitHubInterval/faster
	p.StormWindow, p.StormQuiet, p.GitHubPoll = p.StormWindow/faster, p.StormQuiet/faster, p.GitHubPoll/faster
	p.SlackEditInterval, p.GitHubEditInterval = 10*time.Second, 10*time.Second
	p.Timeout, p.Settle = 2*time.Second, 3*time.Second
	p.GitHubWritesPerHour, p.SourceAlertsPerHour, p.SourceIssuesPerHour, p.AnonymousIssuesPerHour = lifted, lifted, lifted, lifted
	p.SourceEditsPerHour, p.PagesPerHour = lifted, lifted
	s.slack.PostInterval, s.slack.PerMinute = s.slack.PostInterval/faster, s.slack.PerMinute*faster
	s.github = githubtest.Limits{WriteGap: githubtest.RealLimits.WriteGap / faster, WritesPerMinute: githubtest.RealLimits.WritesPerMinute * faster}
	return s
}

// outside is two API and two worker processes on a Postgres and a Temporal of their own.
func outside(reports, faults int) scenario {
	s := quickened("outside", reports)
	s.faults, s.perBug, s.mixed = faults, max(reports/150, 12), true
	// Few enough that the burst after an outage is a storm.
	s.publishing.StormAlerts = 3
	return s
}

// embedded is one process with its own Postgres and Temporal.
func embedded(reports, faults int) scenario {
	s := outside(reports, faults)
	s.name, s.embedded, s.perBug = "embedded", true, max(reports/60, 12)
	return s
}

// storm is distinct critical problems, at the default pace against the services' real limits.
func storm(problems int) scenario {
	s := scenario{
		name: "storm", seed: 1, reports: problems, perBug: 1, patience: 3 * time.Minute,
		publishing: config.Default().Publishing, slack: slacktest.RealLimits, github: githubtest.RealLimits,
	}
	// Or the digests' final counts would take ten minutes to show.
	s.publishing.SlackEditInterval, s.publishing.GitHubEditInterval = 15*time.Second, 15*time.Second
	// Each channel has its alerts, each edited once to link its issue, and one digest that is edited as it grows.
	s.mostWrites = func(took time.Duration) int {
		return len(areas) * (2*s.publishing.StormAlerts + 4 + int(took/s.publishing.SlackEditInterval))
	}
	return s
}

// duplicates is one bug reported over and over, and resolved midway.
func duplicates(reports int) scenario {
	s := quickened("duplicates", reports)
	s.perBug, s.resolveMidway = reports, true
	s.mostWrites = func(took time.Duration) int { return 5 + int(took/s.publishing.SlackEditInterval) }
	return s
}

// longestRun bounds a scenario, whatever goes wrong.
func (s scenario) longestRun() time.Duration {
	return 20*time.Minute + time.Duration(s.reports)*20*time.Millisecond + time.Duration(s.faults)*5*time.Second
}

// run plays the scenario and checks the result. An error means that it could not be played or shut down.
// After a failure, the processes' logs stay in the run's directory.
func (s scenario) run(ctx context.Context, bin rig.Binaries, progress io.Writer) (v *verdict, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.longestRun())
	defer cancel()
	// Postgres runs as another user when this is root, and must be able to reach its data.
	dir, err := os.MkdirTemp("/tmp", "earshot-chaos-")
	if err != nil {
		return nil, err
	}
	site := &site{
		scenario: s, dir: dir, began: time.Now(), searches: map[string]*search{},
		log: log.New(progress, s.name+" ", log.Ltime|log.Lmsgprefix),
	}
	defer func() {
		failed := err != nil || len(v.findings) > 0 && s.prepare == nil
		err = errors.Join(err, site.close(failed))
	}()
	if err := site.start(ctx, bin); err != nil {
		return nil, err
	}
	if s.prepare != nil {
		if err := s.prepare(ctx, site); err != nil {
			return nil, err
		}
	}
	t := newTraffic(site)
	if err := s.play(ctx, site, t); err != nil {
		return nil, err
	}
	return check(ctx, site, t)
}

// play sends the reports in steps, each of which begins a fault. One fault of the processes and one of the services may overlap.
func (s scenario) play(ctx context.Context, site *site, t *traffic) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	finish := t.start(ctx)
	var running sync.WaitGroup
	var processes, services sync.Mutex
	var unfinished time.Duration
	for i, f := range schedule(site, rand.New(rand.NewPCG(s.seed, 0))) {
		turn := &processes
		if f.ofService {
			turn = &services
		}
		turn.Lock()
		if ctx.Err() != nil {
			break
		}
		site.log.Printf("fault %d of %d: %s", i+1, s.faults, f.name)
		running.Go(func() {
			defer turn.Unlock()
			if err := f.strike(ctx); err != nil {
				fail(fmt.Errorf("%s: %w", f.name, err))
			}
		})
		t.send(ctx, s.reports*(i+1)/s.faults, max(shortestStep, unfinished))
		unfinished = f.lasts - shortestStep
	}
	t.send(ctx, s.reports, 0)
	running.Wait()
	finish()
	return context.Cause(ctx)
}

// pause ends early with the context.
func pause(ctx context.Context, d time.Duration) { _ = wait.For(ctx, d) }
