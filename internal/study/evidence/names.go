package evidence

import (
	"fmt"
	"maps"
	"slices"
)

// Method is a way of predicting, under its name in results.csv.
type Method string

// The methods of both kinds.
const (
	// Model is what is saved, and Network the neural network that is a part of it.
	Model   Method = "model"
	Network Method = "network"
)

// The other methods for logs.
const (
	Probe          Method = "probe"
	Ridge          Method = "ridge"
	Mean           Method = "mean"
	PercentCorrect Method = "percent-correct"
	Rasch          Method = "rasch"
	Linear         Method = "linear"
	Boosted        Method = "boosted"
	Logistic       Method = "logistic"
)

// The other methods for answers.
const (
	TFIDF    Method = "tfidf"
	Majority Method = "majority"
	// Previous is the model that an update began with.
	Previous Method = "previous"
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
	Count       Metric = "n"
	QWK         Metric = "qwk"
	Accuracy    Metric = "accuracy"
	Exact       Metric = "exact"
	Adjacent    Metric = "adjacent"
	Kappa       Metric = "kappa"
	MacroF1     Metric = "macro_f1"
	SMD         Metric = "smd"
	HumanQWK    Metric = "human_qwk"
	Degradation Metric = "degradation"
	PRMSE       Metric = "prmse"
)

// LowerIsBetter reports whether the metric is an error.
func (m Metric) LowerIsBetter() bool { return m == MAE || m == Brier || m == LogLoss }
