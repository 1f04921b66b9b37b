package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// A measure is a number for each prediction, and a statistic one for a set of them.
type (
	measure   func(heldout.Case) float64
	statistic func([]heldout.Case) float64
)

func (m measure) mean(predictions []heldout.Case) float64 { return meanOf(predictions, m) }

func trueScore(p heldout.Case) float64     { return p.Truth.Value }
func prediction(p heldout.Case) float64    { return p.Model().Value }
func historyLength(p heldout.Case) float64 { return float64(p.Length) }
func bias(p heldout.Case) float64          { return p.Model().Value - p.Truth.Value }
func foldOf(p heldout.Case) string         { return p.Fold }
func unitOf(p heldout.Case) string         { return p.Unit }

func (o *Outcome) scalar() method.Scalar {
	if o.IsProbability() {
		return method.YesNo{}
	}
	return method.Number{}
}

// errorOf measures a method's error in the outcome's metric.
func (o *Outcome) errorOf(method Method) measure {
	target := o.scalar()
	return func(p heldout.Case) float64 { return target.Error(p.Truth.Value, p.By[method].Value) }
}

func logLossOf(method Method) measure {
	return func(p heldout.Case) float64 { return metrics.LogLoss(p.Truth.Value, p.By[method].Value) }
}

func aucOf(method Method) statistic {
	return func(predictions []heldout.Case) float64 { return rankBy(method, predictions).AUC() }
}

func rankBy(method Method, predictions []heldout.Case) metrics.Ranking {
	outcomes := make([]float64, len(predictions))
	probabilities := make([]float64, len(predictions))
	for i, p := range predictions {
		outcomes[i] = p.Truth.Value
		probabilities[i] = p.By[method].Value
	}
	return metrics.Rank(outcomes, probabilities)
}

func isCovered(p heldout.Case) bool {
	return p.Model().Low <= p.Truth.Value && p.Truth.Value <= p.Model().High
}

func coverage(predictions []heldout.Case) float64 { return shareOf(predictions, isCovered) }

func meanWidth(predictions []heldout.Case) float64 {
	return meanOf(predictions, func(p heldout.Case) float64 { return p.Model().High - p.Model().Low })
}

// testFolds names the folds that the predictions are in. Shorter names come first, so that numbers are in order.
func (o *Outcome) testFolds() []string {
	return slices.SortedFunc(maps.Keys(lists.GroupBy(o.Cases, foldOf)), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}

// CrossValidated reports whether each fold was tested in turn, so that every validation fold is also a test fold.
func (o *Outcome) CrossValidated() bool { return len(o.testFolds()) > 1 }

// byFold returns a statistic in each test fold, as its mean over the repeats.
func (o *Outcome) byFold(s statistic) []float64 {
	members := lists.GroupBy(o.Cases, foldOf)
	var values []float64
	for _, name := range o.testFolds() {
		values = append(values, o.overRepeats(s, members[name]))
	}
	return values
}

// overRepeats returns a statistic's mean, given the same cases from each repeat in turn.
func (o *Outcome) overRepeats(s statistic, predictions []heldout.Case) float64 {
	if len(predictions) == 0 {
		return math.NaN()
	}
	perRepeat := max(1, len(predictions)/o.repeats)
	mean := 0.0
	for own := range slices.Chunk(predictions, perRepeat) {
		mean += s(own) * float64(len(own)) / float64(len(predictions))
	}
	return mean
}

// overall is the mean over the folds, as the paper reports it. It passes over a fold where the statistic is undefined.
func (o *Outcome) overall(s statistic) float64 { return meanOfDefined(o.byFold(s)) }

func (o *Outcome) overallError(method Method) float64 { return o.overall(o.errorOf(method).mean) }

// BestBaseline returns the one that did best in the test.
func (o *Outcome) BestBaseline() Method {
	return slices.MinFunc(o.baselines(), func(a, b Method) int {
		return cmp.Compare(o.overallError(a), o.overallError(b))
	})
}

// Spread is how far the true values lie from their mean, in the outcome's metric.
func (o *Outcome) Spread() float64 { return o.errorOf(o.Guess()).mean(o.Cases) }

// LogFigures is how one method did on an outcome.
type LogFigures struct {
	Method     Method
	IsBaseline bool
	// Share is the method's mean weight in the model.
	Share float64
	// Error is in the outcome's metric, and Deviation is its standard deviation between folds.
	Error, Deviation float64
	// AUC and LogLoss are NaN unless the predictions are probabilities.
	AUC, LogLoss float64
}

// Figures returns those of each method that the outcome has, the model first.
func (o *Outcome) Figures() []LogFigures { return lists.Map(o.Compared(), o.figuresOf) }

func (o *Outcome) figuresOf(method Method) LogFigures {
	figures := LogFigures{
		Method:     method,
		IsBaseline: slices.Contains(o.baselines(), method),
		Share:      meanOf(o.Folds, func(f heldout.Fold) float64 { return f.Mix[method] }),
		AUC:        math.NaN(),
		LogLoss:    math.NaN(),
	}
	figures.Error, figures.Deviation = stat.MeanStdDev(o.byFold(o.errorOf(method).mean), nil)
	if o.IsProbability() {
		figures.AUC = o.overall(aucOf(method))
		figures.LogLoss = o.overall(logLossOf(method).mean)
	}
	return figures
}
