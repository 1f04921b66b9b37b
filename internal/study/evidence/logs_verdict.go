package evidence

import "github.com/edscore-go/edscore/dpa"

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
	overGuess := against(differences, Mean, compare)
	return LogVerdict{
		Advice:        o.advise(gap, overGuess),
		Tested:        len(o.Predictions) / o.repeats,
		Model:         o.figuresOf(Model),
		Baseline:      o.figuresOf(baseline),
		Guess:         o.figuresOf(Mean),
		Gap:           gap,
		Coverage:      o.overall(coverage),
		Width:         o.overall(meanWidth),
		MeanPredicted: meanOf(o.Predictions, prediction),
		MeanTrue:      meanOf(o.Predictions, trueScore),
	}
}

// advise takes the model's comparisons with the best baseline and with guessing the mean.
func (o *Outcome) advise(gap, overGuess Difference) Advice {
	standing := gap.CautiousStanding()
	canShipBaseline := o.Kind != dpa.KindNextAnswer
	shipsBaseline := canShipBaseline && o.Config.Finetune.Ship == dpa.ShipBaseline
	lost := standing == Worse && !shipsBaseline
	learned := overGuess.CautiousStanding() == Better
	baselineLearned := o.against(gap.Baseline, Mean).Standing() == Better
	switch {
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
