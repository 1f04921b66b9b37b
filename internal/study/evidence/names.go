package evidence

import "github.com/edscore-go/edscore/evaluate/heldout"

// Method is a way of predicting, under its name in results.csv.
type Method = string

const (
	// Model is the method that is being judged.
	Model Method = heldout.Model
	// SecondRater is a second human, who is compared with the model as a method would be.
	SecondRater Method = "second rater"
)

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
