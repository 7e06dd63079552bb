package match

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

const (
	// nearest is how many exemplars are taken for their words, and again for their meaning.
	nearest = 48
	// nearestBySigns is how many the quick comparison of meanings passes on to the exact one.
	nearestBySigns = 128
	// linkBonus brings in the faults of the same operation that are told in another language.
	linkBonus = 0.25
	// postingBudget bounds the search by words. The commonest terms go unread, since they lead almost everywhere.
	postingBudget = 30_000
)

// ranking keeps the best exemplars that it is offered. Of two that score the same, the newer is better.
type ranking struct {
	size int
	best []ranked
}

type ranked struct {
	*Exemplar
	score float32
}

func (r *ranking) refuses(score float32) bool {
	return len(r.best) == r.size && score < r.best[r.size-1].score
}

func (r *ranking) offer(e *Exemplar, score float32) {
	if r.refuses(score) {
		return
	}
	at, _ := slices.BinarySearchFunc(r.best, ranked{e, score}, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.ID, a.ID))
	})
	r.best = slices.Insert(r.best, at, ranked{e, score})
	r.best = r.best[:min(len(r.best), r.size)]
}

// scoreSheet holds a score for every slot, and lists the slots whose score is not zero.
type scoreSheet struct {
	scores  []float32
	touched []int32
}

var scoreSheets = sync.Pool{New: func() any { return new(scoreSheet) }}

// nearestByWords returns the eligible exemplars that share most with a profile.
func (c *Corpus) nearestByWords(p *Profile, eligible func(*Exemplar) bool) []ranked {
	sheet, _ := scoreSheets.Get().(*scoreSheet)
	defer scoreSheets.Put(sheet)
	if len(sheet.scores) < len(c.slots) {
		sheet.scores = make([]float32, 2*len(c.slots))
	}
	type lead struct {
		term
		postings []posting
	}
	var leads []lead
	for _, t := range p.searchTerms() {
		leads = append(leads, lead{t, c.byTerm[t.hash]})
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(len(a.postings), len(b.postings)) })
	read := 0
	for _, l := range leads {
		if read > postingBudget {
			break
		}
		read += len(l.postings)
		rarity := c.rarity(l.hash)
		gain := float32(l.worth() * rarity * rarity)
		for _, post := range l.postings {
			if sheet.scores[post.slot] == 0 {
				sheet.touched = append(sheet.touched, post.slot)
			}
			sheet.scores[post.slot] += gain*post.worth + math.SmallestNonzeroFloat32
		}
	}
	found := ranking{size: nearest}
	for _, slot := range sheet.touched {
		e := c.slots[slot]
		if score := sheet.scores[slot] / e.length; !found.refuses(score) && eligible(e) {
			found.offer(e, score)
		}
		sheet.scores[slot] = 0
	}
	sheet.touched = sheet.touched[:0]
	return found.best
}

// nearestByMeaning returns the eligible exemplars that the local model reads as most like another.
func (c *Corpus) nearestByMeaning(to *Exemplar, centre *Vector, eligible func(*Exemplar) bool) []ranked {
	m := to.meaning
	if m == nil {
		return nil
	}
	rough, found := ranking{size: nearestBySigns}, ranking{size: nearest}
	for slot, e := range c.slots {
		score := float32(m.signs.agreement(&c.signs[slot]))
		if !rough.refuses(score) && e != nil && e.meaning != nil && eligible(e) {
			rough.offer(e, score)
		}
	}
	direction := m.from(centre)
	for _, r := range rough.best {
		link := to.Profile.operation.link(&r.Profile.operation)
		found.offer(r.Exemplar, direction.Dot(r.meaning.from(centre))+float32(linkBonus*link))
	}
	return found.best
}
