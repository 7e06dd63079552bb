package dedupe

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// A report waits this long for its turn at the local model, and is then compared by its words.
	// EmbedStored and Reconsider make up for that later.
	criticalWait = time.Second
	ordinaryWait = 10 * time.Second
	// embedBatch is how many stored exemplars one call embeds.
	embedBatch = 20
)

// Requester says whose text the local model is asked to read.
type Requester struct {
	Source   domain.Source
	Critical bool
}

// EmbedAndFind is Find, after the local model has read a text that no problem has. It may wait, so the caller should hold
// no lock. It asks for the requester only if it needs the model.
func (x *Index) EmbedAndFind(ctx context.Context, q *store.Queries, pool Pool, doc *match.Doc, requester func() Requester) (Match, error) {
	search, err := x.Search(ctx, q, pool)
	if err != nil {
		return Match{}, err
	}
	if _, repeat := search.identical(doc); repeat || x.model.Status().State != embedding.Ready {
		return search.Find(doc), nil
	}
	x.embed(ctx, doc, requester())
	return x.Find(ctx, q, pool, doc)
}

func (x *Index) embed(ctx context.Context, doc *match.Doc, from Requester) {
	wait := ordinaryWait
	if from.Critical {
		wait = criticalWait
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	request := embedding.Request{Text: doc.Passage(), Source: from.Source.Party(), Urgent: from.Critical}
	var err error
	if doc.Embedding, err = x.model.Embed(ctx, request); err != nil && ctx.Err() == nil {
		slog.Warn("a report is compared by its words alone", "error", err)
	}
}

// recall gives doc the embedding that was made for it lately, if any.
func (x *Index) recall(doc *match.Doc) {
	if doc.Embedding == nil && x.model.Status().State == embedding.Ready {
		doc.Embedding = x.model.Cached(doc.Passage())
	}
}

// EmbedStored has the local model read some of the exemplars that it has not, and returns how many there were.
func (x *Index) EmbedStored(ctx context.Context, q *store.Queries) (int, error) {
	if x.model.Status().State != embedding.Ready {
		return 0, nil
	}
	rows, err := q.ListExemplarsToEmbed(ctx, embedBatch)
	if err != nil {
		return 0, fmt.Errorf("list exemplars to embed: %w", err)
	}
	for _, row := range rows {
		if err := x.embedStored(ctx, q, row); err != nil {
			return 0, fmt.Errorf("embed the exemplar of %s: %w", row.SubmissionID, err)
		}
	}
	return len(rows), nil
}

func (x *Index) embedStored(ctx context.Context, q *store.Queries, row store.ListExemplarsToEmbedRow) error {
	params := store.SetEmbeddingParams{Origin: row.Origin, ID: row.ID, SubmissionID: row.SubmissionID, Embedding: []byte{}}
	source, err := q.GetExemplarSource(ctx, row.SubmissionID)
	if err == nil {
		passage := describeAs(row.Operation, source.Body, source.Gateway).Passage()
		params.Embedding, err = x.model.Embed(ctx, embedding.Request{Text: passage})
	}
	if err != nil && !store.IsNotFound(err) {
		return err
	}
	return q.SetEmbedding(ctx, params)
}
