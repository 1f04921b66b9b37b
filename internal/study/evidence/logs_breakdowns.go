package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
)

// Subset is how the model did on some of an outcome's predictions.
type Subset struct {
	Count int
	// Errors has each method's, in the outcome's metric.
	Errors                  map[Method]float64
	MeanTrue, MeanPredicted float64
	Bias                    float64
	// Coverage and Width are of the intervals around scores. AUC is NaN unless the predictions are probabilities.
	Coverage, Width, AUC float64
}

func (o *Outcome) subset(predictions []heldout.Case) Subset {
	s := Subset{
		Count:         len(predictions),
		Errors:        map[Method]float64{},
		MeanTrue:      meanOf(predictions, trueScore),
		MeanPredicted: meanOf(predictions, prediction),
		Bias:          meanOf(predictions, bias),
		Coverage:      coverage(predictions),
		Width:         meanWidth(predictions),
		AUC:           math.NaN(),
	}
	for _, method := range o.Compared() {
		s.Errors[method] = o.errorOf(method).mean(predictions)
	}
	if o.IsProbability() {
		s.AUC = aucOf(Model)(predictions)
	}
	return s
}

// Band is the predictions for which some quantity lies from Low to High.
type Band struct {
	Low, High float64
	Subset
}

// ByTrueScore cuts the predictions into up to so many bands of true scores.
func (o *Outcome) ByTrueScore(count int) []Band { return o.bands(count, trueScore) }

// ByPrediction cuts the predictions into up to so many bands of the model's values.
func (o *Outcome) ByPrediction(count int) []Band { return o.bands(count, prediction) }

// ByHistoryLength cuts the predictions into up to so many bands of the number of interactions.
func (o *Outcome) ByHistoryLength(count int) []Band { return o.bands(count, historyLength) }

// bands makes bands of like size, and never parts equal values.
func (o *Outcome) bands(count int, by measure) []Band {
	var bands []Band
	rest := o.sortedBy(by)
	for left := count; len(rest) > 0; left-- {
		size := (len(rest) + left - 1) / left
		for size < len(rest) && by(rest[size]) == by(rest[size-1]) {
			size++
		}
		bands = append(bands, Band{Low: by(rest[0]), High: by(rest[size-1]), Subset: o.subset(rest[:size])})
		rest = rest[size:]
	}
	return bands
}

func (o *Outcome) sortedBy(by measure) []heldout.Case {
	sorted := slices.Clone(o.Cases)
	slices.SortStableFunc(sorted, func(a, b heldout.Case) int { return cmp.Compare(by(a), by(b)) })
	return sorted
}

// Moment is the predictions that were made at one share of the way to the test.
type Moment struct {
	Progress float64
	When
	Subset
	predictions []heldout.Case
}

// When says when some predictions were asked for. At most one of its numbers is set. With none, it is at each test.
type When struct {
	// Elapsed is the time since the start of the course if InCourseTime is set, and otherwise since the student began.
	Elapsed      time.Duration
	InCourseTime bool
	// Interactions is the number that had been done.
	Interactions int
	// Undated is set if the tests have no time, so that all of each student's work came before.
	Undated bool
}

// whenOf describes the predictions of one moment.
func whenOf(predictions []heldout.Case) When {
	first := predictions[0]
	switch {
	case first.Progress > 0 && !first.At.IsZero():
		return When{Elapsed: first.Elapsed, InCourseTime: history.InCourseTime(first.At)}
	case first.Progress > 0:
		return When{Interactions: first.Length}
	case first.At.IsZero():
		return When{Undated: true}
	}
	at := first.At
	isOther := func(p heldout.Case) bool { return !p.At.Equal(at) }
	if history.InCourseTime(at) && !slices.ContainsFunc(predictions, isOther) {
		return When{Elapsed: at.Sub(history.CourseStart), InCourseTime: true}
	}
	return When{}
}

// Moments returns them in order. The last is the test itself.
func (o *Outcome) Moments() []Moment {
	at := lists.GroupBy(o.Earlier, func(p heldout.Case) float64 { return p.Progress })
	at[1] = o.Cases
	var moments []Moment
	for _, progress := range slices.Sorted(maps.Keys(at)) {
		own := at[progress]
		moment := Moment{Progress: progress, When: whenOf(own), Subset: o.subset(own), predictions: own}
		moments = append(moments, moment)
	}
	return moments
}

// FlaggedShares are the shares of students for which results.csv has the precision and the recall.
var FlaggedShares = []float64{0.05, 0.1, 0.2, 0.3, 0.4, 0.5}

// Flagging is what comes of flagging the Share of students who have the highest probabilities.
type Flagging struct {
	Share float64
	// Threshold is the lowest probability that is flagged.
	Threshold         float64
	Precision, Recall float64
}

// Flag returns what comes of flagging each of some shares, which are above 0 and at most 1.
func (o *Outcome) Flag(shares []float64) []Flagging {
	ranking := rankBy(Model, o.Cases)
	sorted := o.sortedBy(prediction)
	var all []Flagging
	for _, share := range shares {
		lowest := sorted[int((1-share)*float64(len(sorted)))]
		f := Flagging{Share: share, Threshold: lowest.Model().Value}
		f.Precision, f.Recall = ranking.Flagging(share)
		all = append(all, f)
	}
	return all
}

// Extrapolates reports whether some prediction lies beyond every true score, on a scale with no declared limits.
func (o *Outcome) Extrapolates() bool {
	if len(o.Range) > 0 {
		return false
	}
	sorted := o.sortedBy(trueScore)
	lowest := sorted[0].Truth.Value
	highest := sorted[len(sorted)-1].Truth.Value
	return slices.ContainsFunc(
		sorted,
		func(p heldout.Case) bool { return p.Model().Value < lowest || p.Model().Value > highest },
	)
}
