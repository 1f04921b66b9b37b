package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
)

// TestFold is the fold of a prediction for the test cohort, or for a student who tests the next answer.
const TestFold = "test"

// heldOut gathers each question's prediction by a model that never saw its student. For the test
// cohort that is the mean of all the folds' models, as the saved model's is.
type heldOut struct {
	*outcomeData
	// predictions are not yet calibrated. whole has the model's probability that each history runs up to its test.
	predictions []Prediction
	whole       []float64
}

func newHeldOut(l *outcomeData) heldOut {
	return heldOut{outcomeData: l, predictions: make([]Prediction, len(l.questions)), whole: make([]float64, len(l.questions))}
}

func (h heldOut) add(number int, fold string, values map[string]float64, whole float64) {
	q, p, weight := h.questions[number], &h.predictions[number], 1.0
	if q.score >= h.crossValidated() {
		fold, weight = TestFold, 1/float64(len(h.folds))
	}
	if p.Methods == nil {
		*p = Prediction{Score: h.scores[q.score], Methods: map[string]float64{}, Progress: q.share}
		p.Score.Fold, p.Interactions = fold, h.read(number)
	}
	for method, value := range values {
		p.Methods[method] += weight * value
	}
	p.Value = p.Methods["model"]
	h.whole[number] += weight * whole
}

// calibrate sets an outcome's calibrations from the errors in every fold but the named one, and never the test cohort's.
func (h heldOut) calibrate(o *logs.Outcome, without string, settings Interval) {
	inFold := func(i int) bool { return h.predictions[i].Score.Fold == without }
	scores := slices.DeleteFunc(h.everyScore()[:h.crossValidated()], inFold)
	o.Calibration = calibrate(stats.Pick(h.predictions, scores), settings, h.yesNo)
	if h.learnsEarly() {
		o.Early = new(calibrate(stats.Pick(h.predictions, among(h.cuts, scores)), settings, h.yesNo))
		o.Early.Shortest = min(o.Early.Shortest, o.Calibration.Shortest)
		o.Calibration.Shortest = o.Early.Shortest
	}
}

// report returns the calibrated predictions at the time of the test and at earlier moments. They are those of the
// test cohort by the saved outcome, or else those of each fold by a calibration on the other folds.
func (h heldOut) report(saved *logs.Outcome, settings Interval) (final, earlier []Prediction) {
	calibrated := make([]Prediction, len(h.questions))
	finish := func(o *logs.Outcome, scores []int) {
		for _, q := range slices.Concat(scores, among(h.probes, scores)) {
			p := h.predictions[q]
			p.Estimate = o.Estimate(p.Value, h.whole[q], p.Interactions)
			p.Methods["model"] = p.Value
			calibrated[q] = p
		}
	}
	tested := h.cohort
	if len(tested) > 0 {
		finish(saved, tested)
	} else {
		tested = h.everyScore()
		for _, f := range h.folds {
			finish(h.calibrationWithout(f, settings), f.test)
		}
	}
	return stats.Pick(calibrated, tested), stats.Pick(calibrated, among(h.probes, tested))
}

func (h heldOut) calibrationWithout(f fold, settings Interval) *logs.Outcome {
	o := &logs.Outcome{}
	h.calibrate(o, f.name, settings)
	o.Calibration.Shortest = 0 // a held-out prediction stays as the fold's model made it
	if o.Early != nil {
		o.Early.Shortest = 0
	}
	return o
}
