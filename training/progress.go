package training

import "time"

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
