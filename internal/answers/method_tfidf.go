package answers

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

func init() {
	const prior = 0.05
	Methods.Add(entry{
		Info: method.Info{Name: "tfidf", About: "a regression on counts of words and letters", Baseline: true},
		For:  func(s Subject) (fitter, float64) { return countingWords{len(s.Levels)}, prior },
		New:  func() fitted { return &wordCounts{} },
	})
}

// countingWords is multinomial logistic regression on TF-IDF.
type countingWords struct{ levels int }

func (m countingWords) Fit(ctx context.Context, train Set) (_ fitted, err error) {
	const penalty = 0.1 // It is one over scikit-learn's C.
	classes := stats.Convert[int](train.Labels())
	w := &wordCounts{levels: m.levels, seen: slices.Compact(slices.Sorted(slices.Values(classes)))}
	if len(w.seen) < 2 {
		return w, nil
	}
	for i, class := range classes {
		classes[i] = slices.Index(w.seen, class)
	}
	texts := gramsOf(train)
	w.Vectorizer = tfidf.New(texts)
	w.model, err = linear.Problem{
		Rows:    lists.Map(texts, w.Row),
		Inputs:  w.Size(),
		Loss:    linear.Multinomial(classes, len(w.seen)),
		Penalty: penalty,
	}.Solve(ctx)
	return w, err
}

func gramsOf(train Set) []tfidf.Grams {
	return lists.Map(train.Cases, func(c method.Case[Evidence]) tfidf.Grams { return c.Input.Grams })
}

type wordCounts struct {
	tfidf.Vectorizer
	levels int
	// seen lists the levels that had examples, rising. The model has an output for each, if there are several.
	seen  []int
	model linear.Model
}

// probabilities gives zero to a level that had no examples, unless none had any.
func (w *wordCounts) probabilities(text tfidf.Grams) []float64 {
	if len(w.seen) == 0 {
		return slices.Repeat([]float64{1 / float64(w.levels)}, w.levels)
	}
	logits := make([]float64, len(w.seen))
	if len(w.seen) > 1 {
		w.model.Apply(w.Row(text), logits)
	}
	all := make([]float64, w.levels)
	for i, p := range linear.Softmax(logits) {
		all[w.seen[i]] = p
	}
	return all
}

func (w *wordCounts) Predict(e Evidence) []float64 {
	const floor = 0.01 // It keeps a level that had no examples from being ruled out.
	return lists.Map(w.probabilities(e.Grams), func(p float64) float64 { return math.Log(p + floor/float64(w.levels)) })
}

func (w *wordCounts) vectors() vectors {
	all := w.Vectors()
	all["classes"] = stats.Convert[float32](w.seen)
	all["parameters"] = stats.Convert[float32](w.model.Parameters)
	return all
}

func (w *wordCounts) load(from vectors, levels int) (err error) {
	w.levels = levels
	w.seen = stats.Convert[int](from["classes"])
	w.model = linear.Model{Outputs: len(w.seen), Parameters: stats.Convert[float64](from["parameters"])}
	w.Vectorizer, err = tfidf.Load(from)
	isOutside := func(level int) bool { return level < 0 || level >= levels }
	if slices.ContainsFunc(w.seen, isOutside) ||
		len(w.seen) > 1 && len(w.model.Parameters) != len(w.seen)*(1+w.Size()) {
		return errMisfit
	}
	return err
}

// familiarity returns the share of a text's pairs of words that an item's training answers had, and the number of
// pairs. That number is 0 if the item has no record of them.
func (it *Item) familiarity(text string) (share float64, pairs int) {
	for _, m := range it.Blend {
		if w, ok := m.Fitted.(*wordCounts); ok {
			return w.Familiarity(text)
		}
	}
	return 0, 0
}
