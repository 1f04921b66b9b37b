package evidence

import "github.com/edscore-go/edscore/evaluate/heldout"

// LogVerdict is how far to trust a model of an outcome, and why.
type LogVerdict struct {
	Advice Advice
	// Tested counts the cases of the test.
	Tested int
	// Baseline is the one that did best in the test, and Guess predicts the mean for everyone.
	Model, Baseline, Guess LogFigures
	// Gap is the model's error less the baseline's.
	Gap Difference
	// Coverage and Width are of the intervals around scores.
	Coverage, Width         float64
	MeanPredicted, MeanTrue float64
}

// Verdict holds the model against whichever baseline did best in the test. If the outcome's arm was compared with its
// baselines in a study, those differences are given, so that their correction counts.
func (o *Outcome) Verdict(differences []Difference) LogVerdict {
	baseline := o.BestBaseline()
	compare := func(baseline Method) Difference { return o.against(Model, baseline) }
	gap := against(differences, baseline, compare)
	overGuess := against(differences, o.Guess(), compare)
	return LogVerdict{
		Advice:        o.advise(gap, overGuess),
		Tested:        len(o.Cases) / o.repeats,
		Model:         o.figuresOf(Model),
		Baseline:      o.figuresOf(baseline),
		Guess:         o.figuresOf(o.Guess()),
		Gap:           gap,
		Coverage:      o.overall(coverage),
		Width:         o.overall(meanWidth),
		MeanPredicted: meanOf(o.Cases, prediction),
		MeanTrue:      meanOf(o.Cases, trueScore),
	}
}

// advise takes the model's comparisons with the best baseline and with guessing the mean.
func (o *Outcome) advise(gap, overGuess Difference) Advice {
	standing := gap.CautiousStanding()
	canShipBaseline := canShip(o.Methods, gap.Baseline)
	shipsBaseline := o.ShipsBaseline && o.Kind != heldout.NextAnswer
	lost := standing == Worse && !shipsBaseline
	learned := overGuess.CautiousStanding() == Better
	baselineLearned := o.against(gap.Baseline, o.Guess()).Standing() == Better
	switch {
	case !learned && !lost && len(o.Cases)/o.repeats < leastToJudge:
		return TooFewToTell
	case !learned && (!lost || !baselineLearned):
		return NothingLearned
	case lost && canShipBaseline:
		return ShipBaseline
	case lost:
		return BaselineWins
	case shipsBaseline:
		return UseSavedBaseline
	case standing == Tie:
		return UseEither
	}
	return UseModel
}
