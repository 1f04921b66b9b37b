package evidence

import (
	"fmt"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/sciedbert"
)

// Method is a way of predicting, under its name in results.csv.
type Method string

// The methods of both kinds.
const (
	// Model is what is saved, and Network the neural network that is a part of it.
	Model   Method = dpa.MethodModel
	Network Method = dpa.MethodNetwork
)

// The other methods for logs.
const (
	Probe          Method = dpa.MethodProbe
	Ridge          Method = dpa.MethodRidge
	Mean           Method = dpa.MethodMean
	PercentCorrect Method = dpa.MethodPercentCorrect
	Rasch          Method = dpa.MethodRasch
	Linear         Method = dpa.MethodLinear
	Boosted        Method = dpa.MethodBoosted
	Logistic       Method = dpa.MethodLogistic
)

// The other methods for answers.
const (
	TFIDF    Method = sciedbert.MethodTFIDF
	Majority Method = sciedbert.MethodMajority
	// Previous is the model that an update began with.
	Previous Method = sciedbert.MethodPrevious
	// SecondRater is a second human, who is compared with the model as a method would be.
	SecondRater Method = "second rater"
)

// checkMethods refuses a method that isn't among the known ones, since every result would leave it out in silence.
func checkMethods[V any](values map[string]V, known []Method) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, Method(name)) {
			return fmt.Errorf("training gave results for the unknown method %q; the methods are %q", name, known)
		}
	}
	return nil
}

// Metric is a measure of how well a method predicts, under its name in results.csv.
type Metric string

// The metrics for logs.
const (
	MAE      Metric = "mae"
	Coverage Metric = "coverage"
	Width    Metric = "width"
	Bias     Metric = "bias"
	AUC      Metric = "auc"
	Brier    Metric = "brier"
	LogLoss  Metric = "log_loss"
)

// The metrics for answers.
const (
	Count       Metric = sciedbert.MetricN
	QWK         Metric = sciedbert.MetricQWK
	Accuracy    Metric = sciedbert.MetricAccuracy
	Exact       Metric = sciedbert.MetricExact
	Adjacent    Metric = sciedbert.MetricAdjacent
	Kappa       Metric = sciedbert.MetricKappa
	MacroF1     Metric = sciedbert.MetricMacroF1
	SMD         Metric = sciedbert.MetricSMD
	HumanQWK    Metric = sciedbert.MetricHumanQWK
	Degradation Metric = sciedbert.MetricDegradation
	PRMSE       Metric = sciedbert.MetricPRMSE
)

// LowerIsBetter reports whether the metric is an error.
func (m Metric) LowerIsBetter() bool { return m == MAE || m == Brier || m == LogLoss }
