// Package tabular turns the rows of a file into a model's input, and the model's results into rows.
// The commands and the server both use it, and so give the same columns.
package tabular

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/table"
)

// Options says how results are written. The zero value gives CSV with the basic columns.
type Options struct {
	// JSONLines writes an object on each line, with a key for each column.
	JSONLines bool
	// Details adds the reasons, the model's version and more, and Explain what moved a score or an estimate.
	Details, Explain bool

	// TimeUnit is that of times which count from the start of a course. The default is days.
	TimeUnit time.Duration
	// Keep names the caller's own columns, which come last.
	Keep []string
}

// rowWriter writes rows in either format. A cell is one that [table.Writer] takes, or a [json.RawMessage].
type rowWriter struct {
	columns []string
	out     *bufio.Writer
	// csv is nil for JSON Lines.
	csv     *table.Writer
	started bool
}

// newRowWriter adds the kept columns to the others. One whose name is taken gains the prefix "input_".
func newRowWriter(out io.Writer, columns []string, o Options) *rowWriter {
	for _, name := range o.Keep {
		for slices.ContainsFunc(columns, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name = "input_" + name
		}
		columns = append(columns, name)
	}
	if o.JSONLines {
		return &rowWriter{columns: columns, out: bufio.NewWriter(out)}
	}
	return &rowWriter{columns: columns, csv: table.NewWriter(out)}
}

// write writes some rows and flushes them. The first call begins with the header, if the format has one.
func (w *rowWriter) write(rows [][]any) error {
	if w.csv == nil {
		return w.writeJSONLines(rows)
	}
	if !w.started {
		w.started = true
		rows = slices.Insert(rows, 0, cellsOf(w.columns))
	}
	for _, cells := range rows {
		for i, cell := range cells {
			if encoded, ok := cell.(json.RawMessage); ok {
				cells[i] = string(encoded)
			}
		}
		if err := w.csv.Write(cells...); err != nil {
			return err
		}
	}
	return w.csv.Flush()
}

// writeJSONLines keeps the keys in the order of the columns, which encoding a map would not.
func (w *rowWriter) writeJSONLines(rows [][]any) error {
	for _, cells := range rows {
		members := make([]string, len(cells))
		for i, cell := range cells {
			member, err := json.Marshal(map[string]any{w.columns[i]: cell})
			if err != nil {
				return err
			}
			members[i] = string(member[1 : len(member)-1])
		}
		if _, err := w.out.WriteString("{" + strings.Join(members, ",") + "}\n"); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

func cellsOf(texts []string) (cells []any) {
	for _, text := range texts {
		cells = append(cells, text)
	}
	return cells
}

// RoundProbability rounds a probability or a confidence as every output does.
func RoundProbability(p float64) float64 { return math.Round(p*1e6) / 1e6 }

// RoundScore rounds an estimate, or an effect on a score, as every output does.
func RoundScore(x float64) float64 { return math.Round(x*1e4) / 1e4 }
