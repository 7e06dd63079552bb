package slacktest

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Fault makes calls go wrong. The first fault that matches a call is the one that it gets.
type Fault struct {
	// Method and Channel narrow which calls match. Empty matches any.
	Method, Channel string
	// Times is how many calls it hits. Zero means all, until ClearFaults.
	Times int
	// Chance, if not zero, is the share of matching calls that it hits.
	Chance float64

	// Delay passes before the call takes effect, even if the caller gives up; Stall passes after.
	Delay, Stall time.Duration
	// Act lets the call take effect although it is answered with a failure.
	Act bool

	// Status answers with that HTTP status.
	Status int
	// RetryAfter answers 429, rounded up to seconds. Any call of that kind before then is a violation.
	RetryAfter time.Duration
	// Error answers HTTP 200 with that error code.
	Error string
	// Drop closes the connection with no answer.
	Drop bool
	// Empty answers a list with no messages.
	Empty bool
}

// Inject adds a fault.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// ClearFaults removes every fault. A Retry-After that was already given still holds.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Limits are rate limits. Zero turns one off.
type Limits struct {
	// PostInterval is the sustained pace of posts to a channel, and PostBurst how many may come early.
	PostInterval time.Duration
	PostBurst    int
	// PerMinute holds for each other method, across channels.
	PerMinute int
}

// RealLimits are those that Slack documents for an internal app. It allows short bursts of unstated size.
var RealLimits = Limits{PostInterval: time.Second, PostBurst: 1, PerMinute: 50}

// bucket paces one method, or the posts to one channel.
type bucket struct {
	// clearAt is when the calls so far would have ended, at the sustained pace.
	clearAt      time.Time
	blockedUntil time.Time
}

// admit records a call and decides what befalls it.
func (s *Server) admit(r request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := Call{Method: r.method, Channel: r.args["channel"], At: time.Now()}
	if channel := s.known(call.Channel); channel != nil {
		call.Channel = channel.ID
	}
	s.calls = append(s.calls, call)
	b, interval, burst := s.bucketFor(call)
	if wait := b.blockedUntil.Sub(call.At); wait > 0 {
		s.violate(r, "ratelimited", fmt.Sprintf("called %s before Retry-After had passed", wait.Round(time.Millisecond)))
		return Fault{RetryAfter: wait}
	}
	var fault Fault
	if early := b.clearAt.Sub(call.At.Add(time.Duration(burst) * interval)); early > 0 {
		s.violate(r, "ratelimited", fmt.Sprintf("called %s too early", early.Round(time.Millisecond)))
		fault.RetryAfter = early
	} else {
		b.clearAt = slices.MaxFunc([]time.Time{b.clearAt, call.At}, time.Time.Compare).Add(interval)
		fault = s.takeFault(call, r)
	}
	b.blockedUntil = call.At.Add(time.Duration(fault.retrySeconds()) * time.Second)
	return fault
}

func (s *Server) bucketFor(call Call) (b *bucket, interval time.Duration, burst int) {
	key, limits := call.Method, s.options.Limits
	switch {
	case call.Method == PostMessage:
		key, interval, burst = key+" "+call.Channel, limits.PostInterval, limits.PostBurst
	case limits.PerMinute > 0:
		interval, burst = time.Minute/time.Duration(limits.PerMinute), limits.PerMinute-1
	}
	if s.buckets[key] == nil {
		s.buckets[key] = &bucket{clearAt: call.At}
	}
	return s.buckets[key], interval, burst
}

func (s *Server) takeFault(call Call, r request) Fault {
	for i, fault := range s.faults {
		if fault.Method != "" && fault.Method != call.Method ||
			fault.Channel != "" && fault.Channel != call.Channel && fault.Channel != r.args["channel"] ||
			fault.Chance > 0 && s.random.Float64() >= fault.Chance {
			continue
		}
		if fault.Times--; fault.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		return *fault
	}
	return Fault{}
}

func (f Fault) retrySeconds() int { return int(math.Ceil(f.RetryAfter.Seconds())) }

func (f Fault) fails() bool {
	return f.Status != 0 || f.RetryAfter > 0 || f.Error != "" || f.Drop || f.Empty
}

func (f Fault) respond(w http.ResponseWriter, result answer) {
	switch {
	case f.Drop:
		panic(http.ErrAbortHandler)
	case f.RetryAfter > 0:
		w.Header().Set("Retry-After", strconv.Itoa(f.retrySeconds()))
		respond(w, http.StatusTooManyRequests, refuse("ratelimited"))
	case f.Status != 0:
		http.Error(w, "<html>"+http.StatusText(f.Status)+"</html>", f.Status)
	case f.Error != "":
		respond(w, http.StatusOK, refuse(f.Error))
	case f.Empty:
		respond(w, http.StatusOK, answer{"ok": true, "messages": []answer{}})
	default:
		respond(w, http.StatusOK, result)
	}
}
