package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

type row struct {
	cells  []string
	line   int
	quoted bool
	// stray says why the row is no part of the data, if it isn't. Its cells then mean nothing.
	stray string
	// afterGap is set on the first row that follows an empty one, below other rows.
	afterGap bool
}

// source gives a format's rows, then io.EOF. It may reuse a row's slice for the next.
type source interface {
	next() (row, error)
	close()
}

// Reader streams a file's tables, of which most files have one. Empty rows are passed over, and every other
// row is either returned or an error.
type Reader struct {
	// Name is the file's name, with the sheet's if it has sheets.
	Name string
	// Header holds the columns' names, trimmed. An unnamed column has an empty one.
	Header []string
	// Found says whether the header has the columns of Options.Need.
	Found bool
	// Delimiter is the byte between the cells of a text table, else 0.
	Delimiter byte
	// SeveralSheets is set if more than one sheet of the workbook is read. Each then has the [SheetColumn].
	SeveralSheets bool
	// Warnings lists what was assumed so far.
	Warnings []string

	dialect
	source    source
	typed     bool // the format has numbers of its own, which are written with a point
	keyed     bool // the format names each cell's column, and so has no footer
	date1904  bool
	constants []constant
	// following opens the file's next table, if it has one.
	following func() error

	headerLine  int
	headerCells int      // with the empty ones at its end
	stored      []string // the names of the columns that the file itself holds
	named       int      // the columns of Header that aren't derived from others
	columns     []column

	// pull gives the next row, in the shape of Header.
	pull  func() (row, error)
	body  body
	row   row
	ahead []row // pulled, but not yet returned
	end   error // what follows ahead
	err   error
	// joined is room for Fingerprint.
	joined []byte
}

// column is what has been learned about how a column is written.
type column struct {
	decimal      byte
	dates        string
	datesLine    int
	zoned, naive bool
	// percent and fraction are set once it has had a number such as 39%, and one such as 0.39.
	percent, fraction bool
	warnedOfMinutes   bool
	// unit is that of its lengths of time, if the file's schema says.
	unit time.Duration
}

// Table reads the header of the file's first table. The format is told from the content.
func (f *File) Table(o Options) (*Reader, error) {
	d, err := o.parse()
	if err != nil {
		return nil, err
	}
	if err := f.refuseForeign(); err != nil {
		return nil, err
	}
	d.Prompt = d.Prompt && f.pipe
	r := &Reader{Name: f.Name, dialect: d}
	for _, c := range f.partition {
		r.setConstant(c)
	}
	if r.asksFor(FileColumn) {
		r.setConstant(constant{FileColumn, f.Stem()})
	}
	switch ext := f.Extension(); {
	case f.startsWith("PK\x03\x04"):
		err = r.guard(func() error { return r.openXLSX(f) })
	case f.startsWith("PAR1\x15"), ext == ".parquet":
		err = r.guard(func() error { return r.openParquet(f) })
	case f.startsJSONList():
		err = r.openJSON(f.listLines(d))
	case ext == ".jsonl", ext == ".ndjson", ext == ".json", f.startsWith(`{"`):
		err = r.openJSON(f.lines(d))
	default:
		err = r.openCSV(f.lines(d))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// NextTable moves on, once Next has returned false, to the rows that have another header: the next sheet, or the
// rest of a JSON file from where a wanted key first appears. When it returns false, check Err.
func (r *Reader) NextTable() bool {
	open := r.following
	if r.err != nil || open == nil {
		return false
	}
	r.following = nil
	r.err = open()
	return r.err == nil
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

// setHeader begins a table.
func (r *Reader) setHeader(header row) error {
	if err := r.checkSize(header); err != nil {
		return err
	}
	r.headerLine, r.headerCells = header.line, len(header.cells)
	r.row, r.ahead, r.end, r.body = row{line: header.line}, nil, nil, body{}
	r.stored = nil
	for _, name := range header.cells {
		r.stored = append(r.stored, strings.TrimSpace(name))
	}
	for len(r.stored) > 0 && r.stored[len(r.stored)-1] == "" {
		r.stored = r.stored[:len(r.stored)-1]
	}
	r.Header, r.columns, r.pull = slices.Clone(r.stored), make([]column, len(r.stored)), r.read
	r.addConstants()
	r.named = len(r.Header)
	r.Found = r.meetsNeeds(r.Header)
	return nil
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
		next, r.end = r.pull()
		if r.end == nil {
			r.row = next
			return true
		}
	}
	if !errors.Is(r.end, io.EOF) {
		r.err = r.end
	}
	return false
}

// Err gives the error that stopped Next or NextTable, if any.
func (r *Reader) Err() error { return r.err }

// Stray says why the current row is no part of the data, such as that it is a footer. It is empty for most rows.
func (r *Reader) Stray() string { return r.row.stray }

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
		return row{cells: make([]string, len(r.stored)), line: next.line, stray: "a footer"}, nil
	}
	if err := r.fit(&next); err != nil {
		return row{}, err
	}
	if r.repeatsHeader(next.cells) {
		next.stray = "the column names again"
	}
	return next, nil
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
func (r *Reader) fit(next *row) error {
	width, have := len(r.stored), len(next.cells)
	switch {
	case r.typed:
		for len(next.cells) < width {
			next.cells = append(next.cells, "")
		}
	case have < width:
		return fmt.Errorf("%s: the row has only %d of the header's %d columns; "+
			"complete or remove it, or put quotes round a cell that holds a line break", r.Place(next.line), have, width)
	case have > r.headerCells && !blank(next.cells[width:]):
		return fmt.Errorf("%s: the row has %d columns but the header has %d; put quotes round a cell that holds %q",
			r.Place(next.line), have, width, r.Delimiter)
	}
	next.cells = next.cells[:width]
	return nil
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
			next, r.end = r.pull()
			if r.end != nil {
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

// Line gives the line on which the current row begins: before Next, the header's.
func (r *Reader) Line() int { return r.row.line }

// Place gives "file:line".
func (r *Reader) Place(line int) string { return fmt.Sprintf("%s:%d", r.Name, max(line, 1)) }

// repeatsHeader says whether a row is the header again, as in files that were joined.
func (r *Reader) repeatsHeader(cells []string) bool {
	for i, name := range r.stored {
		if strings.TrimPrefix(strings.TrimSpace(cells[i]), "\ufeff") != name {
			return false
		}
	}
	return len(r.stored) > 1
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
