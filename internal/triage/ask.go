package triage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/store"
)

const (
	// slotHoldTime is how long a report waits for the model before it frees its dispatch slot.
	slotHoldTime = 250 * time.Millisecond
	// afterCallReserve is the part of the step's time that is kept for what follows the call.
	afterCallReserve = 500 * time.Millisecond
)

// LanguageModel answers questions about reports. Its errors are of type *domain.Failure.
type LanguageModel interface {
	// Available returns the reason why a question would be turned away now, if there is one.
	Available() error
	Ask(ctx context.Context, question domain.Question) (domain.Answer, domain.Usage, error)
}

// UseLanguageModel has reports with a new text put to a model. Call it before any report is triaged.
func (p *Pipeline) UseLanguageModel(model LanguageModel) { p.model = model }

// AskLanguageModel gets a second opinion on a report's match and criticality. When the model gives none,
// the verdict says why and changes nothing.
func (p *Pipeline) AskLanguageModel(ctx context.Context, id string, v domain.Verdicts) (domain.Judged, error) {
	ctx, cancel := context.WithTimeout(ctx, domain.OpinionTimeout(v.Score.Assessment.Criticality))
	defer cancel()
	return withReport(ctx, p.db.Queries, id, func(r *store.Report) (domain.Judged, error) {
		it := p.describeReport(r)
		opinion, err := p.opinionOf(ctx, r, it, v.Match)
		if failure, ok := errors.AsType[*domain.Failure](err); ok {
			return v.Unjudged(failure.Cause), nil
		}
		if err != nil {
			return domain.Judged{}, err
		}
		return p.judge(ctx, r, it, v, opinion)
	})
}

// opinionOf asks about each text once, however many reports repeat it and however often the step is run.
func (p *Pipeline) opinionOf(
	ctx context.Context, r *store.Report, it *item, found domain.Match,
) (domain.Opinion, error) {
	if r.Opinion != nil {
		return *r.Opinion, nil
	}
	key := p.db.Sign("opinion", fmt.Appendf(nil, "%s %s %s", it.pool.Origin, it.pool.Workspace, it.doc.Fingerprint))
	waiting := time.AfterFunc(slotHoldTime, func() {
		// Should this fail, the report only keeps its slot.
		_ = p.releaseSlot(ctx, r.ID, domain.OpinionTimeout(domain.NotCritical))
	})
	defer waiting.Stop()
	asked := false
	opinion, err, _ := p.asking.Do(string(key), func() (any, error) {
		earlier, err := p.db.OpinionByKey(ctx, key)
		if store.IsNotFound(err) {
			asked = true
			return p.ask(ctx, r, it, found, key)
		}
		if err != nil {
			return domain.Opinion{}, fmt.Errorf("look for an earlier answer: %w", err)
		}
		// The earlier report may since have been moved, or its problem merged.
		if earlier.ProblemID != nil {
			earlier.Opinion.SameAs = []string{*earlier.ProblemID}
		}
		return *earlier.Opinion, nil
	})
	answer, _ := opinion.(domain.Opinion)
	if !asked {
		answer.Reused, answer.Usage = true, domain.Usage{}
	}
	return answer, err
}

func (p *Pipeline) ask(
	ctx context.Context, r *store.Report, it *item, found domain.Match, key []byte,
) (domain.Opinion, error) {
	if err := p.mayAsk(ctx, r.Source, it.pool.Workspace); err != nil {
		metrics.LanguageModelCalls.WithLabelValues("skipped").Inc()
		return domain.Opinion{}, err
	}
	var ids []string
	for _, similar := range found.Similar {
		ids = append(ids, similar.ProblemID)
	}
	candidates, err := p.candidatesOf(ctx, it, ids)
	if err != nil {
		return domain.Opinion{}, err
	}
	question, err := p.question(ctx, r, it, candidates)
	if err != nil {
		return domain.Opinion{}, err
	}
	answer, usage, err := p.call(ctx, it.pool.Workspace, question)
	if err != nil {
		return domain.Opinion{}, err
	}
	opinion := domain.Opinion{Critical: answer.Critical, CallersMistake: answer.CallersMistake, Usage: usage}
	for i, c := range candidates {
		opinion.Compared = append(opinion.Compared, c.ID)
		if slices.Contains(answer.SameAs, keyOf(i)) {
			opinion.SameAs = append(opinion.SameAs, c.ID)
		}
	}
	if err := p.db.SaveOpinion(ctx, &opinion, key, r.ID); err != nil {
		return domain.Opinion{}, fmt.Errorf("keep the answer: %w", err)
	}
	return opinion, nil
}

// mayAsk takes one call from the day's bounds, or says why there can be no call.
func (p *Pipeline) mayAsk(ctx context.Context, source domain.Source, workspace string) error {
	if p.model == nil {
		return &domain.Failure{Cause: "this worker has no EARSHOT_LLM_URL"}
	}
	if err := p.model.Available(); err != nil {
		return err
	}
	take := func(whose string, sourceHash []byte, most int) error {
		taken, err := p.db.TakeLanguageModelCall(ctx, workspace, sourceHash, int64(most))
		if err != nil {
			return fmt.Errorf("count a call: %w", err)
		}
		if taken == 0 {
			return &domain.Failure{Cause: fmt.Sprintf("%s has had its %d calls for today", whose, most)}
		}
		return nil
	}
	// The source comes first, so that one which is over its bound uses up nothing of the workspace's.
	bounds := p.cfg.Get().LanguageModel
	if !source.Verified() {
		if err := take("this source", p.db.Sign("language model", []byte(source.Party())), bounds.SourceCallsPerDay); err != nil {
			return err
		}
	}
	return take("this workspace", []byte{}, bounds.CallsPerDay)
}

// call asks the model, and counts the outcome and the tokens.
func (p *Pipeline) call(
	ctx context.Context, workspace string, question domain.Question,
) (domain.Answer, domain.Usage, error) {
	deadline, _ := ctx.Deadline()
	callCtx, cancel := context.WithDeadline(ctx, deadline.Add(-afterCallReserve))
	defer cancel()
	answer, usage, failure := p.model.Ask(callCtx, question)
	outcome := "answered"
	if failure != nil {
		outcome = "failed"
		slog.Warn("the language model gave no answer", "error", failure)
	}
	metrics.LanguageModelCalls.WithLabelValues(outcome).Inc()
	metrics.LanguageModelTokens.WithLabelValues("input").Add(float64(usage.InputTokens))
	metrics.LanguageModelTokens.WithLabelValues("output").Add(float64(usage.OutputTokens))
	if err := p.db.CountLanguageModelUsage(ctx, store.CountLanguageModelUsageParams{
		Workspace: workspace, Failed: failure != nil, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
	}); err != nil {
		return answer, usage, fmt.Errorf("count the tokens: %w", err)
	}
	return answer, usage, failure
}
