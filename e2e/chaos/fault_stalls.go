package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"

	"earshot/e2e/rig"
)

// longestBriefStall is past the time that a submission gives Postgres, and that a worker gives Temporal.
const longestBriefStall = 6 * time.Second

// stallFaults stop something from answering without ending it. Each lasts the given time, or with 0 a few seconds.
func (s *site) stallFaults(random *rand.Rand, lasting time.Duration) []fault {
	stall := func(name string, begin func() (end func() error, err error)) fault {
		before, length := upTo(random, shortestStep/2), lasting
		if length == 0 {
			length = upTo(random, longestBriefStall)
		}
		name = fmt.Sprintf("%s for %s", name, length.Round(time.Second/10))
		return fault{name: name, lasts: lasting, strike: func(ctx context.Context) error {
			pause(ctx, before)
			end, err := begin()
			if err == nil {
				pause(ctx, length)
			}
			return errors.Join(err, end())
		}}
	}
	var faults []fault
	if onLinux {
		faults = append(faults, stall("freeze Postgres", s.freezePostgres))
	}
	api, worker := s.apis[random.IntN(len(s.apis))], s.workers[random.IntN(len(s.workers))]
	if s.embedded {
		return append(faults, stall("freeze the server", freeze(&api.Process)))
	}
	return append(faults,
		stall("freeze an API process", freeze(&api.Process)),
		stall("freeze a worker", freeze(&worker.Process)),
		stall("freeze Temporal", freeze(&s.temporal.Process)),
		stall("cut an API process off from Postgres", cut(s.apiToPostgres)),
		stall("cut a worker off from Postgres", cut(s.workerToPostgres)),
		stall("cut a worker off from Temporal", cut(s.workerToTemporal)),
	)
}

func freeze(p *rig.Process) func() (func() error, error) {
	return func() (func() error, error) {
		return func() error { return syscall.Kill(p.PID(), syscall.SIGCONT) }, syscall.Kill(p.PID(), syscall.SIGSTOP)
	}
}

func cut(relay *rig.Relay) func() (func() error, error) {
	return func() (func() error, error) {
		heal := relay.Silence()
		return func() error { heal(); return nil }, nil
	}
}

func (s *site) freezePostgres() (thaw func() error, err error) {
	send := func(signal syscall.Signal) error {
		return s.eachPostgresProcess(func(pid int) error { return syscall.Kill(pid, signal) })
	}
	return func() error { return send(syscall.SIGCONT) }, send(syscall.SIGSTOP)
}
