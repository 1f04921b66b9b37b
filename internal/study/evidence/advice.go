package evidence

// Advice is what a test says to do with the saved model.
type Advice int

// The kinds of advice. Those from [NothingLearned] on are against the saved model.
const (
	// UseModel is for a model that beats every baseline.
	UseModel Advice = iota
	// UseSavedBaseline is for a run that was told to save a baseline in the model's place.
	UseSavedBaseline
	// UseEither is for a model that ties with the best baseline.
	UseEither
	// NothingLearned is for a model that doesn't clearly beat a constant guess.
	NothingLearned
	// TooFewToTell is for a test that is too small to show whether the model is any good.
	TooFewToTell
	// ShipBaseline is for a model that loses to a baseline which another run can save.
	ShipBaseline
	// BaselineWins is for a model that loses to a baseline which can't be saved.
	BaselineWins
	// KeepPrevious is for an update that loses to the model that it began with.
	KeepPrevious
)

// Against reports whether the advice is not to use the saved model.
func (a Advice) Against() bool { return a >= NothingLearned }

const (
	// leastToJudge is the number of tested cases below which failing to beat a guess says nothing.
	leastToJudge = 20
	// leastToTrust is the number of tested answers below which even beating it doesn't.
	leastToTrust = 10
)
