package dpa

import (
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
)

type (
	// Interaction is one student's work on one exercise. It is [predict.Interaction].
	Interaction = predict.Interaction
	// History is one student's interactions. It is [predict.History].
	History = predict.History
	// Estimate is a predicted score. It is [predict.Estimate].
	Estimate = predict.Estimate
)

// Score is a student's result in a test: a label to learn from.
//
//	Student string
//	Value   float64
//	TakenAt time.Time // the time of the test; zero means after all the student's interactions
//	Fold    string    // for cross-validation; if it is empty for every score, the students are dealt into five folds
type Score = history.Score
