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
	gap, known := against(differences, baseline)
	if !known {
		gap = o.against(Model, baseline)
	}
	return LogVerdict{
		Advice:        o.advise(gap),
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

func (o *Outcome) advise(gap Difference) Advice {
	beatsMean := func(method Method) bool { return o.against(method, Mean).Standing() == Better }
	canShipBaseline := o.Kind != dpa.KindNextAnswer
	switch {
	case !beatsMean(Model) && !beatsMean(gap.Baseline):
		return NothingLearned
	case canShipBaseline && o.Config.Finetune.Ship == dpa.ShipBaseline:
		return UseSavedBaseline
	case gap.cautiousStanding() == Better:
		return UseModel
	case gap.cautiousStanding() == Tie:
		return UseEither
	case canShipBaseline:
		return ShipBaseline
	}
	return BaselineWins
}
