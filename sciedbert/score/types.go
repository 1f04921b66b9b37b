package score

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml"
)

// Answer is what a student wrote.
//
//	Item      string // names the question; it may be empty if the model has only one
//	Text      string
//	Question  string // may be empty: a model remembers the question that it was trained with
//	Reference string // a model answer, which may be empty for the same reason
//	Markup    string // "html" or "none"; if empty, HTML is read as the words that it shows, unless training kept it
type Answer = answers.Answer

// References joins several model answers into one Reference. An answer is scored by the one that earns it most.
func References(references ...string) string { return answers.JoinReferences(references...) }

// Score is a model's judgement of one answer.
//
//	Item          string        // the item that the answer was scored as
//	Prediction    string        // a level of the item's scale, or empty if the answer could not be scored
//	Value         float64       // the prediction as a number, or for a label its index
//	Probabilities []Probability // one for each of the item's levels, in order
//	Confidence    float64       // the calibrated chance that a human would give the predicted level
//	Review        bool          // set if a person should score this answer, for the Reasons
//	Note          string        // what is unusual about the answer, in English
//	Reasons       Reasons       // the same, for a program
//	Criteria      []Score       // for a rubric, a score for each criterion; the fields above are then of the total
//	Criterion     string        // in Criteria, the criterion's name
type Score = answers.Score

// Probability is the chance that a human would give a level.
//
//	Level string
//	P     float64
type Probability = answers.Probability

// Reasons is a set of the things that can be unusual about an answer. Any reason but [ReasonNewItem] sets the
// score's Review, and nothing else does. It has two methods.
//
//	Has(reasons Reasons) bool // reports whether the set includes any of the given reasons
//	String() string           // names the reasons, as in "unfamiliar,too_long"
type Reasons = answers.Reasons

// The things that can be unusual about an answer.
const (
	// ReasonEmpty is for an answer with no text. On a scale that has an order it gets the lowest level.
	ReasonEmpty = answers.ReasonEmpty
	// ReasonUnknownItem is for an answer to an item that the model was not trained on and can't score.
	// It gets no prediction.
	ReasonUnknownItem = answers.ReasonUnknownItem
	// ReasonSingleLevel means that every training answer to the item had the same score.
	ReasonSingleLevel = answers.ReasonSingleLevel
	// ReasonRepeatsQuestion is for an answer that earned credit, and says little that the question doesn't.
	ReasonRepeatsQuestion = answers.ReasonRepeatsQuestion
	// ReasonUnfamiliar is for an answer that earned credit, in wording unlike that of the training answers.
	ReasonUnfamiliar = answers.ReasonUnfamiliar
	// ReasonNoContext means that the model needs a question or a reference with each answer, and got neither.
	ReasonNoContext = answers.ReasonNoContext
	// ReasonTooLong means that the network read only the start of the answer.
	ReasonTooLong = answers.ReasonTooLong
	// ReasonNewItem means that the model was not trained on the item, and scored the answer
	// by what it learned from others.
	ReasonNewItem = answers.ReasonNewItem
	// ReasonLanguage is for an answer with few words that training met, whatever it earned. It may be in another
	// language.
	ReasonLanguage = answers.ReasonLanguage
	// ReasonOffTopic is for an answer that earned credit, with few of the words of the item's good answers.
	ReasonOffTopic = answers.ReasonOffTopic
	// ReasonKeywords is for an answer that earned credit, and has a run of words that form no phrase.
	ReasonKeywords = answers.ReasonKeywords
	// ReasonRepetitive is for an answer that earned credit, and of which about half or more is repetition.
	ReasonRepetitive = answers.ReasonRepetitive
	// ReasonLowConfidence means that the score is likelier wrong than right, or that its confidence is below the
	// threshold for review.
	ReasonLowConfidence = answers.ReasonLowConfidence
	// ReasonNotReady is for every answer to a question that the model's test didn't show it can score alone.
	ReasonNotReady = answers.ReasonNotReady
)

// Explanation is a score, with the spans of the answer that moved it.
//
//	Score Score
//	Text  string // the answer as it was read, which is its own Text unless that is HTML
//	Spans []Span // they cover every word, and the one with the largest effect comes first
type Explanation = answers.Explanation

// Span is a run of whole words of an answer. Its effect is how much lower the expected score is without it.
// For labels that have no order, it is how much lower the probability of the predicted label is.
//
//	Start, End int // offsets in bytes: the span is the explanation's Text[Start:End]
//	Effect     float64
type Span = answers.Span

// Suggestion is an answer that a person should score next.
//
//	Index  int    // its place among the answers that were given
//	Reason string // why it was chosen, in English
type Suggestion = answers.Suggestion

// Info describes an open model.
//
//	Version   string // changes with anything that could change a score
//	Items     []Item
//	NewItem   *Item // the scale of any other item, or nil if the model can't score those
//	Encoders  int   // the number of fine-tuned encoders
//	Layers    int   // in each encoder
//	Hidden    int   // the width of an encoder's states
//	MaxLength int   // the most word pieces that are read of an answer with its question
//	Runtime   Runtime
type Info = answers.Info

// Item is a question that a model scores.
//
//	Name       string
//	Levels     []string // the scores that it gives, rising if they are ordered
//	Ordered    bool
//	Quantity   bool     // its scores are fine-grained numbers, and Levels has only a few points along them
//	Lowest     string   // the level of no credit; among labels it is empty unless references told it
//	Highest    string   // the level of full credit, with the same exception
//	Question   string   // the question, if the model remembers it, so that an answer needn't bring it
//	References []string // the references, if the model remembers them
//	Criteria   []Item   // the criteria of a rubric; Levels then has the totals
type Item = answers.ItemInfo

// Runtime says where and how a model runs.
//
//	Device    string // "cpu"
//	Precision string // "fp32" or "int8"
//	Kernels   string // the instructions in use, such as "avx2" or "neon-dotprod"
//	Threads   int    // the most that compute at once
type Runtime = ml.Runtime
