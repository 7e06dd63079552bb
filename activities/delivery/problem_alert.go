package delivery

import (
	"context"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

const digestedReason = "The channel was in a storm, so the alert went into its digest."

func (s *problemSubject) wantAlert(ctx context.Context, row *store.Delivery, w *want) error {
	event, why := publish.Alert(&s.problem, s.news, row.Alerted, s.now)
	if event == nil {
		switch {
		case row.Ref != "":
		case row.StormID != "":
			w.state, w.reason = domain.DeliveryDigested, digestedReason
		default:
			w.reason = why
		}
		return nil
	}
	if event.ID > row.Admitted && !w.preview && !w.retire {
		if admitted, err := s.admitAlert(ctx, row, w, event); !admitted || err != nil {
			return err
		}
	}
	w.open, w.alert, w.reason = true, event, event.Detail
	return nil
}

func (s *problemSubject) admitAlert(ctx context.Context, row *store.Delivery, w *want, event *store.Event) (bool, error) {
	if paused, err := s.holdIfPaused(ctx, w); paused || err != nil {
		return false, err
	}
	hold, stormID, err := s.gate().AdmitAlert(ctx, &s.problem, event)
	switch {
	case err != nil:
		return false, err
	case hold != nil:
		s.hold(w, hold)
		return false, nil
	case stormID != "":
		row.StormID, row.Admitted, row.Alerted = stormID, event.ID, event.ID
		w.state, w.reason = domain.DeliveryDigested, digestedReason
		return false, nil
	}
	row.Admitted = event.ID
	return true, nil
}
