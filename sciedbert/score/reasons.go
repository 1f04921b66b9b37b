package score

import "github.com/edscore-go/edscore/internal/answers"

// Reasons is a set of the things that can be unusual about an answer. Any reason but [ReasonNewItem] sets the
// score's Review, and nothing else does.
type Reasons uint32

// Has reports whether r includes any of the given reasons.
func (r Reasons) Has(reasons Reasons) bool { return r&reasons != 0 }

// String names the reasons, as in "unfamiliar,too_long".
func (r Reasons) String() string { return answers.Reasons(r).String() }

// The things that can be unusual about an answer.
const (
	// ReasonEmpty is for an answer with no text. On a scale that has an order it gets the lowest level.
	ReasonEmpty = Reasons(answers.ReasonEmpty)
	// ReasonUnknownItem is for an answer to an item that the model was not trained on and can't score.
	// It gets no prediction.
	ReasonUnknownItem = Reasons(answers.ReasonUnknownItem)
	// ReasonSingleLevel means that every training answer to the item had the same score.
	ReasonSingleLevel = Reasons(answers.ReasonSingleLevel)
	// ReasonRepeatsQuestion is for an answer that earned credit, and says little that the question doesn't.
	ReasonRepeatsQuestion = Reasons(answers.ReasonRepeatsQuestion)
	// ReasonUnfamiliar is for an answer that earned credit, in wording unlike that of the training answers.
	ReasonUnfamiliar = Reasons(answers.ReasonUnfamiliar)
	// ReasonNoContext means that the model needs a question or a reference with each answer, and got neither.
	ReasonNoContext = Reasons(answers.ReasonNoContext)
	// ReasonTooLong means that a network read only the start of the answer.
	ReasonTooLong = Reasons(answers.ReasonTooLong)
	// ReasonNewItem means that the model was not trained on the item, and scored the answer
	// by what it learned from others.
	ReasonNewItem = Reasons(answers.ReasonNewItem)
	// ReasonLanguage is for an answer with few words that training met, whatever it earned. It may be in another
	// language.
	ReasonLanguage = Reasons(answers.ReasonLanguage)
	// ReasonOffTopic is for an answer that earned credit, with few of the words of the item's good answers.
	ReasonOffTopic = Reasons(answers.ReasonOffTopic)
	// ReasonKeywords is for an answer that earned credit, and has a run of words that form no phrase.
	ReasonKeywords = Reasons(answers.ReasonKeywords)
	// ReasonRepetitive is for an answer that earned credit, and of which about half or more is repetition.
	ReasonRepetitive = Reasons(answers.ReasonRepetitive)
	// ReasonLowConfidence means that the score is likelier wrong than right, or that its confidence is below the
	// threshold for review.
	ReasonLowConfidence = Reasons(answers.ReasonLowConfidence)
	// ReasonNotReady is for every answer to a question that the model's test didn't show it can score alone.
	ReasonNotReady = Reasons(answers.ReasonNotReady)
	// ReasonNumber is for an answer that earned credit, but lacks the number that the answers with credit have, or has
	// another. ReasonUnit is for one that has that number in another unit.
	ReasonNumber = Reasons(answers.ReasonNumber)
	ReasonUnit   = Reasons(answers.ReasonUnit)
	// ReasonCase is for an answer that earned credit, with other capitals where they matter, as in Bb and BB.
	ReasonCase = Reasons(answers.ReasonCase)
	// ReasonNegation is for an answer that earned credit, but denies what the answers with credit say, or the reverse.
	ReasonNegation = Reasons(answers.ReasonNegation)
	// ReasonOpposite is for an answer that earned credit, with a word such as "increases" where they have "decreases".
	ReasonOpposite = Reasons(answers.ReasonOpposite)
	// ReasonSwap is for an answer that earned credit, with two things the other way round.
	ReasonSwap = Reasons(answers.ReasonSwap)
	// ReasonDistress is for an answer that may disclose harm to the student, whatever its score. It is found by rules
	// for plain English, which miss much, so it is no safeguarding system.
	ReasonDistress = Reasons(answers.ReasonDistress)
)
