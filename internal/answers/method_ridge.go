package answers

import (
	"context"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

func init() {
	const prior = 0.4
	Methods.Add(entry{
		Info: method.Info{Name: "ridge", About: "a regression of the score on which words and letters an answer has"},
		For: func(s method.Scale) (fitter, float64) {
			if !s.Ordered() {
				return nil, 0
			}
			return ridge{s.Values}, prior
		},
		New: func() fitted { return &presence{} },
	})
}

// ridge regresses the score on which n-grams a text has. Unlike TF-IDF, that doesn't scale a text to unit length,
// so saying more can earn more.
type ridge struct{ values []float64 }

func (m ridge) Fit(ctx context.Context, train Set) (_ fitted, err error) {
	texts := textsOf(train)
	p := &presence{Vectorizer: tfidf.New(texts)}
	p.model, err = linear.RidgeData{
		Rows:   lists.Map(texts, p.row),
		Inputs: p.Size(),
		Shares: lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return c.Shares }),
		Values: m.values,
		Parts:  train.Parts(),
	}.Fit(ctx)
	if len(lists.GroupBy(train.Cases, func(c method.Case[Evidence]) float64 { return c.Label })) < 2 {
		clear(p.model.Biases) // One score says nothing of how words and scores go together.
	}
	return p, err
}

type presence struct {
	tfidf.Vectorizer
	model linear.Ridge
}

func (p *presence) row(text string) linear.Row {
	row := p.Row(text)
	for i := range row {
		row[i].Value = 1
	}
	return row
}

func (p *presence) Predict(e Evidence) []float64 { return p.model.Logits(p.row(e.Text)) }

func (p *presence) vectors() vectors {
	all := p.Vectors()
	all["line"] = stats.Convert[float32](p.model.Lines[0].Parameters)
	all["slopes"] = stats.Convert[float32](p.model.Slopes[0])
	all["biases"] = stats.Convert[float32](p.model.Biases)
	return all
}

func (p *presence) load(from vectors, levels int) (err error) {
	p.model = linear.Ridge{
		Lines:  []linear.Model{{Outputs: 1, Parameters: stats.Convert[float64](from["line"])}},
		Slopes: [][]float64{stats.Convert[float64](from["slopes"])},
		Biases: stats.Convert[float64](from["biases"]),
	}
	p.Vectorizer, err = tfidf.Load(from)
	if len(from["line"]) != 1+p.Size() || len(from["slopes"]) != levels || len(from["biases"]) != levels {
		return errMisfit
	}
	return err
}
