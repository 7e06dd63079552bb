package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
)

func (r *run) setWorkaround(ctx context.Context) error {
	p, text := r.problem, r.cmd.Text
	public := p.Public && text != ""
	if r.cmd.Public != nil {
		public = *r.cmd.Public
	}
	if p.Workaround != text {
		p.Workaround = text
		if text == "" {
			r.decide(domain.EventWorkaround, "Workaround removed", "The workaround was removed.")
		} else {
			r.decide(domain.EventWorkaround, "Workaround set", text)
		}
	}
	switch {
	case public == p.Public:
		return nil
	case public:
		return r.list(ctx)
	}
	p.Public = false
	r.decide(domain.EventUnlisted, "Unlisted", "It is no longer on the public list of known issues.")
	return nil
}

// list makes the problem a known issue. Anyone can then join it by its id, so its text is frozen: routes match on
// the report that it shows, and a stranger's must not take that place.
func (r *run) list(ctx context.Context) error {
	p := r.problem
	if p.Resolution == domain.ResolutionRejected {
		return refusal.Conflict("a rejected problem cannot be made public")
	}
	if !p.TextFrozen && p.BestID != "" {
		shown, err := r.q.GetReportRow(ctx, p.Shown())
		if err != nil {
			return fmt.Errorf("read the shown report: %w", err)
		}
		p.FreezeText(&shown)
	}
	p.Public, p.TextFrozen = true, true
	r.decide(domain.EventListed, "Listed", "It is on the public list of known issues.")
	return nil
}
