// Package training holds the settings and reports that dpa and sciedbert share:
// stages of pre-training, where and how a run is carried out, and its progress.
package training

import (
	"log/slog"
	"time"

	"github.com/edscore-go/edscore/pretrain"
)

// Stage is one stage of pre-training. Each starts from the weights of the one before.
// A number left at zero gets a default that suits the preset and the size of the data.
type Stage struct {
	// Name labels the stage in progress reports and results.
	Name      string
	Objective pretrain.Objective
	// Version tells apart objectives that make the same plan and the same first task
	// but differ later, so that one never resumes from the other's checkpoint.
	Version string
	// Steps or Epochs sets the stage's length. Give at most one.
	Steps  int
	Epochs float64
	// Batch is the number of sequences in a step.
	Batch int
	// LearningRate is the peak of the schedule.
	LearningRate float64
}

// The values of [Options.Device]. A GPU's number may follow DeviceCUDA, as in "cuda:1".
const (
	DeviceAuto = "auto"
	DeviceCPU  = "cpu"
	DeviceCUDA = "cuda"
)

// The values of [Options.Precision].
const (
	PrecisionAuto = "auto"
	PrecisionFP32 = "fp32"
	PrecisionBF16 = "bf16"
)

// Options says where and how training runs. Only Precision changes what is learned, beyond
// rounding, and with Device or Distributed the draws of dropout.
type Options struct {
	// Device is "auto" (the default), "cpu", "cuda" or "cuda:N".
	Device string
	// Precision is "fp32", or "bf16" for the matrix products of each training step. The default, "auto", is that of
	// the checkpoints in Dir, and for a new run bf16 if the device has instructions for it. Validation, testing and
	// the saved weights are always in fp32.
	Precision string
	// Dir holds checkpoints and finished stages. Training again with the same Dir
	// resumes, and skips whatever was finished with the same data and settings.
	// If it is empty nothing is kept. Calls in one process may use one Dir at the same time: a stage that they
	// share is trained by the first to reach it, while the others wait.
	Dir        string
	Checkpoint Checkpoint
	// Distributed shares each batch with the other processes, if torchrun or a like launcher started
	// several. All must make the same calls, one at a time, and get the same result. Only rank 0 uses Dir.
	Distributed bool
	// RankTimeout is the longest wait for another process. The default is ten minutes.
	RankTimeout time.Duration
	// Logger gets notes and warnings. If it is nil they are only in the result.
	Logger *slog.Logger
	// Progress, if set, is called after every step, from one goroutine at a time.
	Progress func(Progress)
}

// Checkpoint says how often work in progress is saved. It is also saved when the context is cancelled.
type Checkpoint struct {
	// Every is a number of steps. The default is 5,000.
	Every int `yaml:"every" json:"every"`
	// Interval is the longest time between checkpoints. The default is two minutes.
	Interval time.Duration `yaml:"interval" json:"interval"`
}

// Progress reports on a stage of pre-training or fine-tuning.
type Progress struct {
	Stage string
	// ID is the same for stages with the same data and settings, which are trained once.
	ID string
	// Step of at most Steps have been taken. Early stopping may end the stage sooner.
	Step, Steps int
	// Point is set at the steps that are logged, for the learning curve.
	Point *Point
	// Metrics goes with Point. It is nil for a point replayed from a checkpoint that holds none.
	Metrics *Metrics
	// Frozen marks a step that trained only new weights, which is quicker than the steps that follow.
	Frozen bool
	// Replayed marks a report of work that an earlier run did.
	Replayed bool
	// Done marks the stage's last report.
	Done bool
	// Tokens is the number of positions that the stage has trained on so far, and RankTokens that of each process.
	Tokens     int64
	RankTokens []int64
}

// Point is a point on a learning curve.
type Point struct {
	Step int `json:"step"`
	// Loss is the mean training loss since the point before.
	Loss float64 `json:"loss"`
	// Validation is the error that early stopping watches, if it was measured at this step.
	Validation *float64 `json:"validation,omitempty"`
}

// Metrics is what was measured for a [Point], besides its loss.
type Metrics struct {
	// LearningRate is the schedule's at the point's step.
	LearningRate float64 `json:"learning_rate"`
	// GradientNorm is the mean norm of the gradients since the point before, taken before they are clipped.
	GradientNorm float64 `json:"gradient_norm"`
	// Time is when the point was logged.
	Time time.Time `json:"time"`
	// Seconds is how long the stage has been training. It leaves out the pause before a run was resumed.
	Seconds float64 `json:"seconds"`
	// Heads lists the heads that have had targets since the point before.
	Heads []HeadMetrics `json:"heads,omitempty"`
}

// HeadMetrics says how one head is doing on the training data.
type HeadMetrics struct {
	// Name is the head's own, or "generator/FEATURE". In a mix, the term's name and a slash come before it.
	Name string `json:"name"`
	// Loss is the head's mean loss since the point before, over the steps in which it had targets.
	Loss float64 `json:"loss"`
	// Weight multiplies Loss in the loss that is trained on.
	Weight float64 `json:"weight"`
	// Accuracy is the share of its targets that the head got right in the point's own step. It is nil for a head that
	// predicts a number, and for one that had no targets in that step.
	Accuracy *float64 `json:"accuracy,omitempty"`
}

// StageResult is what a stage of pre-training did.
type StageResult struct {
	Name  string
	Steps int
	// Inputs names the features that the model saw.
	Inputs []string
	// HeldOut sequences were not trained on. Before and After are the loss on them, or NaN if they have no targets.
	HeldOut       int
	Before, After float64
}
