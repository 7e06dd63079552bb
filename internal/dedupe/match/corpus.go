package match

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

const (
	// maxPostings is how many families a term leads to. Beyond that it is too common to matter, and the oldest give way.
	maxPostings = 256
	// A posting is a family's number with the term's weight in its low bits.
	weightBits = 4
	weightMask = 1<<weightBits - 1

	imaginedFamilies = 8
	// A family loses up to maxStaleness of its score with age, and half of that once halfStaleAge others are newer.
	maxStaleness = 0.5
	halfStaleAge = 150
	// massExponent keeps long reports, which share something with everything, from leading every list.
	massExponent = 0.5
	titleGain    = 3
)

// searchGain adapts a kind's weight to searching. A shared id or version is a strong lead,
// while the words of a phrase or name have already been counted.
var searchGain = [...]float64{
	kindValue: 3, kindPhrase: 0.25, kindComplaint: 4, kindPlain: 4, kindCommon: 1, kindWord: 1, kindName: 0.7, kindField: 1, kindCode: 1,
}

// Corpus knows which families of profiles use which terms. It proposes candidates and weighs terms; it decides
// nothing, so an entry that has gone stale costs only a wasted look. Adding a profile twice is harmless.
// Any number of readers may use it at once, but Add must be alone.
type Corpus struct {
	// Most terms belong to one family, and a posting alone takes a fraction of the memory of a list.
	singles  map[uint32]uint32
	lists    map[uint32]*postings
	numbers  map[int64]uint32
	families []familyEntry
	logSize  float64
}

type postings struct {
	// count is how many families use the term.
	count    uint32
	logCount float32
	entries  []uint32
}

type familyEntry struct {
	id int64
	// mass is the sum of its terms' squared weights, and scale what that multiplies its score by.
	mass, scale float32
}

// NewCorpus returns an empty corpus.
func NewCorpus() *Corpus {
	return &Corpus{singles: map[uint32]uint32{}, lists: map[uint32]*postings{}, numbers: map[int64]uint32{}}
}

// Add files a profile under its family.
func (c *Corpus) Add(family int64, p *Profile) {
	number, known := c.numbers[family]
	if !known {
		number = uint32(len(c.families))
		c.numbers[family] = number
		c.families = append(c.families, familyEntry{id: family, mass: 1})
		c.logSize = math.Log(float64(len(c.families) + imaginedFamilies))
	}
	entry := &c.families[number]
	for _, t := range p.searchTerms() {
		if c.post(t.hash, number<<weightBits|min(weightMask, uint32(t.weight)/8), known) && !t.kind.optional() {
			entry.mass += float32(t.worth() * t.worth())
		}
	}
	entry.scale = float32(math.Pow(float64(entry.mass), -massExponent))
}

// post files an entry under a term, and reports whether its family is new to the term.
func (c *Corpus) post(sum, entry uint32, mayRepeat bool) bool {
	sameFamily := func(other uint32) bool { return other>>weightBits == entry>>weightBits }
	if list := c.lists[sum]; list != nil {
		if mayRepeat && slices.ContainsFunc(list.entries, sameFamily) {
			return false
		}
		if len(list.entries) < maxPostings {
			list.entries = append(list.entries, entry)
		} else {
			list.entries[list.count%maxPostings] = entry
		}
		list.count++
		list.logCount = float32(math.Log(float64(list.count)))
		return true
	}
	single, used := c.singles[sum]
	switch {
	case !used:
		c.singles[sum] = entry
	case sameFamily(single):
		return false
	default:
		delete(c.singles, sum)
		c.lists[sum] = &postings{count: 2, logCount: math.Ln2, entries: []uint32{single, entry}}
	}
	return true
}

// searchTerms are the terms that lead to a profile: its words, its operation, and its status on that operation.
func (p *Profile) searchTerms() []term {
	return append(slices.Clip(p.terms),
		term{hash: p.place.key(), kind: kindName, weight: 2 * weightScale},
		term{hash: combine(p.place.key(), p.status()), kind: kindName, weight: weightScale})
}

// rarity is a term's inverse frequency among families, from 1 for a term of one family down towards 0.
// Imagined families pad a small corpus, so that its first few do not make their words look common.
func (c *Corpus) rarity(sum uint32) float64 {
	list := c.lists[sum]
	if list == nil {
		return 1
	}
	return max(0.01, 1-float64(list.logCount)/c.logSize)
}

// crowd is how many families there are on a profile's operation.
func (c *Corpus) crowd(p *Profile) float64 {
	if list := c.lists[p.place.key()]; list != nil {
		return float64(list.count)
	}
	return 1
}

// freshness favours the problems founded lately, which are the likeliest to be reported again.
func (c *Corpus) freshness(number uint32) float64 {
	age := float64(len(c.families) - 1 - int(number))
	return 1 - maxStaleness*age/(age+halfStaleAge)
}

// scoreSheet holds a score for every family, and lists the families whose score is not zero.
type scoreSheet struct {
	scores  []float32
	touched []uint32
}

var scoreSheets = sync.Pool{New: func() any { return new(scoreSheet) }}

// Candidate is a family that shares terms with a submission.
type Candidate struct {
	Family int64
	// Share is how much it shares, as a fraction of what the best candidate does.
	Share float64
}

// Candidates returns up to limit families that share most with doc, best first.
func (c *Corpus) Candidates(doc *Doc, limit int) []Candidate {
	sheet, _ := scoreSheets.Get().(*scoreSheet)
	defer scoreSheets.Put(sheet)
	if len(sheet.scores) < len(c.families) {
		sheet.scores = make([]float32, 2*len(c.families))
	}
	best := make([]Candidate, 0, limit+1)
	sheet.touched = c.score(doc.Profile, sheet.scores, sheet.touched[:0])
	for _, number := range sheet.touched {
		family := &c.families[number]
		share := float64(sheet.scores[number]*family.scale) * c.freshness(number)
		sheet.scores[number] = 0
		if len(best) < limit || share > best[limit-1].Share {
			at, _ := slices.BinarySearchFunc(best, share, func(c Candidate, share float64) int { return cmp.Compare(share, c.Share) })
			best = slices.Insert(best, at, Candidate{family.id, share})
			best = best[:min(len(best), limit)]
		}
	}
	for i := range slices.Backward(best) {
		best[i].Share /= best[0].Share
	}
	return best
}

// score adds to each family's score what it shares with p, and appends the families that share anything.
func (c *Corpus) score(p *Profile, scores []float32, touched []uint32) []uint32 {
	for _, t := range p.searchTerms() {
		var entries []uint32
		if list := c.lists[t.hash]; list != nil {
			entries = list.entries
		} else if single, ok := c.singles[t.hash]; ok {
			entries = []uint32{single}
		}
		rarity := c.rarity(t.hash)
		gain := float32(searchGain[t.kind] * t.worth() * t.prior() * math.Sqrt(float64(t.weight)*rarity) * rarity)
		if t.titled {
			gain *= titleGain
		}
		for _, entry := range entries {
			number := entry >> weightBits
			if scores[number] == 0 {
				touched = append(touched, number)
			}
			scores[number] += gain * float32(entry&weightMask+1)
		}
	}
	return touched
}
