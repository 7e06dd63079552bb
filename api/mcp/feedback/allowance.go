package feedback

import (
	"time"

	"golang.org/x/time/rate"

	"earshot/api/mcp/calls"
	"earshot/internal/domain"
)

const (
	// maxAllowances bounds the memory that strangers can make the gateway keep.
	maxAllowances = 30_000
	// otherTools stands in the totals for the names that a source past its allowance made up.
	otherTools = "(other)"
	// nameBytesPerCall is the length of names for which a call counts once more, since its row is that much larger.
	nameBytesPerCall = 100
	// maxUnverifiedCalls is two of the largest batches that a wrapper sends.
	maxUnverifiedCalls = 1000
)

// allowanceKind is what a source's calls make Earshot store. Each has an allowance of its own, so that a source's
// successes and mistakes cannot keep a failure of the API out of the record.
type allowanceKind int

const (
	apiFailures allowanceKind = iota
	otherCalls
	observations
	unverifiedCalls
)

type allowanceKey struct {
	source domain.Source
	kind   allowanceKind
	// size is part of the key so that a reload takes effect.
	size int
}

// refillTimes is how long each empty allowance takes to fill.
var refillTimes = map[allowanceKind]time.Duration{
	apiFailures: time.Hour, otherCalls: time.Hour,
	// Each observation can start a workflow and a problem.
	observations:    6 * time.Hour,
	unverifiedCalls: maxUnverifiedCalls * time.Second / 2,
}

// allow takes n from a source's allowance in this process.
func (s *Service) allow(key allowanceKey, n int) bool {
	limiter, ok := s.allowances.Get(key)
	if !ok {

		limiter = rate.NewLimiter(rate.Limit(float64(key.size)/refillTimes[key.kind].Seconds()), key.size)
		if earlier, raced, _ := s.allowances.PeekOrAdd(key, limiter); raced {
			limiter = earlier
		}
	}
	return limiter.AllowN(time.Now(), min(n, key.size))
}

// AllowUnverified counts calls that a wrapper reports with no token, as anyone can.
func (s *Service) AllowUnverified(source domain.Source, n int) bool {
	return s.allow(allowanceKey{source, unverifiedCalls, maxUnverifiedCalls}, n)
}

// add puts a call in the record. Past its source's allowance the call is only added to the hour's totals,
// so the gateway goes on serving a busy caller without storing a row for each call.
func (s *Service) add(scope Scope, source domain.Source, call calls.Call, unsent bool) {
	key := allowanceKey{source, otherCalls, s.cfg.Get().BudgetOf(source).Calls()}
	if call.Outcome != domain.OutcomeOK && !unsent {
		key.kind = apiFailures
	}
	names := len(call.Deployment) + len(call.Tool) + len(call.Agent)
	call.TotalOnly = !s.allow(key, 1+names/nameBytesPerCall)
	if call.TotalOnly && !source.Verified() {
		if scope.Unverified {
			return
		}
		if scope.Operations == nil {
			call.Tool = otherTools
		}
	}
	s.Calls.Add(call)
}
