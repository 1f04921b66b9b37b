package answers

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const prior = 0.85
	Methods.Add(entry{
		Info: method.Info{
			Name:  "ideas",
			About: "a regression on which of its question's recurring ideas an answer has",
			Needs: method.Encoder,
			Quick: true,
		},
		For: func(s Subject) (fitter, float64) { return selfTested(s.fitIdeas), prior },
		New: func() fitted { return &ideaWeights{} },
	})
}

// ideaWeights is a regression on an answer's ideas.
type ideaWeights struct{ regression }

func (s Subject) fitIdeas(ctx context.Context, train Set) (fitted, [][]float64, error) {
	const penalty = 0.75
	rows := lists.Map(train.Cases, func(c method.Case[Evidence]) linear.Row { return linear.DenseRow(c.Input.Ideas) })
	data := s.ridgeData(train, rows, s.Ideas.Len())
	data.Penalty = penalty
	data.Pool = s.Ideas.Unscored
	data.Leans = true
	data.Prior = s.Ideas.Prior
	data.Credits = lists.Map(stats.Indexes(len(s.Levels)), s.Credit)

	if full := slices.Index(data.Credits, 1); full >= 0 {
		shares := make([]float64, len(s.Levels))
		shares[full] = 1
		for _, reference := range s.Ideas.References {
			data.Rows = append(data.Rows, linear.DenseRow(reference))
			data.Shares = append(data.Shares, shares)
		}
	}

	w := &ideaWeights{}
	heldOut, err := w.fit(ctx, data)
	return w, heldOut, err
}

func (w *ideaWeights) Predict(e Evidence) []float64 { return w.model.Logits(linear.DenseRow(e.Ideas)) }
