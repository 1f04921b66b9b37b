package sciedbert

// Answer is what a student wrote.
type Answer struct {
	// Item names the question. It may be empty if the model has only one.
	Item string
	Text string
	// Question and Reference, a model answer, are read with the text. A model remembers
	// those that it was trained with, so they can be left empty when scoring.
	Question, Reference string
}

// Scored is an answer with its human scores.
type Scored struct {
	Answer
	// ID and Group are passed on to the results. The model never reads them.
	ID, Group string
	// Score is a number, such as "2" or "1.5", or a label, such as "correct".
	// SecondScore, a second rater's, may be empty.
	Score, SecondScore string
}

// Data holds the scored answers. Without Test, some of Train is held out, as [Split] says.
type Data struct {
	Train, Test []Scored
}

// Score is a model's judgement of one answer.
type Score struct {
	// Item is the item that the answer was scored as.
	Item string
	// Prediction is a level of the item's scale. It is empty if the answer could not be scored.
	Prediction string
	// Value is the prediction as a number, or for a label its index in the item's levels.
	Value float64
	// Probabilities has an entry for each of the item's levels, in order.
	Probabilities []Probability
	// Confidence is the calibrated chance that a human would give the predicted level.
	Confidence float64
	// Review is set if a person should score this answer.
	Review bool
	// Note says what is unusual about the answer, if anything is.
	Note string
}

// Probability is the chance that a human would give a level.
type Probability struct {
	Level string
	P     float64
}
