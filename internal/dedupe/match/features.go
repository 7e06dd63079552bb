package match

import (
	"math"
	"net/http"
)

// The features are the ways in which two groups of submissions are alike or not. All but the last two are means over
// the pairs that have one submission from each group.
const (
	bias = iota
	wordCosine
	// wordCoverage is high when a short account lies within a long one.
	wordCoverage
	sharedValues
	meaningCosine
	operationLink
	otherOperation
	toolAndEndpoint
	// usageGap is high when that tool seems to call another endpoint.
	usageGap
	sameServerError
	otherStatus
	// oneFailed is set when only one of the two names a failing status.
	oneFailed
	sameSymptom
	otherSymptom
	sameCode
	otherCode
	sameField
	otherField
	sameSetting
	otherSetting
	// oneForeign makes up for the words that two languages cannot share.
	oneForeign
	// neighbourGap is 0 if either submission is the other's nearest neighbour. Otherwise each has a nearer one, and this is
	// the smaller of the two gaps in nearness.
	neighbourGap
	// crowding is how near the subject's further neighbours are.
	crowding
	// corpusSize is there because an API's first reports are mostly of new faults, and later ones of known faults.
	corpusSize
	featureCount
)

// FeatureNames names the features, in order.
var FeatureNames = [featureCount]string{
	"bias", "word cosine", "word coverage", "shared values", "meaning cosine", "operation link", "other operation",
	"tool and endpoint", "usage gap", "same server error", "other status", "one failed", "same symptom", "other symptom",
	"same code", "other code", "same field", "other field", "same setting", "other setting", "one foreign",
	"neighbour gap", "crowding", "corpus size",
}

// Features holds a number for each feature: its value in one comparison, or its weight.
type Features [featureCount]float64

// maxValues keeps two stack traces from matching by their line numbers.
const maxValues = 2

// featuresOf gives the means. If the local model has read both groups, members that it has not are passed over.
func featuresOf(subject, family *group, read bool) (mean Features) {
	pairs := 0.0
	for _, a := range subject.members {
		for _, b := range family.members {
			if read && (a.direction == nil || b.direction == nil) {
				continue
			}
			pairs++
			for i, value := range pairFeatures(a, b) {
				mean[i] += (value - mean[i]) / pairs
			}
		}
	}
	return mean
}

func pairFeatures(a, b *member) Features {
	p, other := a.Profile, b.Profile
	o, link := overlapOf(a, b), p.operation.link(&other.operation)
	status, code, field := compareStatuses(p, other), compareCodes(p, other), compareFields(p, other)
	setting, symptom := compareSettings(p, other), unknown
	if status == unknown {
		symptom = compareSymptoms(p, other)
	}
	return Features{
		bias: 1, wordCosine: o.cosine, wordCoverage: max(o.mine, o.theirs), sharedValues: math.Log1p(min(o.values, maxValues)),
		meaningCosine: o.meaning, operationLink: link, otherOperation: one(link == 0),
		toolAndEndpoint: one(p.onEndpoint() != other.onEndpoint()), usageGap: a.usage.gap(b.usage),
		sameServerError: one(status == same && p.status() >= http.StatusInternalServerError),
		otherStatus:     one(status == differs), oneFailed: one(status == unknown && p.failed() != other.failed()),
		sameSymptom: one(symptom == same), otherSymptom: one(symptom == differs),
		sameCode: one(code == same), otherCode: one(code == differs),
		sameField: one(field == same), otherField: one(field == differs && link > 0),
		sameSetting: one(setting == same), otherSetting: one(setting == differs),
		oneForeign:   one(p.foreign != other.foreign),
		neighbourGap: max(0, min(a.nearest, b.nearest)-o.nearness(true)),
	}
}

func (p *Profile) failed() bool { return p.status() >= http.StatusBadRequest }

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
