package table

import (
	"cmp"
	"slices"
)

// Peek shows visit the first rows of data, by a function that gives a cell's text, until it returns false or has seen
// 16 MiB. Of a stream it shows only the first. The rows are still to be read. It must be called before Next.
func (r *Reader) Peek(visit func(text func(col int) string) bool) {
	pull := r.pull
	var seen []row
	var end error
	for size := 0; size < maxLookAhead; {
		var next row
		if next, end = pull(); end != nil {
			break
		}
		next.cells = slices.Clone(next.cells)
		seen = append(seen, next)
		size += next.size()
		text := func(col int) string { return r.textOf(next.cells[col]) }
		if next.notData == "" && (!visit(text) || r.Streaming) {
			break
		}
	}
	r.pull = func() (row, error) {
		switch {
		case len(seen) > 0:
			next := seen[0]
			seen = seen[1:]
			return next, nil
		case end != nil:
			return row{}, end
		}
		return pull()
	}
}

// FillDown gives an empty cell in some columns the value above it, where the row is the same as the one above in all of
// the others. It must be called before Next.
func (r *Reader) FillDown(cols, others []int) {
	pull := r.pull
	var above []string
	r.pull = func() (row, error) {
		next, err := pull()
		if err != nil || next.notData != "" {
			return next, err
		}
		if above != nil && !slices.ContainsFunc(others, func(col int) bool { return next.cells[col] != above[col] }) {
			for _, col := range cols {
				next.cells[col] = cmp.Or(next.cells[col], above[col])
			}
		}
		above = append(above[:0], next.cells...)
		return next, nil
	}
}
