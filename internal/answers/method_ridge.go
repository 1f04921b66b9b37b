package answers

import (
	"context"
	"maps"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

func init() {
	const prior = 0.1
	Methods.Add(entry{
		Info: method.Info{
			Name:     "ridge",
			About:    "a regression of the score on which words and letters an answer has",
			Baseline: true,
			Quick:    true,
		},
		For: func(s Subject) (fitter, float64) { return selfTested(s.fitPresence), prior },
		New: func() fitted { return &presence{} },
	})
}

// presence is a regression on which n-grams a text has. Unlike TF-IDF, that doesn't scale a text to unit length,
// so saying more can earn more.
type presence struct {
	tfidf.Vectorizer
	regression
}

func (s Subject) fitPresence(ctx context.Context, train Set) (fitted, [][]float64, error) {
	const penalty = 0.7
	texts := gramsOf(train)
	p := &presence{Vectorizer: tfidf.New(texts)}
	data := s.ridgeData(train, lists.Map(texts, p.Presence), p.Size())
	data.Penalty = penalty
	heldOut, err := p.fit(ctx, data)
	return p, heldOut, err
}

func (p *presence) Predict(e Evidence) []float64 { return p.model.Logits(p.Presence(e.Grams)) }

func (p *presence) vectors() vectors {
	all := p.Vectors()
	maps.Copy(all, p.regression.vectors())
	return all
}

func (p *presence) load(from vectors, levels int) (err error) {
	if err := p.regression.load(from, levels); err != nil {
		return err
	}
	p.Vectorizer, err = tfidf.Load(from)
	if p.inputs() != p.Size() {
		return errMisfit
	}
	return err
}
