package sciedbert

import "github.com/edscore-go/edscore/sciedbert/score"

type (
	// Answer is what a student wrote. It is [score.Answer].
	Answer = score.Answer
	// Score is a model's judgement of one answer. It is [score.Score].
	Score = score.Score
	// Probability is the chance that a human would give a level. It is [score.Probability].
	Probability = score.Probability
	// Item is a question that a model scores. It is [score.Item].
	Item = score.Item
)

// Scored is an answer with its human scores.
type Scored struct {
	Answer
	// ID and Group are passed on to the results. The model never reads them.
	ID, Group string
	// Student is needed only to split by student.
	Student string
	// Criterion names the one of a rubric that Score is for. Give the answer once for each, one after the other.
	// Results then call the item ITEM/CRITERION.
	Criterion string
	// Score is a number, such as "2" or "1.5", or a label, such as "correct".
	// SecondScore, a second rater's, may be empty.
	Score, SecondScore string
}

// Data holds the scored answers. Without Test, some of Train is held out, as [Split] says.
type Data struct {
	Train, Test []Scored
}
