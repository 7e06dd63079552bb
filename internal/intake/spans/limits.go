package spans

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"earshot/internal/domain"
)

// Each limit holds for a workspace's 4xx and, apart from those, for its other failures, so that callers' mistakes
// cannot keep an outage out of the record.
const (
	// KeptFailures is how many failed spans stay stored. Older ones are deleted after every trimEvery new ones.
	KeptFailures = 100_000
	trimEvery    = 1000

	// maxAllowances bounds the memory of the rate limiters.
	maxAllowances = 30_000
	// maxOperations is how many routes have totals of their own in an hour, and likewise how many other paths.
	maxOperations   = 500
	otherOperations = "(other)"
)

// allowance is a token bucket of one process.
type allowance struct {
	burst int
	every time.Duration
}

var (
	// storing is for the failures that get a row, by which a report can be verified.
	storing = allowance{10_000, time.Second / 500}
	// These are for the failures that count towards a problem. Such rows last as long as reports do.
	countingInWorkspace = allowance{2000, 2 * time.Second}
	countingOfFault     = allowance{300, 10 * time.Second}
	countingOfCaller    = allowance{100, time.Minute}
)

// kind is one workspace's 4xx, or its other failures.
type kind struct {
	workspace    string
	clientErrors bool
}

type allowanceKey struct {
	allowance
	kind
	fault  string
	source domain.Source
}

type operationsKey struct {
	workspace string
	routed    bool
}

// limits is what one process has admitted.
type limits struct {
	mu         sync.Mutex
	allowances *lru.Cache[allowanceKey, *rate.Limiter]
	hour       time.Time
	operations map[operationsKey]map[string]bool
	// untrimmed counts the rows stored since the oldest were last deleted.
	untrimmed map[kind]int
}

func newLimits() *limits {
	l := &limits{untrimmed: map[kind]int{}}
	l.allowances, _ = lru.New[allowanceKey, *rate.Limiter](maxAllowances) // It refuses only a size under 1.
	return l
}

// allow takes one from each allowance, or from none.
func (l *limits) allow(now time.Time, keys ...allowanceKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	limiters := make([]*rate.Limiter, len(keys))
	for i, key := range keys {
		var known bool
		if limiters[i], known = l.allowances.Get(key); !known {
			limiters[i] = rate.NewLimiter(rate.Every(key.every), key.burst)
			l.allowances.Add(key, limiters[i])
		}
		if limiters[i].TokensAt(now) < 1 {
			return false
		}
	}
	for _, limiter := range limiters {
		limiter.AllowN(now, 1)
	}
	return true
}

// operation returns the name under which an operation is counted, so that a scanner's paths cannot multiply the rows.
func (l *limits) operation(key operationsKey, name string, now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if hour := now.Truncate(time.Hour); hour.After(l.hour) {
		l.hour, l.operations = hour, map[operationsKey]map[string]bool{}
	}
	if l.operations[key] == nil {
		l.operations[key] = map[string]bool{}
	}
	names := l.operations[key]
	if !names[name] && len(names) >= maxOperations {
		return otherOperations
	}
	names[name] = true
	return name
}

// trimDue counts new rows, and reports whether it is time to delete the oldest. A new process does not know how
// many the last one left, so it starts with that.
func (l *limits) trimDue(k kind, added int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier, known := l.untrimmed[k]
	l.untrimmed[k] = (earlier + added) % trimEvery
	return !known || earlier+added >= trimEvery
}
