package triage

import (
	"context"
	"reflect"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// A report can carry instructions for the language model, so its opinion alone is a guess. It may group reports and
// raise one to critical. It never silences, reopens or advises.

// judge changes a report's verdicts as far as an opinion may.
func (p *Pipeline) judge(
	ctx context.Context, r *store.Report, it *item, v domain.Verdicts, opinion domain.Opinion,
) (domain.Judged, error) {
	assessment := v.Score.Assessment
	applyOpinion(&assessment, &opinion)
	judged := domain.Judged{Opinion: opinion, Match: v.Match, Criticality: assessment.Criticality}
	same, err := p.candidatesOf(ctx, it, opinion.SameAs)
	if err != nil {
		return judged, err
	}
	var route *domain.Route
	if judged.Criticality != domain.NotCritical && len(same) > 0 {
		routed, err := p.routeByBlame(ctx, p.db.Queries, r, judged.Criticality)
		if err != nil {
			return judged, err
		}
		route = &routed.Route
	}
	judged.Match = rematch(v.Match, opinion, same, route, it.doc.Vague)
	return judged, nil
}

// applyOpinion makes a report critical on the model's word, unless the gateway's record has overruled such a claim.
func applyOpinion(assessment *domain.Assessment, opinion *domain.Opinion) {
	if opinion == nil || !opinion.Critical || opinion.CallersMistake {
		return
	}
	if assessment.Criticality == domain.NotCritical && assessment.CriticalReason == "" {
		assessment.Criticality, assessment.CriticalReason = domain.CriticalClaimed, "the language model reads it as critical"
	}
}

// rematch chooses a report's problem from the matcher's match and the problems that the model calls the same.
// The route is the report's own if it is critical, and otherwise nil.
func rematch(
	found domain.Match, opinion domain.Opinion, same []candidate, route *domain.Route, vague bool,
) domain.Match {
	matchedID := found.ProblemID
	if matchedID != "" && !slices.Contains(opinion.Compared, matchedID) && !slices.Contains(opinion.SameAs, matchedID) {
		// The model has not seen the matcher's choice.
		return found
	}
	found.MergeCandidates = nil
	for _, id := range opinion.Compared {
		if !slices.Contains(opinion.SameAs, id) {
			found.RuledOut = append(found.RuledOut, id)
		}
	}
	at := slices.IndexFunc(same, func(c candidate) bool { return c.ID == matchedID })
	// The matcher's choice of a closed problem needed only to be sure. It is still not enough to keep an alert back.
	closed := slices.IndexFunc(same, func(c candidate) bool {
		return c.ID == found.ClosedProblemID && !vague && (route == nil || c.Resolution == domain.ResolutionFixed)
	})
	switch {
	case at >= 0:
		found.Sure = found.Sure || !vague
		found.Reason += " The language model agrees."
	case closed >= 0:
		at = closed
		found.ProblemID, found.Sure, found.Novel = found.ClosedProblemID, true, true
		found.Reason = "The matcher and the language model both take it for the same fault."
	default:
		at = slices.IndexFunc(same, func(c candidate) bool { return mayJoin(c, route) })
		found.ProblemID, found.Sure, found.Novel = "", false, false
		found.Reason = "The language model found no problem that it could join."
	}
	if at >= 0 && found.ProblemID == "" {
		found.ProblemID, found.Novel, found.ByModel = same[at].ID, true, true
		found.Reason = "The language model takes it for the same fault."
	}
	for i, c := range same {
		if i != at {
			found.AlsoSame = append(found.AlsoSame, c.ID)
		}
	}
	return found
}

// mayJoin reports whether the model's word alone may put a report into a problem. A critical report gives up its own
// alert by joining, so the problem must alert the same people as the report would.
func mayJoin(c candidate, route *domain.Route) bool {
	return !c.Closed && (route == nil || reflect.DeepEqual(alerting(c.Route), alerting(*route)))
}

// alerting keeps the parts of a route that decide who is alerted, and when.
func alerting(r domain.Route) domain.Route {
	return domain.Route{Name: r.Name, Channel: r.Channel, Preview: r.Preview, Alert: r.Alert, Page: r.Page}
}

// isPlausible reports whether the matcher gives a problem at least some chance of being a report's fault.
func isPlausible(found domain.Match, problemID string) bool {
	const leastChance = 0.005
	return slices.ContainsFunc(found.Similar, func(s domain.Similar) bool {
		return s.ProblemID == problemID && s.Score >= leastChance
	})
}

// noteOpinion tells a problem's operators what the model said of a report that is about to be added to it.
func noteOpinion(change *problem.Change, r *store.Report, found domain.Match) {
	switch {
	case r.Opinion == nil || r.Opinion.Reused:
	case found.ByModel && r.Criticality != domain.NotCritical && change.Criticality != domain.NotCritical:
		// Its thread always hears of it. If the matcher sees no likeness, the problem alerts again.
		kind := domain.EventGrouped
		if !isPlausible(found, change.ID) {
			kind = domain.EventCriticalAgain
		}
		change.Record(problem.Event{
			Kind: kind, ReportID: r.ID, Announce: true,
			Detail: "The language model put another critical report here. Split it off if it is a different fault.",
		})
	case r.Opinion.CallersMistake && change.FirstReportID == "":
		change.Record(problem.Event{
			Kind: domain.EventSuggested, ReportID: r.ID,
			Detail: "The language model takes this for the caller's own mistake. If it is, you can ignore the problem.",
		})
	}
}
