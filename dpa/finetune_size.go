package dpa

import (
	"cmp"
	"math"

	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// finetuneSize is how long a fold trains.
type finetuneSize struct {
	batch, steps int
	// every is the number of steps between validations.
	every int
	// likelyTokens allows for early stopping.
	likelyTokens float64
}

func (l *outcomeData) finetuneSize(f fold, config Config) finetuneSize {
	c := config.Finetune
	length := 0.0 // the mean of the training histories
	for _, i := range f.train {
		length += float64(l.Length(i)) / float64(len(f.train))
	}
	length = max(1, length)
	// A step has about 3,000 interactions.
	s := finetuneSize{batch: cmp.Or(c.Batch, min(max(8, int(3072/length)), 64))}
	order := schedule.NewOrder(len(f.train), s.batch, 0)
	switch {
	case c.Epochs > 0:
		s.steps = min(cmp.Or(c.Steps, math.MaxInt), order.Steps(c.Epochs))
	case c.Steps > 0:
		s.steps = c.Steps
	case config.preset().steps > 0:
		s.steps = config.preset().steps // patience ends it
	default: // 40 passes or 2.5 million interactions, but at least four passes
		s.steps = max(min(order.Steps(40), int(2.5e6/length)/s.batch), order.Steps(4), 300)
	}
	s.every = cmp.Or(c.Every, max(10, min(order.Steps(0.5), 500)))
	likelySteps := min(s.steps, 2*s.every*c.Patience)
	s.likelyTokens = float64(likelySteps*min(s.batch, len(f.train))) * length
	return s
}
