package dpa

import (
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
)

type (
	// Interaction is one student's work on one exercise. [predict.Interaction] lists its fields.
	Interaction = predict.Interaction
	// History is one student's interactions. [predict.History] lists its fields.
	History = predict.History
	// Profile is what is known of a student beforehand. [predict.Profile] lists its fields.
	Profile = predict.Profile
	// Session follows one student, to predict their next answer. [predict.Session] lists its methods.
	Session = predict.Session
	// Estimate is a predicted score with its interval. [predict.Estimate] lists its fields.
	Estimate = predict.Estimate
)

// Score is a student's result in a test: a label to learn from.
//
//	Student string
//	Value   float64   // for a yes or no, 1 or 0
//	TakenAt time.Time // the time of the test; zero means after all the student's interactions
//	Fold    string    // for cross-validation; if it is empty for every score, the students are dealt into five folds
//	Term    string    // the term or the cohort; it may be empty, since dates tell terms apart too
//	Outcome string    // what the Value measures, if there are several; each is learned from its own scores
//	Profile *Profile  // what was known of the student before the test; it may be nil
type Score = history.Score
