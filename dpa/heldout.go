package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
)

// heldOut gathers each query's prediction by a model that never saw its student. For the test
// cohort that is the mean of all the folds' models, as the saved model's is.
type heldOut struct {
	*outcomeData
	// predictions are not yet calibrated.
	predictions []Prediction
	// whole has the model's probability that each history runs up to its test.
	whole []float64
}

func newHeldOut(o *outcomeData) heldOut {
	return heldOut{
		outcomeData: o,
		predictions: make([]Prediction, len(o.queries)),
		whole:       make([]float64, len(o.queries)),
	}
}

// add records what one fold's methods made of a query.
func (h heldOut) add(index int, fold string, values map[string]float64, whole float64) {
	q := h.queries[index]
	weight := 1.0
	if h.inCohort(q.score) {
		fold = TestFold
		weight = 1 / float64(len(h.folds))
	}
	p := &h.predictions[index]
	if p.Methods == nil {
		*p = Prediction{Score: h.scores[q.score], Methods: map[string]float64{}, Progress: q.progress}
		if !h.isWhole(index) {
			p.At = q.at
			p.Elapsed = q.elapsed
		}
		p.Score.Fold = fold
		p.Interactions = h.windowLength(index)
	}
	for method, value := range values {
		p.Methods[method] += weight * value
	}
	p.Value = p.Methods[MethodModel]
	h.whole[index] += weight * whole
}

// calibrate sets an outcome's calibrations from the errors in every fold but the excluded one, which may be empty.
// It never reads the test cohort's.
func (h heldOut) calibrate(into *logs.Outcome, excluded string, settings Interval) {
	isExcluded := func(i int) bool { return h.predictions[i].Score.Fold == excluded }
	scores := slices.DeleteFunc(stats.Indexes(h.crossValidated()), isExcluded)
	into.Calibration = calibrate(stats.Pick(h.predictions, scores), settings, h.yesNo)
	if !h.learnsEarly() {
		return
	}
	cut := stats.Pick(h.predictions, h.cutoffsOf(scores))
	early := calibrate(cut, settings, h.yesNo)
	early.Shortest = min(early.Shortest, into.Calibration.Shortest)
	into.Calibration.Shortest = early.Shortest
	into.Early = &early
	into.Bands = calibrateBands(cut, settings, h.yesNo, early)
}

// report returns the calibrated predictions at the time of the test and at earlier moments. If there is a test cohort,
// they are the cohort's, by the saved calibration. Otherwise they are each fold's, by a calibration on the other folds.
func (h heldOut) report(saved *logs.Outcome, settings Interval) (final, earlier []Prediction) {
	calibrated := make([]Prediction, len(h.queries))
	apply := func(by *logs.Outcome, scores []int) {
		for _, q := range slices.Concat(scores, h.earlyTestsOf(scores)) {
			p := h.predictions[q]
			p.Estimate = by.Estimate(p.Value, h.whole[q], p.Interactions)
			p.Methods[MethodModel] = p.Value
			calibrated[q] = p
		}
	}
	tested := h.cohort
	if len(tested) > 0 {
		apply(saved, tested)
	} else {
		tested = stats.Indexes(len(h.scores))
		for _, f := range h.folds {
			apply(h.calibrationWithout(f, settings), f.test)
		}
	}
	return stats.Pick(calibrated, tested), stats.Pick(calibrated, h.earlyTestsOf(tested))
}

// calibrationWithout returns an outcome that has only calibrations, which are fitted to the other folds.
func (h heldOut) calibrationWithout(f fold, settings Interval) *logs.Outcome {
	others := &logs.Outcome{}
	h.calibrate(others, f.name, settings)
	// A held-out prediction stays as the fold's model made it, however short its history.
	others.Calibration.Shortest = 0
	if others.Early != nil {
		others.Early.Shortest = 0
	}
	for i := range others.Bands {
		others.Bands[i].Shortest = 0
	}
	return others
}
