package match

import "slices"

// usageSample is how many of an operation's exemplars, newest first, show what it is used for.
const usageSample = 12

// usage is what the reports on one operation are about. With no API description, that is the best sign of which
// endpoint a tool such as find_chargers calls.
type usage struct {
	isEndpoint bool
	// words is the direction of their words, each hashed to a dimension and a sign.
	words Vector
	// nearest is the greatest cosine with an operation of the other kind.
	nearest float32
}

// findUsages gives members the usage of their operations, if there are both tools and endpoints among those.
func (c *Corpus) findUsages(members []*member) {
	if !slices.ContainsFunc(members, func(m *member) bool { return m.Profile.onEndpoint() != members[0].Profile.onEndpoint() }) {
		return
	}
	usages := map[string]*usage{}
	for _, m := range members {
		name := m.Profile.surface
		if m.usage = usages[name]; m.usage != nil {
			continue
		}
		u, sample := &usage{isEndpoint: m.Profile.onEndpoint()}, c.byOperation[name]
		sample = sample[max(0, len(sample)-usageSample):]
		if !slices.Contains(sample, m.Exemplar) {
			sample = append(slices.Clip(sample), m.Exemplar)
		}
		for _, e := range sample {
			for i, weight := range c.weighWords(e.Profile) {
				if t := e.Profile.terms[i]; t.kind != kindValue {
					u.words[t.hash/2%Dimensions] += weight * (float32(t.hash%2*2) - 1)
				}
			}
		}
		u.words.Normalize()
		for _, other := range usages {
			if other.isEndpoint != u.isEndpoint {
				cosine := u.words.Dot(&other.words)
				u.nearest, other.nearest = max(u.nearest, cosine), max(other.nearest, cosine)
			}
		}
		usages[name], m.usage = u, u
	}
}

// gap is 0 for a tool and an endpoint that are each other's nearest, and grows as either has a nearer one.
func (u *usage) gap(other *usage) float64 {
	if u == nil || u.isEndpoint == other.isEndpoint {
		return 0
	}
	return float64(max(u.nearest, other.nearest) - u.words.Dot(&other.words))
}

func (p *Profile) onEndpoint() bool { return p.operation.path != nil }
