package match

import "math"

const (
	// wordsAcrossOperations is how many telling words a fault must share to be the same on another operation.
	wordsAcrossOperations = 5
	// A text of no more than terseWords telling words cannot be asked to share more.
	terseWords = 2
	// rankElsewhere lowers a suggestion on another operation, and again one with another domain or status.
	rankElsewhere = 0.5
)

// fit is how well a submission suits one family.
type fit struct {
	*Family
	agreement
	found   signs
	caution float64
	// lopsided is set when either side says only that something failed, and bare when both do and all else agrees.
	// Words cannot decide these.
	lopsided, bare bool
	// obstacle is why the two cannot be merged whatever their likeness, or is empty.
	obstacle string

	likeness, need float64
	// lag is the part of the need that is due to a nearer family.
	lag float64
	// score ranks it among the suggestions.
	score float64
}

// open reports whether the likeness decides.
func (f *fit) open() bool { return f.obstacle == "" && !f.lopsided }

func (f *fit) sure() bool { return f.open() && f.likeness >= f.need }

// clear reports whether it is sure beyond doubt, which it never is on an operation with hundreds of problems.
func (f *fit) clear() bool {
	const lead, mostCaution = 0.1, 0.3
	return f.open() && !f.bare && f.caution < mostCaution && f.likeness >= f.need+lead
}

// certain reports whether it passes by enough to act on.
func (f *fit) certain() bool {
	const lead = 0.3
	return f.open() && !f.bare && f.likeness >= f.need+lead
}

// sureAlone reports whether it would be sure, were there no nearer family.
func (f *fit) sureAlone() bool { return f.open() && f.likeness >= f.need-f.lag }

// compare finds the signs between a submission and each family.
func (q query) compare(p *Profile, families []Family) []*fit {
	fits, crowd, nearest := make([]*fit, len(families)), q.corpus.crowd(p), 0.0
	for i := range families {
		f := q.fit(p, &families[i])
		f.caution = f.agreement.caution(crowd)
		if f.obstacle == "" && f.operation != differs {
			nearest = max(nearest, f.found[signCosine])
		}
		fits[i] = f
	}
	for _, f := range fits {
		f.found[signBehind] = max(0, nearest-f.found[signCosine])
	}
	return fits
}

func (q query) fit(p *Profile, family *Family) *fit {
	f := &fit{Family: family, agreement: agree(p, family.Profiles)}
	size, shared := float64(len(family.Profiles)), len(sharedWords(p, family.Profiles))
	mine, theirs := float64(p.substance()), 0.0
	for _, other := range family.Profiles {
		theirs += float64(other.substance()) / size
	}
	f.lopsided = (mine == 0) != (theirs == 0)
	f.bare = mine+theirs == 0 && f.operation == same && f.status == same
	f.obstacle = f.agreement.obstacle()
	if f.obstacle == "" && f.operation == differs && shared < wordsAcrossOperations {
		f.obstacle = "it is on another operation"
	}
	o := q.overlap(family.Profiles...)
	f.found = signs{
		signCosine: o.cosine, signMineCovered: o.mine, signTheirsCovered: o.theirs, signAlways: 1,
		signOtherOperation: one(f.operation == differs), signUnknownOperation: one(f.operation == unknown),
		signSameSymptom: one(f.symptom == sameSymptom), signNearSymptom: one(f.symptom == nearSymptom),
		signOtherSymptom: one(f.symptom == otherSymptom), signOpposite: one(f.opposite),
		signSharedValues: math.Log1p(o.values), signFewWords: one(min(mine, theirs) > terseWords) / float64(max(shared, 1)),
		signBreadth: math.Log(size),
	}
	return f
}

func (f *fit) weigh(weights *signs) {
	f.likeness = weights.sum(&f.found, 0, signAlways)
	if !f.bare {
		f.need = weights.sum(&f.found, signAlways, signCount) + f.caution
		f.lag = weights[signBehind] * f.found[signBehind]
	}

	// The rank of a suggestion also draws on the index's score, which favours rare words and recent problems.
	f.score = f.likeness * f.Share * f.Share
	if f.operation == differs {
		f.score *= rankElsewhere
	}
	if f.domain == differs || f.status == differs {
		f.score *= rankElsewhere
	}
}

func (a agreement) obstacle() string {
	switch {
	case a.domain == differs:
		return "it is about another domain"
	case a.status == differs:
		return "it has another status"
	case a.code == differs:
		return "it has another error code"
	case a.formLetter:
		return "it has the same wording about another subject"
	}
	return ""
}
