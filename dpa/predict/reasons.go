package predict

import "github.com/edscore-go/edscore/internal/logs"

// Reasons is a set of the things that can be unusual about a history.
type Reasons uint32

// Has reports whether r includes any of the given reasons.
func (r Reasons) Has(reasons Reasons) bool { return r&reasons != 0 }

// String names the reasons, as in "too_long,untimed".
func (r Reasons) String() string { return logs.Reasons(r).String() }

// The things that can be unusual about a history.
const (
	// ReasonEmpty is for a history with nothing before the test. It gets the average score, unless
	// training had enough such students to learn from.
	ReasonEmpty = Reasons(logs.ReasonEmpty)
	// ReasonTooLong means that only the latest interactions were read.
	ReasonTooLong = Reasons(logs.ReasonTooLong)
	// ReasonShort is for a history shorter than any in training. Its estimate is drawn towards the average score.
	ReasonShort = Reasons(logs.ReasonShort)
	// ReasonUnseenExercises means that training never met some of the exercises.
	ReasonUnseenExercises = Reasons(logs.ReasonUnseenExercises)
	// ReasonUntimed means that some interactions were left out, since they have no time and may follow the test.
	// For a chance, it means that the candidate's time was not read.
	ReasonUntimed = Reasons(logs.ReasonUntimed)
	// ReasonMissingFeatures means that no interaction has a value for a feature that training nearly always had.
	ReasonMissingFeatures = Reasons(logs.ReasonMissingFeatures)
	// ReasonUnseenParts means that training never met one of a candidate's skills.
	ReasonUnseenParts = Reasons(logs.ReasonUnseenParts)
)
