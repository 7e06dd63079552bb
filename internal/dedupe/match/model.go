package match

import "math"

// A submission joins a family when its likeness reaches what is needed. Both are sums of signs, each with a weight.

type sign int

const (
	// These three make the likeness, and their weights add up to 1.
	signCosine sign = iota
	signMineCovered
	signTheirsCovered

	// The rest make the need.
	signAlways
	signOtherOperation
	signUnknownOperation
	signSameSymptom
	signNearSymptom
	signOtherSymptom
	// A title denies what the other's states.
	signOpposite
	signSharedValues
	// A few words in common may be chance.
	signFewWords
	// A family of many profiles has more words to be hit by chance.
	signBreadth
	// Another family is nearer.
	signBehind
	signCount
)

// signs holds a number for each sign: its strength in one comparison, or its weight.
type signs [signCount]float64

// fitted comes from a logistic regression on labelled reports. TestWeightsAreFitted repeats it, and prints new
// weights when a change to the matcher or the data calls for them.
var fitted = signs{
	signCosine:           0.572,
	signMineCovered:      0.197,
	signTheirsCovered:    0.231,
	signAlways:           0.24,
	signOtherOperation:   0.137,
	signUnknownOperation: 0.154,
	signSameSymptom:      -0.072,
	signNearSymptom:      0.045,
	signOtherSymptom:     0.089,
	signOpposite:         0.031,
	signSharedValues:     -0.021,
	signFewWords:         0.03,
	signBreadth:          0.066,
	signBehind:           0.403,
}

func (weights *signs) sum(found *signs, from, to sign) float64 {
	sum := 0.0
	for s := from; s < to; s++ {
		sum += weights[s] * found[s]
	}
	return sum
}

// Labelled reports hold too few of these cases to learn from, so what they add to the need is set with caution.
const (
	otherNameNeed     = 0.4
	unknownDomainNeed = 0.08
	// An operation with more than quietOperation families offers more chances to be wrong.
	quietOperation = 10
	crowdNeed      = 0.1
	maxCrowdNeed   = 0.6
)

// caution is the part of the need that is not fitted. The crowd is how many families the operation has.
func (a agreement) caution(crowd float64) float64 {
	// Reports on two operations name two tools, and that has been counted.
	otherField := a.field == differs && a.operation != differs
	return otherNameNeed*(one(otherField)+one(a.setting == differs)) + unknownDomainNeed*one(a.domain == unknown) +
		min(maxCrowdNeed, crowdNeed*math.Log(max(1, crowd/quietOperation)))
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
