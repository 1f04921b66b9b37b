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
	var body []Rating
	// words counts the ordinary rows that have such a label, and section is where the rows since the last subtotal begin.
	words, section := 0, 0
	for i, row := range rows[:max(0, len(rows)-mostFooters)] {
		if row.labelledTotal && numbers && summarises(row, body[section:]) {
			marked[i], section = true, len(body)
			continue
		}
		if row.labelledTotal {
			words++
		}
		body = append(body, row)
	}
	tail := rows[max(0, len(rows)-mostFooters):]
	for len(tail) > 0 {
		isFooter := func(row Rating) bool {
			return row.labelledTotal && words == 0 || numbers && (summarises(row, body) || summarises(row, body[section:]))
		}
		if !slices.ContainsFunc(tail, func(row Rating) bool { return !isFooter(row) }) {
			break
		}
		body, tail = append(body, tail[0]), tail[1:]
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
	telling := row.labelledTotal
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
		switch sum, n := floats.Sum(scores), float64(len(scores)); {
		case n == 0:
			return false
		case math.Abs(x-sum) <= rounding*math.Sqrt(n):
			telling = telling || x > slices.Max(scores)
		case math.Abs(x-sum/n) <= rounding:
			telling = telling || !slices.Contains(scores, x)
		default:
			return false
		}
	}
	return telling
}
