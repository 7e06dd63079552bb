// Package workload invents the reports and observations that the benchmarks send: faults of a made-up
// API, each told in many wordings by many agents.
package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"earshot/e2e/rig"
)

// Fault is one thing that is wrong with the API.
type Fault struct {
	Method string
	// Path holds {id} where a report has a real id.
	Path string
	// Field, Other and Code are the names that tell it from the other faults of its kind.
	Field, Other, Code string
	kind               *kind
}

// Critical reports whether agents get nothing usable.
func (f Fault) Critical() bool { return f.kind.status >= 500 }

// API says how the faults are spread. Its zero value has a few thousand operations, and one fault in ten critical.
type API struct {
	// OneSurface puts every fault on the same operation.
	OneSurface bool
	// NoOutages leaves out critical faults.
	NoOutages bool
}

// Fault returns the nth fault, which is always the same.
func (a API) Fault(n int) Fault {
	const criticalOneIn = 10
	r := rand.New(rand.NewPCG(uint64(n), 1))
	f := Fault{
		Method: pick(r, methods), Path: fmt.Sprintf("/v1/%s/{id}/%s", pick(r, resources), pick(r, parts)),
		Field: name(3*n) + "_" + pick(r, attributes), Other: name(3*n+1) + "_" + pick(r, attributes),
		Code: strings.ToUpper(name(3*n+2) + "_" + pick(r, verdicts)), kind: &kinds[r.IntN(len(kinds))],
	}
	if r.IntN(criticalOneIn) == 0 && !a.NoOutages {
		f.kind = &outages[r.IntN(len(outages))]
	}
	if a.OneSurface {
		f.Method, f.Path = "POST", "/graphql"
	}
	return f
}

// Outage returns a critical fault on the given path, unlike any of an API's own.
func Outage(n int, path string) Fault {
	const beyondAnyAPI = 5_000_000
	f := API{}.Fault(beyondAnyAPI + n)
	f.Path, f.kind = path, &outages[n%len(outages)]
	return f
}

// name scatters the made-up words, so that neighbours do not share most of their letters.
func name(n int) string {
	const words, stride = 70 * 70 * 70 * 70, 9_176_531
	return rig.Word(n * stride % words)
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }
