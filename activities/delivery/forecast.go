package delivery

import (
	"context"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Forecast says what each destination would get next of a problem. It spends the problem's share of the caps as
// Plan does, so the caller must roll its transaction back.
func (p *Publisher) Forecast(ctx context.Context, q *store.Queries, problemID string) ([]domain.Forecast, error) {
	s, err := p.lockSubject(ctx, q, problemID)
	if s == nil || err != nil {
		return nil, err
	}
	if err := p.lockDeliveries(ctx, s); err != nil {
		return nil, err
	}
	var forecasts []domain.Forecast
	for _, d := range s.deliveries {
		next, err := d.next(ctx)
		if err != nil {
			return nil, err
		}
		row := d.row
		forecast := domain.Forecast{
			Destination: row.Destination, Title: d.Title, Target: row.RoutedTo, State: row.State, Reason: row.Reason,
			Posted: row.Ref != "", Content: row.Content,
		}
		if step := next.step; step != nil {
			forecast.Writes, forecast.Interrupts, forecast.Content = true, step.Alert != nil, step.rendered.json
		}
		forecasts = append(forecasts, forecast)
	}
	return forecasts, nil
}
