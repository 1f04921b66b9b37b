package teach

import (
	"context"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Save writes the question as an ordinary model, for package score or to be the from: of an experiment. The model has
// the encoder and no student's text, and calls the question item. It flags every score unless [Progress] is Ready. It
// takes each answer for a new one, so it may differ a little from the question on an answer whose ideas that has
// learned. The folder must be new, empty or a model, which is then replaced.
func (q *Question) Save(ctx context.Context, dir, item string) error {
	_, err := with(ctx, q, func(l *lesson) (Progress, error) {
		if !l.isFitted {
			return Progress{}, invalid("a model needs two different marks to learn from")
		}
		progress, err := l.measure(ctx)
		if err != nil {
			return progress, err
		}
		it := *l.item
		it.Name = names.Clean(item)
		it.Held = !progress.Ready
		m := l.modelOf(&it)
		m.Lexicons = l.model.Lexicons
		m.Ideas = []*answers.Ideas{{Set: l.class.Ideas}}
		return progress, m.Save(dir, []nn.Arrays{l.base.encoder.Frozen()})
	})
	return err
}
