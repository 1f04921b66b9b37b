package answers

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// regression is a [linear.Ridge] in a method.
type regression struct{ model linear.Ridge }

// ridgeData returns what a regression learns an item from, given a row for each case.
func (s Subject) ridgeData(train Set, rows []linear.Row, inputs int) linear.RidgeData {
	return linear.RidgeData{
		Rows:   rows,
		Inputs: inputs,
		Shares: lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return c.Shares }),
		Values: s.Values,
		Units:  train.Units(),
		Parts:  train.Parts(),
	}
}

// fit returns the held-out logits.
func (r *regression) fit(ctx context.Context, data linear.RidgeData) (heldOut [][]float64, err error) {
	r.model, heldOut, err = data.Fit(ctx)
	differs := func(shares []float64) bool { return !slices.Equal(shares, data.Shares[0]) }
	if !slices.ContainsFunc(data.Shares, differs) { // One score says nothing of how answers and scores go together.
		clear(r.model.Biases)
	}
	return heldOut, err
}

func (r *regression) inputs() int { return len(r.model.Lines[0].Weights()) }

func (r *regression) vectors() vectors {
	lines := lists.Map(r.model.Lines, func(line linear.Model) []float64 { return line.Parameters })
	return vectors{
		"line":   stats.Convert[float32](slices.Concat(lines...)),
		"slopes": stats.Convert[float32](slices.Concat(r.model.Slopes...)),
		"biases": stats.Convert[float32](r.model.Biases),
	}
}

func (r *regression) load(from vectors, levels int) error {
	lines, slopes := from["line"], from["slopes"]
	count := len(slopes) / levels
	if count == 0 || len(slopes) != count*levels || len(lines) == 0 || len(lines)%count != 0 ||
		len(from["biases"]) != levels {
		return errMisfit
	}
	r.model = linear.Ridge{
		Slopes: slices.Collect(slices.Chunk(stats.Convert[float64](slopes), levels)),
		Biases: stats.Convert[float64](from["biases"]),
	}
	for line := range slices.Chunk(stats.Convert[float64](lines), len(lines)/count) {
		r.model.Lines = append(r.model.Lines, linear.Model{Outputs: 1, Parameters: line})
	}
	return nil
}
