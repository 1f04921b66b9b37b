package predict

import (
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
)

// Interaction is one student's work on one exercise, or one click. Only Exercise is needed.
// An empty string, a zero time and a nil pointer mean "unknown", which the model tells apart from zero.
type Interaction = struct {
	// Time is when the student began the exercise.
	Time time.Time
	// Exercise is the exercise's id, Part its skill, type or topic, and Response the option chosen.
	Exercise, Part, Response string
	// Parts lists the skills of an exercise that has several, in any order. Part may then be empty, or one of them.
	Parts []string
	// Correct is the credit earned, from 0 to 1.
	Correct *float64
	// Elapsed is the time spent answering, and Explanation the time spent on the
	// explanation afterwards.
	Elapsed, Explanation *time.Duration
	// Inactive is the idle time before this interaction. If nil, it is derived from Time.
	Inactive *time.Duration
	// Timely says whether the answer came in time. If nil, it is derived from Elapsed
	// and TimeLimit, or without a limit from the exercise's usual time.
	Timely    *bool
	TimeLimit *time.Duration
	// Categories and Numbers hold features of your own, by name. A missing name is unknown.
	Categories map[string]string
	Numbers    map[string]float64
}

// History is one student's interactions. If they all have a Time they are put in
// order of it, with equal times left as they are; otherwise their order is kept. Rows that give one answer again
// for each of its exercise's skills count as one interaction.
type History = struct {
	Student      string
	Interactions []Interaction
	// TakenAt, when predicting, is the moment of asking: only interactions strictly
	// before it are read. Zero means after all of them. Training ignores it, and the fields below.
	TakenAt time.Time
	// Profile is what is known of the student besides the log, if the model learned from that.
	Profile *Profile
	// Outcome names the one to predict, if the model has several. Empty means the first.
	Outcome string
}

// Profile is what is known of a student beforehand, by name. A missing name is unknown.
type Profile = struct {
	Categories map[string]string  `json:"categories,omitempty"`
	Numbers    map[string]float64 `json:"numbers,omitempty"`
}

// Exercise is what is known of an exercise apart from any answer to it. Only ID is needed.
type Exercise = struct {
	// ID is an interaction's Exercise. Part and Parts are as in an interaction.
	ID, Part string
	Parts    []string
	// Wording is the text that the student reads.
	Wording string
	// Categories and Numbers hold features of your own, by name. A missing name is unknown.
	Categories map[string]string
	Numbers    map[string]float64
}

// Day returns a day of a course as a Time or a TakenAt, for a model whose log counted time from the start of the
// course. Day 0 is the start. A day may have a fraction, or be negative.
func Day(days float64) time.Time { return history.Day(days) }
