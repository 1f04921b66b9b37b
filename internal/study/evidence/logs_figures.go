package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// A measure is a number for each prediction, and a statistic one for a set of them.
type (
	measure   func(dpa.Prediction) float64
	statistic func([]dpa.Prediction) float64
)

func (m measure) mean(predictions []dpa.Prediction) float64 { return meanOf(predictions, m) }

func trueScore(p dpa.Prediction) float64     { return p.Score.Value }
func prediction(p dpa.Prediction) float64    { return p.Value }
func historyLength(p dpa.Prediction) float64 { return float64(p.Interactions) }
func bias(p dpa.Prediction) float64          { return p.Value - p.Score.Value }
func foldOf(p dpa.Prediction) string         { return p.Score.Fold }
func studentOf(p dpa.Prediction) string      { return p.Score.Student }

// errorOf measures a method's error in the outcome's metric.
func (o *Outcome) errorOf(method Method) measure {
	return func(p dpa.Prediction) float64 {
		predicted := p.Methods[string(method)]
		if o.IsProbability() {
			return metrics.Brier(p.Score.Value, predicted)
		}
		return math.Abs(predicted - p.Score.Value)
	}
}

func logLossOf(method Method) measure {
	return func(p dpa.Prediction) float64 { return metrics.LogLoss(p.Score.Value, p.Methods[string(method)]) }
}

func aucOf(method Method) statistic {
	return func(predictions []dpa.Prediction) float64 { return rankBy(method, predictions).AUC() }
}

func rankBy(method Method, predictions []dpa.Prediction) metrics.Ranking {
	outcomes := make([]float64, len(predictions))
	probabilities := make([]float64, len(predictions))
	for i, p := range predictions {
		outcomes[i] = p.Score.Value
		probabilities[i] = p.Methods[string(method)]
	}
	return metrics.Rank(outcomes, probabilities)
}

func isCovered(p dpa.Prediction) bool { return p.Low <= p.Score.Value && p.Score.Value <= p.High }

func coverage(predictions []dpa.Prediction) float64 { return shareOf(predictions, isCovered) }

func meanWidth(predictions []dpa.Prediction) float64 {
	return meanOf(predictions, func(p dpa.Prediction) float64 { return p.High - p.Low })
}

// testFolds names the folds that the predictions are in. Every repeat has the same.
func (o *Outcome) testFolds() []string {
	tested := lists.GroupBy(o.Predictions, foldOf)
	if len(tested) == 1 { // a test cohort, whose name is no fold's
		return slices.Collect(maps.Keys(tested))
	}
	var names []string
	for _, fold := range o.Folds[:len(tested)] {
		names = append(names, fold.Name)
	}
	return names
}

// CrossValidated reports whether each fold was tested in turn, so that every validation fold is also a test fold.
func (o *Outcome) CrossValidated() bool { return len(o.testFolds()) > 1 }

// byFold returns a statistic in each test fold, as its mean over the repeats.
func (o *Outcome) byFold(s statistic) []float64 {
	members := lists.GroupBy(o.Predictions, foldOf)
	var values []float64
	for _, name := range o.testFolds() {
		values = append(values, o.overRepeats(s, members[name]))
	}
	return values
}

// overRepeats returns a statistic's mean, given the same cases from each repeat in turn.
func (o *Outcome) overRepeats(s statistic, predictions []dpa.Prediction) float64 {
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
	return slices.MinFunc(lists.Filter(logBaselines, o.Has), func(a, b Method) int {
		return cmp.Compare(o.overallError(a), o.overallError(b))
	})
}

// Spread is how far the true values lie from their mean, in the outcome's metric.
func (o *Outcome) Spread() float64 { return o.errorOf(Mean).mean(o.Predictions) }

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

// Methods returns the figures of each method that the outcome has, the model first.
func (o *Outcome) Methods() []LogFigures {
	var all []LogFigures
	for _, method := range lists.Filter(LogMethods, o.Has) {
		all = append(all, o.figuresOf(method))
	}
	return all
}

func (o *Outcome) figuresOf(method Method) LogFigures {
	figures := LogFigures{
		Method:     method,
		IsBaseline: slices.Contains(logBaselines, method),
		Share:      meanOf(o.Folds, func(f dpa.Fold) float64 { return f.Mix[string(method)] }),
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
