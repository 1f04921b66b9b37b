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
	// the checkpoints in Dir, and for a new run bf16 if that is faster on the device. Validation, testing and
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
