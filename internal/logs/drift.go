package logs

import (
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/drift"
)

// The starts of the bins of a history's length, and of the share of its interactions whose exercise is unknown.
var (
	lengthBins  = []float64{0, 1, 5, 10, 20, 40, 80, 160, 320, 640, 1280}
	unknownBins = []float64{0, 0.1, 0.25, 0.5}
)

// Summarise counts a student, by their history and the score that was predicted from it.
func (m *Model) Summarise(into *drift.Summary, h history.History, prediction float64) {
	encoded := m.encode(h)
	into.Cases++
	into.AddNumber("prediction", m.predictionBins(), prediction)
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
	p, _ := Before(h.Interactions, h.TakenAt)
	window := p.Latest(m.Window - 1)
	return m.Codebook.countUnseen(window), len(window)
}

// predictionBins returns round numbers that cover the range in which most of the training scores lay.
func (m *Model) predictionBins() (starts []float64) {
	const binsEachSide = 5
	c := m.Calibration
	if m.YesNo {
		return drift.Tenths
	}
	width := c.Spread / binsEachSide
	decimals := 0
	if width > 0 {
		decimals = max(0, 1-int(math.Floor(math.Log10(width))))
	}
	for i := -binsEachSide; i < binsEachSide; i++ {
		start := Clamp(c.Prior+float64(i)*width, c.Range)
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
