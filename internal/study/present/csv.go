package present

import (
	"cmp"
	"io"
	"math"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// sheet writes a CSV file whose numbers have six decimals. It keeps its first error for flush.
type sheet struct {
	out *table.Writer
	err error
}

func newSheet(w io.Writer, columns ...string) *sheet {
	s := &sheet{out: table.NewWriter(w)}
	var header []any
	for _, column := range columns {
		header = append(header, column)
	}
	s.add(header...)
	return s
}

// add writes a row, of the cells that [table.Writer.Write] takes.
func (s *sheet) add(cells ...any) {
	for i, cell := range cells {
		if number, ok := cell.(float64); ok {
			cells[i] = math.Round(number*1e6) / 1e6
		}
	}
	s.err = cmp.Or(s.err, s.out.Write(cells...))
}

func (s *sheet) flush() error { return cmp.Or(s.err, s.out.Flush()) }

// WriteResults writes results.csv.
func WriteResults(w io.Writer, c *evidence.Comparison) error {
	s := newSheet(w, "arm", "method", "item", "fold", "metric", "value")
	for _, arm := range c.Arms {
		for _, row := range arm.Rows {
			s.add(arm.Name, row.Method, row.Item, row.Fold, row.Metric, row.Value)
		}
	}
	return s.flush()
}

// WriteDifferences writes differences.csv.
func WriteDifferences(w io.Writer, c *evidence.Comparison) error {
	s := newSheet(w,
		"arm", "against", "metric", "difference", "low", "high", "verdict",
		"p", "corrected_p", "corrected_verdict")
	for _, d := range c.Differences {
		s.add(
			d.Arm, opponent(d), string(d.Metric), d.Value, d.Low, d.High, string(d.Standing()),
			d.P(), d.CorrectedP, string(d.CorrectedStanding()))
	}
	return s.flush()
}
