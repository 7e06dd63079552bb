package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"earshot/e2e/rig"
)

const (
	// NewOneIn is how often a submission is about a fault that none before it was.
	NewOneIn = 20
	// newTextOneIn is how often Repeating words a report afresh.
	newTextOneIn = 10
	secretOneIn  = 10
	sources      = 5000
	// SecretPrefix begins the key that some reports leak.
	SecretPrefix = "sk_" + "live_"
)

// Stream is an endless, repeatable series of submissions. It is not safe for concurrent use.
type Stream struct {
	API
	// Known is how many faults have been told of.
	Known  int
	random *rand.Rand
	told   []telling
}

// telling is a fault, and the seed of one wording of it.
type telling struct {
	fault   Fault
	wording uint64
}

// NewStream returns a stream that follows on from the API's first known faults.
func NewStream(api API, known int, seed uint64) *Stream {
	return &Stream{API: api, Known: known, random: rand.New(rand.NewPCG(seed, 2))}
}

// Next returns a new fault one time in NewOneIn, and otherwise a known one.
func (s *Stream) Next() Fault {
	if s.Known == 0 || s.random.IntN(NewOneIn) == 0 {
		s.Known++
		return s.Fault(s.Known - 1)
	}
	return s.Again()
}

// Again returns a known fault. The nth newest comes up 1/n as often as the newest.
func (s *Stream) Again() Fault {
	age := int(math.Pow(float64(s.Known+1), s.random.Float64()))
	return s.Fault(s.Known - min(age, s.Known))
}

// Source returns one of the senders' addresses, from the range that is reserved for benchmarks.
func (s *Stream) Source() string {
	n := s.random.IntN(sources)
	return fmt.Sprintf("198.18.%d.%d", n/250, 1+n%250)
}

// Repeating returns a report whose text, nine times in ten, an earlier one had apart from its ids. As with Next,
// one in NewOneIn is about a new fault.
func (s *Stream) Repeating() rig.Report {
	if len(s.told) > 0 && s.random.IntN(newTextOneIn) > 0 {
		age := int(math.Pow(float64(len(s.told)+1), s.random.Float64()))
		return s.tell(s.told[len(s.told)-min(age, len(s.told))])
	}
	t := telling{wording: s.random.Uint64()}
	if s.Known == 0 || s.random.IntN(NewOneIn/newTextOneIn) == 0 {
		t.fault = s.Fault(s.Known)
		s.Known++
	} else {
		t.fault = s.Again()
	}
	s.told = append(s.told, t)
	return s.tell(t)
}

// Report tells of a fault in about 1 KB of JSON, with ids, asides and a wording of its own.
func (s *Stream) Report(f Fault) rig.Report { return s.tell(telling{f, s.random.Uint64()}) }

func (s *Stream) tell(t telling) rig.Report {
	f, r, ids := t.fault, rand.New(rand.NewPCG(t.wording, 3)), s.random
	call, fill := s.call(f)
	account := r.Perm(len(f.kind.accounts))
	summary := strings.Join([]string{
		pick(r, asides), f.kind.accounts[account[0]], f.kind.accounts[account[1]], pick(r, asides), pick(r, asides),
	}, " ")
	headers := "Accept: application/json"
	if r.IntN(secretOneIn) == 0 {
		headers = fmt.Sprintf("Authorization: Bearer %s%016x%08x\nFrom: user%d@customer.example", SecretPrefix, ids.Uint64(), ids.Uint32(), ids.IntN(1000))
	}
	exchange := fmt.Sprintf("CALL\n%s\n\n{\"FIELD\": %d, \"OTHER\": %d}\n\nHTTP/1.1 %d\nX-Request-Id: req_%012x\n\n{\"code\": \"CODE\", \"message\": %q}",
		headers, ids.Int32(), ids.Int32(), f.kind.status, ids.Uint64()>>16, f.kind.answer)
	report := rig.NewReport(call, fill(pick(r, f.kind.titles)), fill(summary), rig.Evidence{Type: "http_summary", Content: fill(exchange)})
	agent := pick(r, agents)
	report.Reporter.Vendor, report.Reporter.Product = agent[0], agent[1]
	report.Signal.Category, report.Signal.Severity = f.kind.category, pick(r, severities)
	return report
}

// Observation is the body of POST /api/v1/observations.
type Observation struct {
	Surface  string `json:"surface"`
	Domain   string `json:"domain"`
	Vendor   string `json:"agent_vendor"`
	Product  string `json:"agent_product"`
	Category string `json:"category"`
	Summary  string `json:"summary"`
}

// Observation tells of a fault in a line.
func (s *Stream) Observation(f Fault) Observation {
	call, fill := s.call(f)
	agent := pick(s.random, agents)
	return Observation{
		Surface: call, Domain: "api.acme.example", Vendor: agent[0], Product: agent[1], Category: f.kind.category,
		Summary: fill(pick(s.random, f.kind.titles) + ". " + pick(s.random, f.kind.accounts)),
	}
}

// call returns one call of the fault's operation, and a function that puts the fault's names into a phrase.
func (s *Stream) call(f Fault) (string, func(string) string) {
	call := f.Method + " " + strings.Replace(f.Path, "{id}", fmt.Sprint(1000+s.random.IntN(9_000_000)), 1)
	return call, func(phrase string) string {
		for _, pair := range [][2]string{{"CALL", call}, {"FIELD", f.Field}, {"OTHER", f.Other}, {"CODE", f.Code}} {
			phrase = strings.ReplaceAll(phrase, pair[0], pair[1])
		}
		return phrase
	}
}
