package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/message"
)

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
	Warnings []message.Message

	dialect
	source    source
	typed     bool         // the format has numbers of its own, which are written with a point
	keyed     bool         // the format names each cell's column, and so has no footer
	date1904  bool         // the workbook counts days from 1904, and not from 1900
	formats   *cellFormats // those of a workbook's cells
	constants []constant
	// openNext opens the file's next table. It is nil if there is none.
	openNext func() error

	headerLine  int
	headerCells int      // with the empty ones at its end
	stored      []string // the names of the columns that the file itself holds
	named       int      // the columns of Header that aren't derived from others
	columns     []column
	reshaped    bool // Header no longer begins with the stored columns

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
	// decimal is its decimal mark, or 0 while that is unknown.
	decimal byte
	// dates is dayFirst or monthFirst once a cell has proved it, and datesLine is that cell's line.
	dates     string
	datesLine int
	// zoned and naive are set once it has had a time with a zone, and one without.
	zoned, naive bool
	// percent and fraction are set once it has had a number such as 39%, and one such as 0.39.
	percent, fraction bool
	// bare and slashed are set once it has had a number such as 1, and one such as 1/2. outOf is its last denominator.
	bare, slashed   bool
	outOf           string
	warnedOfMinutes bool
	// unit is that of its lengths of time, if the file's schema says.
	unit time.Duration
	// separator joins the items of a list, in a format that has lists.
	separator string
}

// Table reads the header of the file's first table. The format is told from the content.
func (f *File) Table(o Options) (*Reader, error) {
	d, err := o.parse()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(f.expansion.ctx.Err(), f.refuseUnsupported()); err != nil {
		return nil, err
	}
	d.Streaming = d.Streaming && f.pipe
	r := &Reader{Name: f.Name, dialect: d}
	for _, c := range f.partition {
		r.setConstant(c)
	}
	if r.asksFor(FileColumn) {
		r.setConstant(constant{FileColumn, f.Stem()})
	}
	switch ext := f.Extension(); {
	case f.startsWith("PK\x03\x04"):
		err = r.catchPanic(func() error { return r.openXLSX(f) })
	case f.startsWith("PAR1\x15"), ext == ".parquet":
		err = r.catchPanic(func() error { return r.openParquet(f) })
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
	open := r.openNext
	if r.err != nil || open == nil {
		return false
	}
	r.openNext = nil
	r.err = open()
	return r.err == nil
}

// catchPanic turns a library's panic on a damaged file into an error.
func (r *Reader) catchPanic(read func() error) (err error) {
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
	r.headerLine = header.line
	r.headerCells = len(header.cells)
	r.row = row{line: header.line}
	r.ahead = nil
	r.end = nil
	r.body = body{}
	r.reshaped = false
	r.stored = nil
	for _, name := range header.cells {
		r.stored = append(r.stored, r.textOf(name))
	}
	for len(r.stored) > 0 && r.stored[len(r.stored)-1] == "" {
		r.stored = r.stored[:len(r.stored)-1]
	}
	r.Header = slices.Clone(r.stored)
	r.columns = make([]column, len(r.stored))
	r.pull = r.read
	r.addConstants()
	r.named = len(r.Header)
	r.Found = r.meetsNeeds(r.Header)
	return nil
}

func (r *Reader) emptyError() error {
	return fmt.Errorf("%s: %w; it needs a row of column names, then the data", r.Name, ErrEmpty)
}

func (r *Reader) warnOfTitle(search headerSearch) {
	if slices.ContainsFunc(search.widths[:search.best.index], func(filled int) bool { return filled > 0 }) {
		r.warn("%s: the text above the column names was skipped", message.Private(r.Name))
	}
}

func (r *Reader) warn(format string, args ...any) {
	const mostWarnings = 10
	if len(r.Warnings) < mostWarnings {
		r.Warnings = lists.AppendNew(r.Warnings, message.New(format, args...))
	}
}

// Next moves to the next row. When it returns false, check Err.
func (r *Reader) Next() bool {
	switch {
	case len(r.ahead) > 0:
		r.row = r.ahead[0]
		r.ahead = r.ahead[1:]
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

// NotData says why the current row is no part of the data, such as that it is a footer. It is empty for most rows.
func (r *Reader) NotData() string { return r.row.notData }

// Line gives the line on which the current row begins: before Next, the header's.
func (r *Reader) Line() int { return r.row.line }

// Place gives "file:line".
func (r *Reader) Place(line int) string { return fmt.Sprintf("%s:%d", r.Name, max(line, 1)) }

// Errorf makes an error about a cell of the current row: its place, its column's name, its
// text, and then the message.
func (r *Reader) Errorf(col int, format string, args ...any) error {
	const longest = 40
	text := []rune(r.Text(col))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return fmt.Errorf("%s: %s %q %s", r.Place(r.row.line), r.Header[col], string(text), fmt.Sprintf(format, args...))
}
