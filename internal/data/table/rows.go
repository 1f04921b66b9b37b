package table

import (
	"fmt"
	"slices"
	"strings"
)

type row struct {
	cells []string
	// wide has the cells of the row that it was unpivoted from, if it was.
	wide   []string
	line   int
	quoted bool
	// notData says why the row is no part of the data, if it isn't. Its cells then mean nothing.
	notData string
	// afterGap is set on the first row that follows an empty one, below other rows.
	afterGap bool
}

// size is about how many bytes the row takes in memory.
func (r row) size() (bytes int) {
	for _, cell := range r.cells {
		bytes += len(cell) + 4
	}
	return bytes
}

// source gives a format's rows, then io.EOF. It may reuse a row's slice for the next.
type source interface {
	next() (row, error)
	close()
}

// read gives the next row that the file itself holds.
func (r *Reader) read() (row, error) {
	next, err := r.nextFilled()
	if err != nil {
		return row{}, err
	}
	if r.body.inFooter || r.mayBeginFooter(next) {
		next.cells = slices.Clone(next.cells)
		r.body.inFooter = r.body.inFooter || r.onlyNotesFollow()
	}
	if r.body.inFooter {
		return row{cells: make([]string, len(r.stored)), line: next.line, notData: "a footer"}, nil
	}
	if err := r.fit(&next); err != nil {
		return row{}, err
	}
	r.body.rows++
	switch {
	case r.repeatsHeader(next.cells):
		next.notData = "the column names again"
		r.body.rows = 0
	case r.describesColumns(next.cells):
		next.notData = "it describes the columns"
	}
	return next, nil
}

func (r *Reader) checkSize(next row) error {
	if len(next.cells) > maxColumns {
		return fmt.Errorf("%s: the row is over the limit of %d columns", r.Place(next.line), maxColumns)
	}
	total := 0
	for i, cell := range next.cells {
		total += len(cell)
		if len(cell) > maxCell {
			place := r.Place(next.line)
			return fmt.Errorf("%s: column %d is over the limit of %d MiB for a cell", place, i+1, maxCell>>20)
		}
	}
	if total > maxRow {
		return fmt.Errorf("%s: the row is over the limit of %d MiB", r.Place(next.line), maxRow>>20)
	}
	return nil
}

// fit gives a row the header's width. In text, a row of another width has lost or gained
// a delimiter, so its cells can't be trusted.
func (r *Reader) fit(next *row) error {
	width := len(r.stored)
	have := len(next.cells)
	switch {
	case r.typed:
		for len(next.cells) < width {
			next.cells = append(next.cells, "")
		}
	case have < width:
		return fmt.Errorf("%s: the row has only %d of the header's %d columns; "+
			"complete or remove it, or put quotes round a cell that holds a line break",
			r.Place(next.line), have, width)
	case have > r.headerCells && !isBlank(next.cells[width:]):
		return fmt.Errorf("%s: the row has %d columns but the header has %d; put quotes round a cell that holds %q",
			r.Place(next.line), have, width, r.Delimiter)
	}
	next.cells = next.cells[:width]
	return nil
}

// repeatsHeader says whether a row is the header again, as in files that were joined.
func (r *Reader) repeatsHeader(cells []string) bool {
	for i, name := range r.stored {
		if strings.TrimPrefix(strings.TrimSpace(cells[i]), "\ufeff") != name {
			return false
		}
	}
	return len(r.stored) > 1
}

// lookAhead shows visit the current row and then those ahead, until it returns false or
// maxLookAhead bytes have been seen.
func (r *Reader) lookAhead(visit func(row) bool) {
	if !visit(r.row) || r.Streaming {
		return
	}
	r.row.cells = slices.Clone(r.row.cells)
	size := 0
	for i := 0; size < maxLookAhead; i++ {
		if i == len(r.ahead) {
			r.pullAhead()
		}
		if i == len(r.ahead) {
			return
		}
		if !visit(r.ahead[i]) {
			return
		}
		size += r.ahead[i].size()
	}
}

// pullAhead adds a row to those that are ahead, unless the table has ended.
func (r *Reader) pullAhead() {
	if r.end != nil {
		return
	}
	next, err := r.pull()
	if err != nil {
		r.end = err
		return
	}
	next.cells = slices.Clone(next.cells)
	r.ahead = append(r.ahead, next)
}
