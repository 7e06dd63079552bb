package intake

import (
	"math"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// What a request is taken to store, in Earshot's tables and Temporal's, if it starts a problem of its own.
// TestOneAnonymousSourceStoresUnder100MBADay holds these figures against the database's growth.
const (
	reportOverhead      = 44 << 10
	observationOverhead = 20 << 10
	attachmentOverhead  = 32 << 10
	// copiesOfText allows for the copies in rendered messages and issues, and in the index of duplicates.
	copiesOfText = 4
	// copiesOfWords is for the text that operators can search, where each new word is an entry of an index.
	copiesOfWords = 12
)

// A day's allowance is a burst, and a rest that is given back evenly over the day.
const (
	burstShare = 0.2
	// generalShare is where all but short reports are refused, so that those still have room.
	generalShare = 0.13
	// shortBytes is the length up to which a report is short.
	shortBytes = 2 << 10
)

// cost is what a request takes of its source's storage.
type cost struct {
	bytes int
	// short marks a short report.
	short bool
}

func submissionCost(job domain.Job, sub domain.Submission, bodyBytes int) cost {
	if job == domain.JobObserve {
		return cost{bytes: observationOverhead + copiesOfText*bodyBytes}
	}
	words := len(sub.Surface) + textBytes(sub) - evidenceBytes(sub.Evidence)
	return cost{bytes: reportOverhead + copiesOfText*bodyBytes + copiesOfWords*words, short: bodyBytes <= shortBytes}
}

func attachmentCost(evidence []domain.Evidence) cost {
	return cost{bytes: attachmentOverhead + copiesOfText*evidenceBytes(evidence)}
}

// spendStorage is a leaky bucket. The request that fills it is still taken, so that a refusal never depends on
// a size that only redaction can tell.
func spendStorage(window *store.Budget, budget config.Budget, c cost, at time.Time) error {
	daily := float64(budget.Megabytes()) * 1e6
	perSecond := daily * (1 - burstShare) / (24 * time.Hour).Seconds()
	elapsed := max(at.Sub(window.BytesAt), 0)
	used := max(float64(window.Bytes)-elapsed.Seconds()*perSecond, 0)
	room := daily * generalShare
	if c.short {
		room = daily * burstShare
	}
	if used >= room {
		// The wait must end after the moment at which the bucket is exactly full.
		wait := time.Duration(math.Round((used-room)/perSecond)+1) * time.Second
		return &RateLimitError{Limit: budget.Megabytes(), Storage: true, RetryAfter: wait}
	}
	window.Bytes = int64(used) + int64(c.bytes)
	if elapsed > 0 {
		window.BytesAt = at
	}
	return nil
}
