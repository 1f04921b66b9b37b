package predict

import (
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
)

// Interaction is one student's work on one exercise, or one click. Only Exercise is
// needed. An empty string, a zero time and a nil pointer mean "unknown", which the model tells apart from zero.
//
//	Time        time.Time          // when the student began the exercise
//	Exercise    string             // the exercise's id
//	Part        string             // its type or topic
//	Response    string             // the option chosen
//	Correct     *float64           // the credit earned, from 0 to 1
//	Elapsed     *time.Duration     // the time spent answering
//	Explanation *time.Duration     // the time spent on the explanation afterwards
//	Inactive    *time.Duration     // the idle time before; if nil, it is derived from Time
//	Timely      *bool              // whether the answer came in time; if nil, it is derived from Elapsed
//	TimeLimit   *time.Duration     // for Timely; if nil, it is the exercise's usual time
//	Categories  map[string]string  // features of your own, by name
//	Numbers     map[string]float64 // the same, for numbers
type Interaction = history.Interaction

// History is one student's interactions. If they all have a Time they are put in
// order of it, with equal times left as they are; otherwise their order is kept. Rows that give one answer again for
// each of its exercise's skills count as one interaction.
//
//	Student      string
//	Interactions []Interaction
//	TakenAt      time.Time // only interactions before this moment of asking are read; zero means all
//	Profile      *Profile  // for a model that learned from student features
//	Outcome      string    // the one to predict, if the model has several; empty means the first
type History = history.History

// Day returns a day of a course as a Time or a TakenAt, for a model whose log counted time from the start of the
// course. Day 0 is the start. A day may have a fraction, or be negative.
func Day(days float64) time.Time { return history.Day(days) }

// Profile is what is known of a student beforehand, by name. A missing name is unknown.
//
//	Categories map[string]string
//	Numbers    map[string]float64
type Profile = history.Profile

// Session follows one student's work as it happens, and predicts their next answer. An interaction costs the same
// however many came before. A session is for one goroutine at a time, and needs no closing. It has three methods.
//
//	Add(ctx context.Context, interactions ...Interaction) ([]float64, error)
//
// Add takes interactions in the order in which they happened. For each, it returns the probability that it
// would be right, from the earlier ones alone.
//
//	Chances(ctx context.Context, candidates ...Interaction) ([]float64, error)
//
// Chances returns the probability that each candidate is answered right, if it comes next. It reads only a
// candidate's Exercise and Part, and leaves the session as it is.
//
//	Mastery(ctx context.Context) (map[string]float64, error)
//
// Mastery returns, for each part, the mean probability of a right answer to its commonest exercises.
type Session = logs.Session

// Explanation is an estimate, with the things that moved it most.
//
//	Estimate
//	Factors []Factor // up to five, with the largest effect first
type Explanation = logs.Explanation

// Factor is one way in which a student differs from a typical student of training at the same point.
// Effects need not add up.
//
//	Name         string  // such as "correct", "interactions" or a feature's name
//	Value, Usual string  // the student's value, and the typical student's
//	Effect       float64 // how much higher the prediction is than it would be with the typical value
type Factor = logs.Factor

// Estimate is a predicted score, or the probability of a yes. For a probability, Low and High are the Value.
//
//	Value        float64
//	Low, High    float64 // hold the true score as often as the model's interval level says, 90% by default
//	Interactions int     // the number of interactions that were read
//	Note         string  // what is unusual about the history, in English
//	Reasons      Reasons // the same, for a program
type Estimate = logs.Estimate

// Reasons is a set of the things that can be unusual about a history. It has two methods.
//
//	Has(reasons Reasons) bool // reports whether the set includes any of the given reasons
//	String() string           // names the reasons, as in "too_long,untimed"
type Reasons = logs.Reasons

// The things that can be unusual about a history.
const (
	// ReasonEmpty is for a history with nothing before the test. It gets the average score, unless
	// training had enough such students to learn from.
	ReasonEmpty = logs.ReasonEmpty
	// ReasonTooLong means that only the latest interactions were read.
	ReasonTooLong = logs.ReasonTooLong
	// ReasonShort is for a history shorter than any in training. Its estimate is drawn towards the average score.
	ReasonShort = logs.ReasonShort
	// ReasonUnseenExercises means that training never met some of the exercises.
	ReasonUnseenExercises = logs.ReasonUnseenExercises
	// ReasonUntimed means that some interactions were left out, since they have no time and may follow the test.
	ReasonUntimed = logs.ReasonUntimed
	// ReasonMissingFeatures means that no interaction has a value for a feature that training nearly always had.
	ReasonMissingFeatures = logs.ReasonMissingFeatures
)

// Info describes an open model.
//
//	Version    string    // changes with anything that could change an estimate
//	Features   []string  // what it reads of an interaction
//	Exercises  int       // the number of exercises that training met
//	Encoder    string    // "performer", "transformer", "bilstm" or "mlp"
//	Members    int       // the number of fine-tuned networks, whose predictions are averaged
//	Layers     int       // in each network
//	Hidden     int       // the width of a network's states
//	MaxLength  int       // the most interactions that are read of a history
//	Level      float64   // the share of true scores that its intervals should hold
//	Range      []float64 // the lowest and the highest score, if training was told them
//	Outcomes   []string  // their names, unless there is one with no name; the fields above describe the first
//	YesNo      bool      // whether its predictions are the probability of a yes
//	CourseTime bool      // whether its times are from [Day], and not dates
//	Profile    []string  // what it reads of a student besides the log
//	NextAnswer bool      // whether it predicts the next answer; if that is all that it predicts, Members is 0
//	Runtime    Runtime
type Info = logs.Info

// Runtime says where and how a model runs.
//
//	Device    string // "cpu"
//	Precision string // "fp32" or "int8"
//	Kernels   string // the instructions in use, such as "avx2" or "neon-dotprod"
//	Threads   int    // the most that compute at once
type Runtime = ml.Runtime
