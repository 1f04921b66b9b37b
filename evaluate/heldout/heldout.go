// Package heldout defines the table of predictions that a model is judged by. Training gives one, and you can fill one
// in for any other system. Package evaluate turns it into figures, a verdict and a report.
package heldout

import "time"

// Model names the method that is being judged.
const Model = "model"

// ShareRight names the baseline for [Table.Mastery]: the share of the earlier answers that were right.
const ShareRight = "share_right"

// Table is what some methods made of cases that they hadn't learned from. Only Cases is needed.
type Table struct {
	Cases []Case
	// Targets describes what is predicted. One that it lacks is described from its cases.
	Targets []Target
	// Methods describes those beside the [Model]. One that it lacks is taken to be a baseline.
	Methods []Method
	// Seed decides the draws of the bootstrap.
	Seed uint64

	// Earlier has predictions of the same results from before the test. Each has a Progress.
	Earlier []Case
	// Mastery has students' masteries of skills, each after Length answers in it. The Truth is the share of their next
	// answers in that skill that were right. Each has a prediction by [ShareRight] too.
	Mastery []Case
	// Forward, if set, is the test of a model that learned without the latest term. Its Term describes that term.
	Forward *Table
	Term    string
	// Validation has the model's agreement on validation answers, by its name in results.csv.
	Validation map[string]float64
	// ShipsBaseline is set if the model is only the best of its baselines.
	ShipsBaseline bool
	// Unlabelled counts the answers or the histories that the model studied apart from their labels.
	Unlabelled int
}

// Case is one thing that was predicted: an answer's score, or a student's result.
type Case struct {
	// ID names an answer, and Student whoever the case is of. Each may be empty.
	ID, Student string
	// Target names the question or the outcome. It may be empty if there is only one.
	Target string
	// Unit is the same for cases that share their luck, such as one student's. If it is empty, the case stands alone.
	Unit string
	// Fold is that of cross-validation. It may be empty.
	Fold   string
	Groups []Group
	// Truth is the true result, or the first rater's score. Second is a second rater's, if there is one.
	Truth, Second Label
	// By has each method's prediction, by its name. It must have the [Model]'s.
	By map[string]Prediction

	// Text is a written answer, which a report quotes if it is among the most confident mistakes.
	// Question and Reference are those that it came with.
	Text, Question, Reference string
	// At is the moment of asking, and Length the number of interactions that had been read by then.
	At     time.Time
	Length int
	// Progress is the share of the way to the test at which an earlier prediction was made. If that was at a time,
	// Elapsed is the time since the start of the course, or if times are dates since the student's first interaction.
	Progress float64
	Elapsed  time.Duration
}

// Model returns the prediction of the [Model].
func (c Case) Model() Prediction { return c.By[Model] }

// Group is a group of students, to check fairness on. Column may be empty if groups are of only one kind.
type Group struct{ Column, Value string }

// String returns the value, or COLUMN=VALUE.
func (g Group) String() string {
	if g.Column == "" {
		return g.Value
	}
	return g.Column + "=" + g.Value
}

// Label is a score or a result.
type Label struct {
	// Level is an answer's score, such as "2" or "correct". It is empty if the answer has none.
	Level string
	// Value is a student's result. For a yes or no it is 1 or 0, and its prediction is a probability.
	Value float64
}

// Prediction is what one method made of a case. Only the model's needs more than the label.
type Prediction struct {
	Label
	// Low to High should hold the true Value.
	Low, High float64
	// Confidence is the chance that a rater gives the Level. Review is set if a person should, and Note says why.
	Confidence float64
	Review     bool
	Note       string
}

// Kind is a kind of target. A table's are either all of answers, or all of students.
type Kind string

// The kinds of target.
const (
	// Levels is an answer's score on a scale that has an order, and Labels one on a scale that has none.
	Levels Kind = "levels"
	Labels Kind = "labels"
	// Number is a student's result, such as a test score.
	Number Kind = "number"
	// YesNo is whether something happens to a student.
	YesNo Kind = "yes-no"
	// NextAnswer is a yes or no that is asked at every row of a log: whether the answer will be right.
	NextAnswer Kind = "next-answer"
)

// Target is a question, a criterion of a rubric, or an outcome.
type Target struct {
	Name string
	Kind Kind
	// Levels lists the scores of an answer, rising if they have an order. Quantity is set if they are only a few points
	// along a scale of fine-grained numbers.
	Levels   []string
	Quantity bool
	// Criterion is set if it is one of the criteria of a Question's rubric. An answer's cases then follow each other.
	Question, Criterion string
	// New is set for a question that the model was not trained on.
	New bool
	// Coverage is the share of a number's true values that its intervals should hold. Range is its limits, if known.
	Coverage float64
	Range    []float64
	// Labels is about how many of its labels the tested model learned from. The learning curve needs it.
	Labels int
	// Folds describes each round of an outcome's cross-validation.
	Folds []Fold
}

// Fold describes one round of cross-validation.
type Fold struct {
	Name string
	// Labels is the number of results that it trained on.
	Labels int
	// Validation has each method's error in cross-validation on those results, or with a network on the ones that
	// validated it. The error is the mean absolute one, or for a probability the Brier score. Choose among settings by
	// this, never by the cases.
	Validation map[string]float64
	// Mix has each method's share of the model.
	Mix map[string]float64
}

// Method is a way of predicting that is tested beside the model.
type Method struct {
	Name string
	// About completes the sentence "NAME is". It may be empty.
	About string
	Role  Role
	// CanShip is set for a baseline that training can save in the model's place.
	CanShip bool
	// A method whose role is [Fewer] is the [Model] or the baseline that Of names, fitted to a Share of the labels.
	Of    string
	Share float64
}

// Role says what a method is to the model.
type Role int

// The roles.
const (
	// Baseline is a simple method that the model should beat.
	Baseline Role = iota
	// Constant is a baseline that gives every case of a target the same prediction.
	Constant
	// Part is one of those that the model blends, and no baseline.
	Part
	// Previous is the model that an update began with.
	Previous
	// Fewer is a point of the learning curve. If the model has a fine-tuned network, its points leave that out, and
	// one of them has all the labels.
	Fewer
	// Unaided is the model with all the labels, but with no fine-tuned network and none of the unlabelled work.
	Unaided
)
