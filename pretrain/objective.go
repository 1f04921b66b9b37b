package pretrain

import "context"

// Objective is a pre-training task. It says how to corrupt a batch and what to
// predict from it; the trainer owns the models and their gradients.
//
// An objective keeps no state between calls, must be safe for concurrent use,
// and must not change the schema or the batch that it is given.
type Objective interface {
	// Plan says what the model sees and predicts, or why this data doesn't suit.
	Plan(ctx context.Context, s Schema) (Plan, error)
	// Prepare turns a batch into a task. The same schema, batch and seeds give the same task.
	Prepare(ctx context.Context, s Schema, b Batch) (Task, error)
}

// Tower is the size of the encoder that is trained and then fine-tuned.
type Tower uint8

// The towers. Text has only the large one: the checkpoint itself.
const (
	Large Tower = iota // the paper's discriminator
	Small              // the paper's generator
)

// Plan is what stays the same over a whole stage of pre-training.
type Plan struct {
	// Inputs names the features that the model and the generator see.
	Inputs []string
	Tower  Tower
	// Causal lets a position attend only to itself and those before it.
	Causal bool
	// Timed has the model read the task's Stamps. It needs a schema that has a Span.
	Timed bool `json:",omitempty"`
	// Generator, if set, fills masked values before the model sees them.
	Generator *Generator
	Heads     []Head
	// Mix is set by [Mix.Plan]. The plan then has no generator or heads of its own, and its other fields
	// describe the encoder that the terms share.
	Mix []TermPlan `json:",omitempty"`
}

// Generator is a small model that the trainer trains to predict masked values.
// Its samples replace them in the input of the main model.
type Generator struct {
	// Features names what it fills. Each must be among the plan's inputs.
	Features []string
	// Weight multiplies its loss.
	Weight float64
	// Tolerance is how near a continuous sample must be to count as original.
	Tolerance float64
}

// HeadKind selects a head's output and loss.
type HeadKind uint8

// The kinds of head.
const (
	// Classify predicts Targets.IDs with cross-entropy: one of Head.Classes, or a
	// value of Head.Feature through that feature's embedding.
	Classify HeadKind = iota
	// Regress predicts Targets.Values with squared error.
	Regress
	// Binary predicts Targets.Values, each from 0 to 1, with binary cross-entropy.
	Binary
	// Originality predicts whether a position is as it was before the generator
	// filled it. The trainer derives the targets, so only Targets.At is given.
	Originality
	// Contrast draws together the sequences that share a group in Targets.IDs, and
	// pushes away the others of one device's batch. Its level is PerSequence.
	Contrast
	// SoftClassify is Classify with a probability for each class in place of one right class. Every target lists the
	// same number of classes in Targets.IDs, and their probabilities in Targets.Values. Those add up to 1, and a
	// class that is not listed has none.
	SoftClassify
	// Rank gives each sequence a score, and trains sequence Targets.At[i] to score above sequence Targets.IDs[i].
	// Its loss is −log sigmoid of the difference. Its level is PerSequence.
	Rank
	// Custom has a loss of the objective's own: see [Head.Loss]. The trainer reads only Targets.At, and hands the
	// rest of the targets back as they are.
	Custom
)

// Level says what a head reads.
type Level uint8

// The levels.
const (
	PerPosition Level = iota
	PerSequence
)

// Head is one prediction that the model makes.
type Head struct {
	Name  string
	Kind  HeadKind
	Level Level
	// Weight multiplies the head's loss.
	Weight float64
	// Feature names the feature whose values are the targets, if there is one.
	Feature string
	// Classes is the number of classes of a Classify or SoftClassify head. It is zero if the head is [Head.Tied].
	Classes int
	// Hidden is the least share of the targets, from 0 to 1, that can't be read from the input.
	// Package pretraintest holds the objective to it.
	Hidden float64
	// Temperature divides a Contrast head's cosine similarities. Zero means 0.1.
	Temperature float64
	// Forecast keeps the head after the last stage on a log. What it says of a scored student's history is then an
	// input to the model that learns the scores. It must be a Regress or Binary head, and PerSequence.
	Forecast bool `json:",omitempty"`
	// Outputs is the size of the linear projection that a Custom head puts each state through. It is zero if the
	// head is [Head.Tied].
	Outputs int `json:",omitempty"`
	// Loss is the loss of a Custom head.
	Loss LossFunction `json:"-"`
}

// Tied reports whether the head predicts through the embedding of its Feature, and so has a class or an output for
// each of that feature's values. Tied to "token", it is the checkpoint's MLM head.
func (h Head) Tied() bool {
	return h.classifies() && h.Classes == 0 || h.Kind == Custom && h.Outputs == 0
}

// Width returns the number of values that a Custom head gives for each target, on data that its plan suits.
func (h Head) Width(s Schema) int {
	if h.Tied() {
		return s.Features[s.Index(h.Feature)].Size
	}
	return h.Outputs
}

func (h Head) classifies() bool { return h.Kind == Classify || h.Kind == SoftClassify }

// Task is one step's work: a corrupted batch and what to predict from it.
type Task struct {
	// Sequences is the model's input, with a column for each of the schema's features;
	// a column that is not among the plan's inputs is never read and may be empty.
	// The number, order and lengths of the sequences may differ from the batch's.
	Sequences
	// Targets has an entry for each of the plan's heads, in order.
	Targets []Targets
	// Fill is set exactly when the plan has a generator.
	Fill *Fill
	// Mix has a task for each entry of the plan's Mix. If it is set, nothing else is.
	Mix []Task `json:",omitempty"`
}

// Targets is what one head should predict. The head's loss is the weighted sum
// over its targets, divided by Count.
type Targets struct {
	// At holds packed positions of the task, or sequence numbers for a PerSequence head.
	At []int32
	// IDs holds, for each entry of At, a class (Classify), a group (Contrast), a sequence (Rank),
	// or several classes (SoftClassify).
	IDs []int32
	// Values holds a number for each entry of At (Regress, Binary), or a probability for each of IDs (SoftClassify).
	Values []float32
	// Weights holds a weight for each entry of At. Empty means 1 for all.
	Weights []float32
	// Count divides the loss. It is positive unless At is empty.
	Count float64
}

// Fill is the generator's part of a task.
type Fill struct {
	// At holds packed positions of the task, in increasing order.
	At []int32
	// Truth has a column for each of the generator's features, with an entry for
	// each of At. An entry that is Present is Masked in the task's sequences, and
	// is predicted and filled. One that is Unknown is left as it is.
	Truth []Column
	// Count divides the generator's loss. It is positive unless At is empty.
	Count float64
}
