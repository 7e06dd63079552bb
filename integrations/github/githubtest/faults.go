package githubtest

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

// Fault makes calls go wrong. Each call meets at most one: the first added that matches and is not used up.
type Fault struct {
	// Op is the operation that it applies to, or empty for all.
	Op Op
	// Times is how many calls it spoils. 0 means all, until ClearFaults.
	Times int
	// Chance, if not 0, is the probability that it spoils a call.
	Chance float64

	// Status answers with an error instead of acting, or with Act after acting.
	Status int
	Act    bool
	// RetryAfter goes with a Status of 403 or 429, and makes it a rate limit.
	RetryAfter time.Duration
	// Delay comes before acting and DelayResponse after. The server acts even if the client has left.
	Delay, DelayResponse time.Duration
	// Drop closes the connection instead of answering. Without a Status, the server acts first.
	Drop bool
	// EmptyList answers a list with no items.
	EmptyList bool
}

// Inject adds faults.
func (s *Server) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range faults {
		if f.Times == 0 {
			f.Times = math.MaxInt
		}
		s.faults = append(s.faults, &f)
	}
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// SetListLag changes how long new issues and comments are missing from lists.
func (s *Server) SetListLag(lag time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.ListLag = lag
}

func (s *Server) takeFault(op Op) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.faults {
		if f.Times > 0 && (f.Op == "" || f.Op == op) && (f.Chance == 0 || s.random.Float64() < f.Chance) {
			f.Times--
			return *f
		}
	}
	return Fault{}
}

func (s *Server) faultResponse(f Fault) *response {
	if f.RetryAfter > 0 {
		return s.secondaryLimit(f.Status, f.RetryAfter)
	}
	return refuse(f.Status, http.StatusText(f.Status))
}

// Limits are rate limits. A zero field is not enforced.
type Limits struct {
	CallsPerHour                   int
	WritesPerMinute, WritesPerHour int
	// WriteGap is the least time between writes. GitHub only asks for it, so a breach is recorded but not refused.
	WriteGap time.Duration
	// Status is 403 or 429, either of which GitHub may send. The default is 403.
	Status int
}

// RealLimits are github.com's.
var RealLimits = Limits{CallsPerHour: 5000, WritesPerMinute: 80, WritesPerHour: 500, WriteGap: time.Second}

// inFlight is how long after a refusal a call may still arrive that was sent before it.
const inFlight = 500 * time.Millisecond

type meter struct {
	calls, writes       []time.Time
	refusedAt, waitEnds time.Time
}

// roomIn returns how long until fewer than limit of the times lie within the window, or 0.
func roomIn(times []time.Time, limit int, window time.Duration) time.Duration {
	if limit == 0 || len(times) < limit {
		return 0
	}
	return max(window-time.Since(times[len(times)-limit]), 0)
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

// throttle refuses a call that is over a limit, and counts any other.
func (s *Server) throttle(c *call, arrived time.Time) *response {
	limits, m := s.options.Limits, &s.meter
	status := max(limits.Status, http.StatusForbidden)
	if arrived.Before(m.waitEnds) {
		if arrived.Sub(m.refusedAt) > inFlight {
			s.violate("%s: called %s before the end of a Retry-After", c.op, m.waitEnds.Sub(arrived))
		}
		return secondaryRefusal(status, m.waitEnds.Sub(arrived))
	}
	if wait := roomIn(m.calls, limits.CallsPerHour, time.Hour); wait > 0 {
		s.violate("%s: over %d calls an hour", c.op, limits.CallsPerHour)
		return refuse(status, "API rate limit exceeded").with("X-RateLimit-Remaining", "0").
			with("X-RateLimit-Limit", strconv.Itoa(limits.CallsPerHour)).
			with("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(wait).Unix()+1, 10))
	}
	m.calls = append(m.calls, arrived)
	if !c.op.writes() {
		return nil
	}
	if wait := max(roomIn(m.writes, limits.WritesPerMinute, time.Minute), roomIn(m.writes, limits.WritesPerHour, time.Hour)); wait > 0 {
		s.violate("%s: over %d writes a minute or %d an hour", c.op, limits.WritesPerMinute, limits.WritesPerHour)
		return s.secondaryLimit(status, wait)
	}
	if n := len(m.writes); n > 0 && limits.WriteGap > 0 && arrived.Sub(m.writes[n-1]) < limits.WriteGap {
		s.violate("%s: only %s after the write before", c.op, arrived.Sub(m.writes[n-1]))
	}
	m.writes = append(m.writes, arrived)
	return nil
}

func (s *Server) secondaryLimit(status int, wait time.Duration) *response {
	s.meter.refusedAt, s.meter.waitEnds = time.Now(), time.Now().Add(wait)
	return secondaryRefusal(status, wait)
}

func secondaryRefusal(status int, wait time.Duration) *response {
	return answer(status, apiError{
		Message: "You have exceeded a secondary rate limit.",
		Docs:    "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	}).with("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
}
