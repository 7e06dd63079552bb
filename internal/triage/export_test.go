package triage

import "context"

// FileTogether makes one batch of reports, and returns those that it left to be filed alone.
func (p *Pipeline) FileTogether(ctx context.Context, ids []string) (left []string, err error) {
	batch := make([]filing, len(ids))
	for i, id := range ids {
		batch[i].id = id
		if batch[i].verdicts.Score, err = p.Score(ctx, id); err != nil {
			return nil, err
		}
	}
	done, err := p.fileBatch(ctx, batch)
	for i, filed := range done {
		if filed == nil {
			left = append(left, ids[i])
		}
	}
	return left, err
}
