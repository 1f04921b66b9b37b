package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

type row struct {
	cells  []string
	line   int
	quoted bool
}

// source gives a format's rows, then io.EOF. It may reuse a row's slice for the next.
type source interface {
	next() (row, error)
	close()
}

// Reader streams one table. Empty rows are passed over, and every other row is either
// returned or an error.
type Reader struct {
	// Name is the file's name, with the sheet's if it has sheets.
	Name string
	// Header holds the columns' names, trimmed. An unnamed column has an empty one.
	Header []string
	// Found says whether the header has the columns of Options.Need.
	Found bool
	// Delimiter is the byte between the cells of a text table, else 0.
	Delimiter byte
	// Warnings lists what was assumed so far.
	Warnings []string

	dialect
	source      source
	typed       bool // the format has numbers of its own, which are written with a point
	date1904    bool
	headerLine  int
	headerCells int // with the empty ones at its end
	columns     []column

	row   row
	ahead []row // read from source, but not yet returned
	end   error // what follows ahead
	err   error
}

// column is what has been learned about how a column is written.
type column struct {
	decimal      byte
	dates        string
	datesLine    int
	zoned, naive bool
}

// Table reads the file's header. The format is told from the content.
func (f *File) Table(o Options) (*Reader, error) {
	d, err := o.parse()
	if err != nil {
		return nil, err
	}
	d.Prompt = d.Prompt && f.pipe
	r := &Reader{Name: f.Name, dialect: d}
	switch ext := f.Extension(); {
	case f.startsWith("PK\x03\x04"):
		err = r.guard(func() error { return r.openXLSX(f) })
	case f.startsWith("PAR1\x15"), ext == ".parquet":
		err = r.guard(func() error { return r.openParquet(f) })
	case f.startsWith("\xd0\xcf\x11\xe0"):
		err = fmt.Errorf("%s: an old or password-protected Excel file; save it as .xlsx without a password, or as CSV", f.Name)
	case ext == ".jsonl", ext == ".ndjson", ext == ".json", f.startsWith(`{"`):
		err = r.openJSONL(f.lines(d))
	default:
		err = r.openCSV(f.lines(d))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// guard turns a library's panic on a damaged file into an error.
func (r *Reader) guard(read func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s: the file is damaged (%v); export or copy it again", r.Name, p)
		}
	}()
	return read()
}

// Close releases the table's temporary files.
func (r *Reader) Close() {
	if r.source != nil {
		r.source.close()
	}
}

func (r *Reader) setHeader(header row) error {
	r.headerLine, r.headerCells, r.row.line = header.line, len(header.cells), header.line
	for _, name := range header.cells {
		r.Header = append(r.Header, strings.TrimSpace(name))
	}
	if err := r.checkSize(header); err != nil {
		return err
	}
	for len(r.Header) > 0 && r.Header[len(r.Header)-1] == "" {
		r.Header = r.Header[:len(r.Header)-1]
	}
	r.columns = make([]column, len(r.Header))
	r.Found = r.meetsNeeds(r.Header)
	return nil
}

func (r *Reader) meetsNeeds(header []string) bool {
	search := headerSearch{need: r.Need}
	return search.rate(header).met == len(r.Need)
}

func (r *Reader) emptyError() error {
	return fmt.Errorf("%s: the file is empty; it needs a row of column names, then the data", r.Name)
}

func (r *Reader) noteTitle(search headerSearch) {
	if slices.ContainsFunc(search.wide[:search.best.index], func(filled int) bool { return filled > 0 }) {
		r.warn(fmt.Sprintf("%s: the text above the column names was skipped", r.Name))
	}
}

func (r *Reader) warn(message string) {
	if len(r.Warnings) < 10 && !slices.Contains(r.Warnings, message) {
		r.Warnings = append(r.Warnings, message)
	}
}

// Next moves to the next row. When it returns false, check Err.
func (r *Reader) Next() bool {
	switch {
	case len(r.ahead) > 0:
		r.row, r.ahead = r.ahead[0], r.ahead[1:]
		return true
	case r.end == nil:
		var next row
		if next, r.end = r.read(); r.end == nil {
			r.row = next
			return true
		}
	}
	if !errors.Is(r.end, io.EOF) {
		r.err = r.end
	}
	return false
}

// Err gives the error that stopped Next, if any.
func (r *Reader) Err() error { return r.err }

func (r *Reader) read() (row, error) {
	for {
		next, err := r.source.next()
		if err != nil {
			return row{}, err
		}
		// In a table of one column, "" is how an empty cell is told from an empty line.
		if blank(next.cells) && (!next.quoted || r.headerCells > 1) {
			continue
		}
		if err := r.checkSize(next); err != nil {
			return row{}, err
		}
		return r.fit(next)
	}
}

func (r *Reader) checkSize(next row) error {
	if len(next.cells) > maxColumns {
		return fmt.Errorf("%s: the row is over the limit of %d columns", r.Place(next.line), maxColumns)
	}
	total := 0
	for i, cell := range next.cells {
		if total += len(cell); len(cell) > maxCell {
			return fmt.Errorf("%s: column %d is over the limit of %d MiB for a cell", r.Place(next.line), i+1, maxCell>>20)
		}
	}
	if total > maxRow {
		return fmt.Errorf("%s: the row is over the limit of %d MiB", r.Place(next.line), maxRow>>20)
	}
	return nil
}

// fit gives a row the header's width. In text, a row of another width has lost or gained
// a delimiter, so its cells can't be trusted.
func (r *Reader) fit(next row) (row, error) {
	width, have := len(r.Header), len(next.cells)
	switch {
	case r.typed:
		for len(next.cells) < width {
			next.cells = append(next.cells, "")
		}
	case have < width:
		return row{}, fmt.Errorf("%s: the row has only %d of the header's %d columns; complete or remove it, or put quotes round a cell that holds a line break",
			r.Place(next.line), have, width)
	case have > r.headerCells && !blank(next.cells[width:]):
		return row{}, fmt.Errorf("%s: the row has %d columns but the header has %d; put quotes round a cell that holds %q",
			r.Place(next.line), have, width, r.Delimiter)
	}
	next.cells = next.cells[:width]
	return next, nil
}

// scan shows visit the current row and then those ahead, until it returns false or
// lookAhead bytes have been seen.
func (r *Reader) scan(visit func(row) bool) {
	if !visit(r.row) || r.Prompt {
		return
	}
	r.row.cells = slices.Clone(r.row.cells)
	for i, size := 0, 0; size < lookAhead; i++ {
		if i == len(r.ahead) {
			if r.end != nil {
				return
			}
			var next row
			if next, r.end = r.read(); r.end != nil {
				return
			}
			next.cells = slices.Clone(next.cells)
			r.ahead = append(r.ahead, next)
		}
		if !visit(r.ahead[i]) {
			return
		}
		for _, cell := range r.ahead[i].cells {
			size += len(cell) + 4
		}
	}
}

// Last says whether no row follows the current one.
func (r *Reader) Last() bool {
	rows := 0
	r.scan(func(row) bool { rows++; return rows < 2 })
	return rows < 2
}

// Line gives the line on which the current row begins: before Next, the header's.
func (r *Reader) Line() int { return r.row.line }

// Place gives "file:line".
func (r *Reader) Place(line int) string { return fmt.Sprintf("%s:%d", r.Name, max(line, 1)) }

// RepeatsHeader says whether the row is the header again, as in files that were joined.
func (r *Reader) RepeatsHeader() bool {
	for i, name := range r.Header {
		if r.Text(i) != name && strings.TrimPrefix(r.Text(i), "\ufeff") != name {
			return false
		}
	}
	return len(r.Header) > 1
}

// Errorf makes an error about a cell of the current row: its place, its column's name, its
// text, and then the message.
func (r *Reader) Errorf(col int, format string, args ...any) error {
	text := []rune(r.Text(col))
	if len(text) > 40 {
		text = append(text[:40], '…')
	}
	return fmt.Errorf("%s: %s %q %s", r.Place(r.row.line), r.Header[col], string(text), fmt.Sprintf(format, args...))
}
