package score

import "github.com/edscore-go/edscore/internal/answers"

// Answer is what a student wrote.
type Answer struct {
	// Item names the question. It may be empty if the model has only one.
	Item string
	Text string
	// Question is the question's wording, and Reference a model answer. Each may be empty, since a model remembers
	// those that it was trained with. See also [References].
	Question, Reference string
	// Markup is "html" or "none". If it is empty, HTML is read as the words that it shows, unless training kept the
	// tags.
	Markup string
}

// References joins several model answers into one Reference. An answer is scored by the one that earns it most.
func References(references ...string) string { return answers.JoinReferences(references...) }

// Score is a model's judgement of one answer.
type Score struct {
	// Item is the one that the answer was scored as.
	Item string
	// Prediction is a level of the item's scale, or if that is a quantity any number on it.
	// It is empty if the answer could not be scored.
	Prediction string
	// Value is the prediction as a number, or for a label its index.
	Value float64
	// Probabilities has one for each of the item's levels, in order.
	Probabilities []Probability
	// Confidence is the calibrated chance that a human would give the predicted level, or for a quantity a score
	// nearest to the same level.
	Confidence float64
	// Review is set if a person should score this answer.
	Review bool
	// Note says in English why, or what else is unusual about the answer. Reasons says the same to a program.
	Note    string
	Reasons Reasons
	// Criteria has a score for each criterion of a rubric. The fields above are then of the total.
	Criteria []Score `json:",omitempty"`
	// Criterion is the name of one of the Criteria.
	Criterion string `json:",omitempty"`
}

// Probability is the chance P that a human would give a Level.
type Probability struct {
	Level string
	P     float64
}

// Explanation is a score, with the spans of the answer that moved it.
type Explanation struct {
	Score Score
	// Text is the answer as it was read. It is the answer's own Text unless that is HTML.
	Text string
	// Spans covers every word, and begins with the span whose effect is largest, up or down.
	Spans []Span
}

// Span is a run of whole words of an answer.
type Span struct {
	// Start and End are offsets in bytes, so that the span is the explanation's Text[Start:End].
	Start, End int
	// Effect is how much lower the expected score is without the span. For labels that have no order, it is how much
	// lower the probability of the predicted label is.
	Effect float64
}

// Suggestion is an answer that a person should score next.
type Suggestion struct {
	// Index is its place among the answers that were given.
	Index int
	// Reason says in English why it was chosen.
	Reason string
}
