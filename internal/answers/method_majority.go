package answers

import (
	"context"
	"math"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

func init() {
	Methods.Add(entry{
		Info: method.Info{Name: "majority", About: "each item's commonest score", Baseline: true, Constant: true},
		For:  func(s Subject) (fitter, float64) { return counting{len(s.Levels)}, 0 },
		New:  func() fitted { return &counts{} },
	})
}

type counting struct{ levels int }

func (m counting) Fit(_ context.Context, train Set) (fitted, error) {
	c := &counts{Logs: make([]float64, m.levels)}
	for _, label := range train.Labels() {
		c.Logs[int(label)]++
	}
	c.Logs = lists.Map(c.Logs, math.Log1p)
	return c, nil
}

// counts has the logarithm of one more than each level's count.
type counts struct{ Logs []float64 }

func (c *counts) Predict(Evidence) []float64 { return c.Logs }
