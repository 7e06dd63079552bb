package feedback

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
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
)

// use is what a source's calls make Earshot store. Each has an allowance of its own, so that a source's
// successes and mistakes cannot keep a failure of the API out of the record.
type use int

const (
	apiFailures use = iota
	otherCalls
	observations
)

type allowanceKey struct {
	source domain.Source
	use    use
	// size is part of the key so that a reload takes effect.
	size int
}

type allowances = lru.Cache[allowanceKey, *rate.Limiter]

// observationsRefill is slower than the others' hour, since each observation can start a workflow and a problem.
const observationsRefill = 6 * time.Hour

// allow takes n from a source's allowance in this process.
func (s *Service) allow(key allowanceKey, n int) bool {
	limiter, ok := s.allowances.Get(key)
	if !ok {
		refill := time.Hour
		if key.use == observations {
			refill = observationsRefill
		}
		limiter = rate.NewLimiter(rate.Limit(float64(key.size)/refill.Seconds()), key.size)
		if earlier, raced, _ := s.allowances.PeekOrAdd(key, limiter); raced {
			limiter = earlier
		}
	}
	return limiter.AllowN(time.Now(), min(n, key.size))
}

// add puts a call in the record. Past its source's allowance the call is only added to the hour's totals,
// so the gateway goes on serving a busy caller without storing a row for each call.
func (s *Service) add(scope Scope, source domain.Source, call calls.Call, unsent bool) {
	key := allowanceKey{source, otherCalls, s.cfg.Get().BudgetOf(source).Calls()}
	if call.Outcome != domain.OutcomeOK && !unsent {
		key.use = apiFailures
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
