// Package history holds the types of an interaction log. They are identical to those of packages predict and dpa, which
// describe their fields. So a log of any size passes between the two without being copied.
package history

import "time"

// Interaction is one student's work on one exercise, or one click.
type Interaction = struct {
	Time                           time.Time
	Exercise, Part, Response       string
	Parts                          []string
	Correct                        *float64
	Elapsed, Explanation, Inactive *time.Duration
	Timely                         *bool
	TimeLimit                      *time.Duration
	Categories                     map[string]string
	Numbers                        map[string]float64
}

// History is one student's interactions.
type History = struct {
	Student      string
	Interactions []Interaction
	TakenAt      time.Time
	Profile      *Profile
	Outcome      string
}

// Profile is what is known of a student beforehand.
type Profile = struct {
	Categories map[string]string  `json:"categories,omitempty"`
	Numbers    map[string]float64 `json:"numbers,omitempty"`
}

// Score is a student's result in a test.
type Score = struct {
	Student             string
	Value               float64
	TakenAt             time.Time
	Fold, Term, Outcome string
	Profile             *Profile
}

// Exercise is what is known of an exercise apart from any answer to it.
type Exercise = struct {
	ID, Part   string
	Parts      []string
	Wording    string
	Categories map[string]string
	Numbers    map[string]float64
}
