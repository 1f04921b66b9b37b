// Package train holds the one training loop, and pre-training on top of it.
package train

import (
	"context"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Job is one stretch of training: a stage of pre-training, or one model's fine-tuning.
type Job struct {
	// Name labels the job for people.
	Name string
	// Key is a [schedule.Fingerprint] of everything that decides the outcome. Checkpoints are found by it.
	Key    string
	Params Params
	Seed   uint64
	Steps  int
	// Heads lists the losses that add up to a step's loss. There is at least one.
	Heads []Head
	// Prepare makes a step's work, in parts of at most so many positions. It runs ahead on other goroutines,
	// several at a time, so it makes no tensors, and it must depend on nothing but its arguments.
	Prepare func(ctx context.Context, step, partSize int) (Work, error)
	// TokensPerGiB is about how many positions have activations that take 1 GiB. Parts are sized from it.
	TokensPerGiB int
	Optimizer    Optimizer
	// Frozen is the number of steps at the start in which loaded weights stay as they are.
	Frozen int
	// Redraw is the number of steps between draws of the random features. Zero is never.
	Redraw int
	// Stopping, if set, ends the job with the weights that did best on validation data.
	Stopping *Stopping
	// Snapshots, if set, keeps the weights every so many steps, for [Session.Snapshot].
	Snapshots int
}

// Head describes one of a job's losses for its reports.
type Head struct {
	Name string
	// Weight is the factor that the head's [Loss.Value] already holds. Reports divide by it.
	Weight float64
}

// Work is this rank's share of one step's loss, in parts whose gradients add up. Only one part is in memory at a time.
type Work struct {
	Parts  []Part
	Tokens int
	// NoTargets is set if the whole step has nothing to predict, so that its loss of zero means nothing.
	NoTargets bool

	// custom has the losses that read the outputs of the whole step, and rehearsals gets those that they need early.
	custom     []*customLoss
	rehearsals []rehearsal
}

// rehearsal runs one of [Work.Parts] forward, for its outputs alone.
type rehearsal struct {
	part int
	run  func(*nn.Pass)
}

// Part runs some of a step's examples through the model. It returns a loss for each head that has targets among them.
type Part func(*nn.Pass) []Loss

// Loss is what one head adds to the loss of a step, in one part.
type Loss struct {
	// Head is an index of [Job.Heads].
	Head int
	// Value has one row and one column.
	Value ml.Tensor
	// Accuracy is nil for a head that predicts a number.
	Accuracy Accuracy
}

// Stopping is early stopping.
type Stopping struct {
	// Error measures the model on this rank's share of the data, without gradients. The ranks' results
	// are added up, and lower is better.
	Error func() (float64, error)
	// It is measured Every so many steps and at the last. Patience measurements without a gain end the job.
	Every, Patience int
	// WatchOnly only logs the error. The job runs to its end and keeps its last weights, so nothing is fitted to
	// the data.
	WatchOnly bool
}
