package dpa

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
)

// testFold is the fold of a student who is in the test cohort, or who tests the next answer.
const testFold = "test"

// heldOut gathers each query's prediction by a model that never saw its student. For the test
// cohort that is the saved model.
type heldOut struct {
	*outcomeData
	predictions []prediction
	// variants describes the points of the learning curve that the predictions have.
	variants []heldout.Method
}

// prediction is what the methods made of a query, before calibration.
type prediction struct {
	fold   string
	values map[string]float64
	// whole is the model's probability that the history runs up to its test.
	whole float64
}

func newHeldOut(o *outcomeData) *heldOut {
	return &heldOut{outcomeData: o, predictions: make([]prediction, len(o.queries))}
}

func (h *heldOut) forecast(query int) method.Forecast {
	return method.Forecast{
		Label:  h.labels[query],
		Value:  h.predictions[query].values[heldout.Model],
		Length: h.windowLength(query),
		Unit:   h.scores[h.queries[query].score].Student,
	}
}

// calibrate sets an outcome's calibrations from the errors in every fold but the excluded one, which may be empty.
// It never reads the test cohort's.
func (h *heldOut) calibrate(into *logs.Outcome, excluded string) {
	isExcluded := func(i int) bool { return h.predictions[i].fold == excluded }
	scores := slices.DeleteFunc(stats.Indexes(h.crossValidated()), isExcluded)
	into.Calibration = h.target.Calibrate(lists.Map(scores, h.forecast))
	if !h.learnsEarly() {
		return
	}
	cut := lists.Map(h.cutoffsOf(scores), h.forecast)
	early := h.target.Calibrate(cut)
	early.Shortest = min(early.Shortest, into.Calibration.Shortest)
	into.Calibration.Shortest = early.Shortest
	into.Early = &early
	into.Bands = calibrateBands(h.target, cut, early.Shortest)
}

// calibrateBands calibrates each of a few bands of the histories' lengths, unless the histories are too few for two.
func calibrateBands(target method.Scalar, heldOut []method.Forecast, shortest int) (bands []logs.Band) {
	const mostBands, leastInBand = 6, 250
	rest := slices.Clone(heldOut)
	slices.SortStableFunc(rest, func(a, b method.Forecast) int { return cmp.Compare(a.Length, b.Length) })
	least := max(leastInBand, len(rest)/mostBands)
	for len(rest) > 0 {
		size := least
		for size < len(rest) && rest[size].Length == rest[size-1].Length {
			size++
		}
		if len(rest)-size < leastInBand {
			size = len(rest)
		}
		band := logs.Band{From: rest[0].Length, Calibration: target.Calibrate(rest[:size])}
		band.Shortest = shortest
		bands = append(bands, band)
		rest = rest[size:]
	}
	if len(bands) < 2 {
		return nil
	}
	return bands
}

// cases returns the calibrated predictions at the time of the test and at earlier moments. If there is a test cohort,
// they are the cohort's, by the saved calibration. Otherwise they are each fold's, by a calibration on the other folds.
func (h *heldOut) cases(saved *logs.Outcome) (final, earlier []heldout.Case) {
	tested := h.cohort
	calibrations := map[string]*logs.Outcome{testFold: saved}
	if len(tested) == 0 {
		tested = stats.Indexes(len(h.scores))
		for _, f := range h.folds {
			calibrations[f.name] = h.calibrationWithout(f)
		}
	}
	caseOf := func(query int) heldout.Case { return h.caseOf(query, calibrations[h.predictions[query].fold]) }
	return lists.Map(tested, caseOf), lists.Map(h.earlyTestsOf(tested), caseOf)
}

func (h *heldOut) caseOf(query int, calibration *logs.Outcome) heldout.Case {
	q, p := h.queries[query], h.predictions[query]
	c := newCase(h.scores[q.score], p.values)
	c.Fold = p.fold
	c.At = q.at
	c.Length = h.windowLength(query)
	if !h.isWhole(query) {
		c.Progress = q.progress
		c.Elapsed = q.elapsed
	}
	e := calibration.Estimate(p.values[heldout.Model], p.whole, c.Length)
	c.By[heldout.Model] = heldout.Prediction{Label: heldout.Label{Value: e.Value}, Low: e.Low, High: e.High}
	return c
}

// newCase sets some methods' values beside a score.
func newCase(s Score, values map[string]float64) heldout.Case {
	c := heldout.Case{
		Student: s.Student,
		Unit:    s.Student,
		Target:  s.Outcome,
		Truth:   heldout.Label{Value: s.Value},
		By:      map[string]heldout.Prediction{},
	}
	for name, value := range values {
		c.By[name] = heldout.Prediction{Label: heldout.Label{Value: value}}
	}
	return c
}

// calibrationWithout returns an outcome that has only calibrations, which are fitted to the other folds.
func (h *heldOut) calibrationWithout(f fold) *logs.Outcome {
	others := &logs.Outcome{Kind: h.target.Kind()}
	h.calibrate(others, f.name)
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

// describe returns the outcome as a table of held-out cases lists it.
func (o *outcomeData) describe(interval Interval) heldout.Target {
	if o.target.IsProbability() {
		return heldout.Target{Name: o.name, Kind: heldout.YesNo}
	}
	return heldout.Target{Name: o.name, Kind: heldout.Number, Coverage: interval.Level, Range: interval.Range}
}
