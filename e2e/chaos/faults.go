package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"earshot/e2e/rig"
	"earshot/integrations/faulttest"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/embedded/postgres"
)

const (
	// shortestStep spreads a step's reports out, so that a fault meets traffic.
	shortestStep = 1500 * time.Millisecond
	serviceSpell = 3 * time.Second
	longestDown  = 2 * time.Second
)

// fault goes wrong and then puts right what an operator or a supervisor would.
type fault struct {
	name      string
	ofService bool
	// lasts is set for a long fault, so that the next step's reports keep coming until it ends.
	lasts  time.Duration
	strike func(context.Context) error
}

// schedule takes faults of the processes and of the services in turn, from decks that are shuffled
// anew when they run out, so that every kind comes up before any comes twice. Only the first deck's
// stalls are long, or they would take most of a long run.
func schedule(s *site, random *rand.Rand) []fault {
	var faults []fault
	var decks [2][]fault
	for i := range s.faults {
		deck := &decks[i%2]
		if len(*deck) == 0 {
			switch {
			case i == 0:
				*deck = s.processFaults(random, s.firstStall)
			case i%2 == 0:
				*deck = s.processFaults(random, 0)
			default:
				*deck = s.serviceFaults(random)
			}
			random.Shuffle(len(*deck), func(a, b int) { (*deck)[a], (*deck)[b] = (*deck)[b], (*deck)[a] })
		}
		faults, *deck = append(faults, (*deck)[0]), (*deck)[1:]
	}
	return faults
}

func upTo(random *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(longest)))
}

func (s *site) processFaults(random *rand.Rand, stall time.Duration) []fault {
	return slices.Concat(s.crashFaults(random), s.stallFaults(random, stall), s.diskFaults())
}

// crashFaults end a process.
func (s *site) crashFaults(random *rand.Rand) []fault {
	kill := func(p *rig.Process) error { p.Kill(); return nil }
	// bounce ends processes in the middle of a step, and starts them again a little later.
	bounce := func(name string, end func(*rig.Process) error, processes ...*rig.Process) fault {
		before, down := upTo(random, shortestStep/2), upTo(random, longestDown)
		return fault{name: name, strike: func(ctx context.Context) (err error) {
			pause(ctx, before)
			for _, p := range processes {
				err = errors.Join(err, end(p))
			}
			pause(ctx, down)
			for _, p := range processes {
				err = errors.Join(err, p.Start())
			}
			return err
		}}
	}
	crash := fault{name: "crash Postgres", strike: func(ctx context.Context) error { return s.signalPostgres(ctx, syscall.SIGQUIT) }}
	api, worker := &s.apis[random.IntN(len(s.apis))].Process, &s.workers[random.IntN(len(s.workers))].Process
	if s.embedded {
		return []fault{
			bounce("kill -9 the server", kill, api),
			bounce("SIGTERM the server", (*rig.Process).Stop, api),
			{name: "restart Postgres", strike: func(ctx context.Context) error { return s.signalPostgres(ctx, syscall.SIGINT) }},
			crash,
			{name: "empty the embedded Temporal", strike: s.emptyEmbeddedTemporal},
		}
	}
	return []fault{
		bounce("kill -9 an API process", kill, api),
		bounce("kill -9 a worker", kill, worker),
		bounce("kill -9 both workers", kill, &s.workers[0].Process, &s.workers[1].Process),
		bounce("SIGTERM an API process and a worker", (*rig.Process).Stop, api, worker),
		bounce("kill -9 Temporal", kill, &s.temporal.Process),
		{name: "stop Postgres", strike: s.stopPostgres},
		crash,
		{name: "replace Temporal with an empty one", strike: s.replaceTemporal},
	}
}

func (s *site) stopPostgres(ctx context.Context) error {
	if err := s.postgres.Stop(); err != nil {
		return err
	}
	pause(ctx, longestDown)
	started, err := postgres.Start(ctx, s.dataDir())
	if err == nil {
		s.postgres = started
	}
	return err
}

// signalPostgres ends the postmaster, and waits for its supervisor to start another. After SIGQUIT, that one recovers from the log.
func (s *site) signalPostgres(ctx context.Context, signal syscall.Signal) error {
	pid, err := s.postmaster()
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, signal); err != nil {
		return fmt.Errorf("signal Postgres: %w", err)
	}
	for ctx.Err() == nil {
		pause(ctx, retryPause)
		if now, err := s.postmaster(); err == nil && now != pid {
			if _, err := s.databaseURL(ctx, ""); err == nil {
				break
			}
		}
	}
	return ctx.Err()
}

func (s *site) replaceTemporal(ctx context.Context) error {
	store, err := s.newTemporalStore(ctx)
	if err != nil {
		return err
	}
	s.temporal.Kill()
	s.temporal.Use(store)
	return s.temporal.Start()
}

func (s *site) emptyEmbeddedTemporal(ctx context.Context) error {
	server := s.apis[0]
	server.Kill()
	cluster, err := postgres.Start(ctx, s.dataDir())
	if err != nil {
		return err
	}
	err = s.withDatabase(ctx, "", func(conn *pgx.Conn) error {
		if err := dumpTables(ctx, conn, io.Discard, s.searchOf("Temporal")); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, "DROP SCHEMA temporal, temporal_visibility CASCADE")
		return err
	})
	return errors.Join(err, cluster.Stop(), server.Start())
}

func (s *site) serviceFaults(random *rand.Rand) []fault {
	// A lag may end before Earshot gives a write up, or after, when it makes a duplicate.
	lag := s.publishing.Settle/2 + upTo(random, 2*s.publishing.Settle)
	late, wait := s.publishing.Timeout+time.Second, time.Duration(1+random.IntN(3))*time.Second
	const half = 0.5
	return []fault{
		s.slackFault("Slack acts, then times out", 0, slacktest.Fault{Stall: late, Chance: half}),
		s.slackFault("Slack throttles", 0, slacktest.Fault{RetryAfter: wait, Times: 1}),
		s.slackFault("Slack fails, before and after acting", 0,
			slacktest.Fault{Error: "internal_error", Act: true, Chance: half}, slacktest.Fault{Status: http.StatusServiceUnavailable, Chance: half}),
		s.slackFault("Slack drops its answers, and its lists lag", lag, slacktest.Fault{Method: slacktest.PostMessage, Act: true, Drop: true, Times: 2}),
		s.githubFault("GitHub acts, then times out", 0, githubtest.Fault{DelayResponse: late, Chance: half}),
		s.githubFault("GitHub throttles", 0, githubtest.Fault{Status: http.StatusTooManyRequests, RetryAfter: wait, Times: 1}),
		s.githubFault("GitHub fails, before and after acting", 0, githubtest.Fault{Op: githubtest.OpList, EmptyList: true, Chance: half},
			githubtest.Fault{Status: http.StatusBadGateway, Act: true, Chance: half}, githubtest.Fault{Status: http.StatusInternalServerError, Chance: half}),
		s.githubFault("GitHub drops its answers, and its lists lag", lag,
			githubtest.Fault{Op: githubtest.OpCreate, Drop: true, Times: 2}, githubtest.Fault{Op: githubtest.OpUpdate, Drop: true, Times: 2}),
		s.pagingFault("PagerDuty and the webhook act, then time out or drop their answers",
			faulttest.Fault{Act: true, Stall: late}, faulttest.Fault{Act: true}),
		s.pagingFault("PagerDuty and the webhook fail, then throttle", faulttest.Fault{Status: http.StatusBadGateway},
			faulttest.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"2"}}, Times: 1}),
	}
}

// pagingFault gives each fault its share of the spell.
func (s *site) pagingFault(name string, faults ...faulttest.Fault) fault {
	return fault{name: name, ofService: true, strike: func(ctx context.Context) error {
		for _, f := range faults {
			s.pager.Inject(f)
			s.hook.Inject(f)
			pause(ctx, serviceSpell/time.Duration(len(faults)))
		}
		s.pager.ClearFaults()
		s.hook.ClearFaults()
		return nil
	}}
}

func (s *site) slackFault(name string, lag time.Duration, faults ...slacktest.Fault) fault {
	return fault{name: name, ofService: true, strike: func(ctx context.Context) error {
		s.slackServer.Configure(func(o *slacktest.Options) { o.HistoryLag = lag })
		for _, f := range faults {
			s.slackServer.Inject(f)
		}
		pause(ctx, max(serviceSpell, lag))
		s.slackServer.ClearFaults()
		s.slackServer.Configure(func(o *slacktest.Options) { o.HistoryLag = 0 })
		return nil
	}}
}

func (s *site) githubFault(name string, lag time.Duration, faults ...githubtest.Fault) fault {
	return fault{name: name, ofService: true, strike: func(ctx context.Context) error {
		s.githubServer.SetListLag(lag)
		s.githubServer.Inject(faults...)
		pause(ctx, max(serviceSpell, lag))
		s.githubServer.ClearFaults()
		s.githubServer.SetListLag(0)
		return nil
	}}
}
