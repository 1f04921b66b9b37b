package input

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// mostFooters is the most rows of totals that are looked for at a table's end.
	mostFooters = 3
	// leastBody is the fewest rows whose sum or mean is unlikely to be a score by chance.
	leastBody = 5
)

// findTotals marks the rows that sum up or average others. Those at the table's end are found by a label
// or by their numbers. Those in its middle need both, since "Average" may describe a student.
func findTotals(rows []Rating, numbers bool) []bool {
	marked := make([]bool, len(rows))
	tailStart := max(0, len(rows)-mostFooters)
	var (
		body         []Rating // the rows of data so far
		sectionStart int      // where the rows since the last subtotal begin in body
		labelIsData  bool     // a row of data has had a label such as "Average", so that proves nothing
	)
	for i, row := range rows[:tailStart] {
		if row.labelledTotal && numbers && summarises(row, body[sectionStart:]) {
			marked[i] = true
			sectionStart = len(body)
			continue
		}
		if row.labelledTotal {
			labelIsData = true
		}
		body = append(body, row)
	}
	isData := func(row Rating) bool {
		if row.labelledTotal && !labelIsData {
			return false
		}
		isTotal := numbers && (summarises(row, body) || summarises(row, body[sectionStart:]))
		return !isTotal
	}
	// The footer is the longest run of last rows that are all totals of the rows above it.
	tail := rows[tailStart:]
	for slices.ContainsFunc(tail, isData) {
		body = append(body, tail[0])
		tail = tail[1:]
	}
	for i := len(rows) - len(tail); i < len(rows); i++ {
		marked[i] = true
	}
	return marked
}

// summarises reports whether each of a row's scores is the sum or the mean of its column in the rows above.
// Without a label, one of them must also be unlike any score in its column.
func summarises(row Rating, above []Rating) bool {
	if len(above) < leastBody {
		return false
	}
	convincing := row.labelledTotal
	for column, x := range row.Scores {
		if math.IsNaN(x) {
			continue
		}
		var scores []float64
		for _, other := range above {
			if score := other.Scores[column]; !math.IsNaN(score) {
				scores = append(scores, score)
			}
		}
		const rounding = 0.0051
		sum := floats.Sum(scores)
		n := float64(len(scores))
		switch {
		case n == 0:
			return false
		case math.Abs(x-sum) <= rounding*math.Sqrt(n):
			convincing = convincing || x > slices.Max(scores)
		case math.Abs(x-sum/n) <= rounding:
			convincing = convincing || !slices.Contains(scores, x)
		default:
			return false
		}
	}
	return convincing
}
