package dpa

import (
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
)

type (
	// Interaction is one student's work on one exercise.
	Interaction = predict.Interaction
	// History is one student's interactions.
	History = predict.History
	// Exercise is what is known of an exercise apart from any answer to it.
	Exercise = predict.Exercise
	// Profile is what is known of a student beforehand.
	Profile = predict.Profile
)

// Score is a student's result in a test: a label to learn from.
type Score = struct {
	Student string
	Value   float64
	// TakenAt is the time of the test. Zero means after all the student's interactions.
	TakenAt time.Time
	// Fold names the cross-validation fold. If it is empty for every score, the
	// students are dealt into five folds.
	Fold string
	// Term names the term or the cohort. It may be empty, since dates tell terms apart too.
	Term string
	// Outcome names what Value measures, if there are several.
	Outcome string
	// Profile is what was known of the student before the test. It may be nil.
	Profile *Profile
}
