package match

import (
	"cmp"
	"slices"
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

// nearestByWords returns the eligible exemplars that share most with a profile.
func (c *Corpus) nearestByWords(p *Profile, eligible func(*Exemplar) bool) []ranked {
	terms, scores, read := p.searchTerms(), make([]float32, len(c.slots)), 0
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(len(c.byTerm[a.hash]), len(c.byTerm[b.hash])) })
	for _, t := range terms {
		if read > postingBudget {
			break
		}
		read += len(c.byTerm[t.hash])
		rarity := c.rarity(t.hash)
		gain := float32(t.worth() * rarity * rarity)
		for _, post := range c.byTerm[t.hash] {
			scores[post.slot] += gain * post.worth
		}
	}
	found := ranking{size: nearest}
	for slot, e := range c.slots {
		if scores[slot] > 0 && !found.refuses(scores[slot]/e.length) && eligible(e) {
			found.offer(e, scores[slot]/e.length)
		}
	}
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
