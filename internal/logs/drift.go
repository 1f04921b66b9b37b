package logs

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/method"
)

// The starts of the bins of a history's length, and of the share of its interactions whose exercise is unknown.
var (
	lengthBins  = []float64{0, 1, 5, 10, 20, 40, 80, 160, 320, 640, 1280}
	unknownBins = []float64{0, 0.1, 0.25, 0.5}
)

// Summarise counts a student, by their history and the score that was predicted from it.
func (m *Model) Summarise(into *drift.Summary, h history.History, prediction float64) {
	encoded := m.encode(m.read(h))
	into.Cases++
	into.AddNumber("prediction", m.Outcomes[encoded.outcome].predictionBins(), prediction)
	into.AddNumber("length", lengthBins, float64(encoded.examples.Length(0)))
	if correct := encoded.evidence.Summaries[SummaryCorrect]; !math.IsNaN(correct) {
		into.AddNumber("correct", drift.Tenths, correct)
	}
	into.AddFlag("note", encoded.notes.Reasons != 0)
	if unknown, read := m.CountUnknown(h); read > 0 {
		into.AddNumber("unknown_exercises", unknownBins, float64(unknown)/float64(read))
	}
}

// CountUnknown returns how many of a history's interactions are read, and how many of those have an unknown exercise.
func (m *Model) CountUnknown(h history.History) (unknown, read int) {
	window := m.read(h).past.Latest(m.Window - 1)
	return m.Codebook.countUnseen(window), len(window)
}

// predictionBins returns round numbers that cover the range in which most of the training scores lay.
func (o *Outcome) predictionBins() (starts []float64) {
	const binsEachSide = 5
	c := o.Calibration
	if o.Target().IsProbability() {
		return drift.Tenths
	}
	width := c.Spread / binsEachSide
	decimals := 0
	if width > 0 {
		decimals = max(0, 1-int(math.Floor(math.Log10(width))))
	}
	for i := -binsEachSide; i < binsEachSide; i++ {
		start := method.Clamp(c.Prior+float64(i)*width, c.Range)
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(start, 'f', decimals, 64), 64)
		starts = append(starts, rounded)
	}
	return slices.Compact(starts)
}

// LatestTests returns the index of each student's latest test, in order. A student's several tests are not
// independent, so a summary counts only that one.
func LatestTests(tests []history.Score) (indexes []int) {
	latest := map[string]int{}
	for i, test := range tests {
		j, seen := latest[test.Student]
		if !seen || isLater(test, tests[j]) {
			latest[test.Student] = i
		}
	}
	for _, i := range latest {
		indexes = append(indexes, i)
	}
	slices.Sort(indexes)
	return indexes
}

// isLater takes a test that has no time to come after all the others.
func isLater(a, b history.Score) bool {
	return !b.TakenAt.IsZero() && (a.TakenAt.IsZero() || a.TakenAt.After(b.TakenAt))
}

// Forecast sets a student's estimate beside what happened.
func Forecast(student string, e Estimate, truth float64) metrics.Forecast {
	covered := e.Low <= truth && truth <= e.High
	return metrics.Forecast{Student: student, Truth: truth, Predicted: e.Value, Covered: covered}
}

// ForecastAnswers sets the chance of each marked answer in a history, from those before it, beside its credit.
func (s *Service) ForecastAnswers(ctx context.Context, h history.History) (forecasts []metrics.Forecast, err error) {
	session, err := s.NewSession(ctx)
	if err != nil {
		return nil, err
	}
	p, _ := Before(h.Interactions, time.Time{})
	var rows []history.Interaction
	for _, row := range s.model.Next.Copies.Drop(p) {
		rows = append(rows, *row)
	}
	chances, err := session.Add(ctx, rows...)
	for i, chance := range chances {
		if credit := rows[i].Correct; credit != nil {
			forecasts = append(forecasts, metrics.Forecast{Student: h.Student, Truth: *credit, Predicted: chance})
		}
	}
	return forecasts, err
}
