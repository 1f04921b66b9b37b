package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/edscore-go/edscore/internal/message"
)

// xlsxSource reads one sheet at a time. It takes the values stored, not those displayed, so that
// nothing is rounded.
type xlsxSource struct {
	reader *Reader
	file   *File
	book   *excelize.File
	parts  *workbookParts
	rows   *excelize.Rows
	line   int
	merges merges
	// styled has the sheet's cells, from this row on, that take a [styleMark].
	styled []styledCell
	// cellsLeft bounds the empty cells that a few stored ones can stand for.
	cellsLeft int64
}

// foundSheet is a sheet with the search for its header.
type foundSheet struct {
	name   string
	search headerSearch
}

func (r *Reader) openXLSX(f *File) error {
	archive, err := f.openZip()
	if err != nil {
		return err
	}
	held := f.size // by the library, with every part
	for _, part := range archive.File {
		held += int64(part.UncompressedSize64)
	}
	if err := f.expansion.meter(held); err != nil {
		return err
	}
	parts, err := readParts(archive, f.expansion)
	if errors.Is(err, errNoWorkbook) || err == nil && len(parts.sheets) == 0 {
		return fmt.Errorf("%s: %w; save it as .xlsx or CSV, or end an archive's name in .zip", f.Name, errNoWorkbook)
	}
	if err != nil {
		return f.readError(err)
	}
	book, err := excelize.OpenReader(f.in, excelize.Options{RawCellValue: true})
	if err != nil {
		return f.readError(err)
	}
	s := &xlsxSource{reader: r, file: f, book: book, parts: parts, cellsLeft: expansionLimit(f.size)}
	r.source = s
	r.typed = true
	r.formats = &cellFormats{reader: r, book: book, styles: map[int]cellStyle{}}
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		r.date1904 = *props.Date1904
	}
	if r.asksFor(SheetColumn) {
		r.setConstant(constant{name: SheetColumn})
	}
	sheets, err := s.chooseSheets()
	if err != nil {
		return err
	}
	r.SeveralSheets = len(sheets) > 1
	return s.begin(sheets)
}

// begin reads the header of the first of some sheets, and leaves the others to follow it.
func (s *xlsxSource) begin(sheets []foundSheet) error {
	r := s.reader
	sheet := sheets[0]
	if len(sheets) > 1 {
		beginRest := func() error { return s.begin(sheets[1:]) }
		r.openNext = func() error { return r.catchPanic(beginRest) }
	}
	if len(s.book.GetSheetList()) > 1 {
		r.Name = s.file.Name + "[" + sheet.name + "]"
	}
	if r.SeveralSheets || r.asksFor(SheetColumn) {
		r.setConstant(constant{SheetColumn, sheet.name})
	}
	r.warnOfTitle(sheet.search)
	facts, err := s.open(sheet.name)
	if err != nil {
		return err
	}
	if facts.uncomputed != "" {
		r.warn("%s: formulas such as that in %s have no stored result, and are read as empty; "+
			"open the workbook in a spreadsheet and save it", message.Private(r.Name), facts.uncomputed)
	}
	var header row
	for range sheet.search.best.index + 1 {
		header, err = s.next()
		if err != nil {
			return err
		}
	}
	s.merges.leaveHeader()
	return r.setHeader(header)
}

// chooseSheets gives the sheets that have the needed columns, or else the one that comes nearest.
// Several are read only if Options.Sheets lists them.
func (s *xlsxSource) chooseSheets() ([]foundSheet, error) {
	all := s.book.GetSheetList()
	listed := s.reader.Sheets
	candidates := all
	if len(listed) > 0 && len(all) > 1 { // data.sheet is meant for the workbooks that offer a choice
		candidates = slices.DeleteFunc(slices.Clone(all), func(sheet string) bool {
			return !slices.ContainsFunc(listed, func(name string) bool { return strings.EqualFold(name, sheet) })
		})
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s: data.sheet names none of its sheets, which are %q", s.file.Name, all)
	}
	var suitable []foundSheet
	var nearest foundSheet
	var names, others []string
	for _, name := range candidates {
		search, err := s.findHeader(name)
		if err != nil {
			return nil, err
		}
		if search.found() {
			suitable = append(suitable, foundSheet{name, search})
			names = append(names, name)
		} else {
			others = append(others, name)
		}
		if search.best.beats(nearest.search.best) {
			nearest = foundSheet{name, search}
		}
	}
	switch {
	case nearest.name == "":
		return nil, s.reader.emptyError()
	case len(suitable) == 0:
		return []foundSheet{nearest}, nil
	case len(suitable) > 1 && len(listed) == 0:
		return nil, &SheetsError{File: s.file.Name, Sheets: names}
	case len(listed) > 0 && len(others) > 0:
		s.reader.warn("%s: the sheets %s lack the columns, and are not read",
			message.Private(s.file.Name), message.Private(fmt.Sprintf("%q", others)))
	}
	return suitable, nil
}

// SheetsError says that a workbook has several sheets that could be meant.
type SheetsError struct {
	File   string
	Sheets []string
}

func (e *SheetsError) Error() string {
	return fmt.Sprintf("%s: the sheets %q all have the columns; choose one with data.sheet, "+
		"or list several there to read each as an item", e.File, e.Sheets)
}

func (s *xlsxSource) findHeader(sheet string) (headerSearch, error) {
	search := s.reader.newSearch()
	if _, err := s.open(sheet); err != nil {
		return search, err
	}
	for !search.done() {
		next, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return search, err
		}
		search.offer(search.rate(next.cells))
	}
	return search, nil
}

// open moves to the top of a sheet.
func (s *xlsxSource) open(sheet string) (sheetFacts, error) {
	facts, err := s.parts.survey(sheet, s.reader.formats)
	if errors.Is(err, errExpansion) || s.file.expansion.ctx.Err() != nil {
		return facts, s.file.readError(err)
	}
	if err != nil {
		return facts, fmt.Errorf("%s: the sheet %q can't be read to its end (%w); "+
			"open it in a spreadsheet and save it again, or export it as CSV", s.file.Name, sheet, err)
	}
	if s.rows != nil {
		_ = s.rows.Close()
	}
	s.line = 0
	s.styled = facts.styled
	s.merges = merges{waiting: facts.merged}
	s.rows, err = s.book.Rows(sheet)
	return facts, s.file.readError(err)
}

func (s *xlsxSource) close() {
	if s.rows != nil {
		_ = s.rows.Close()
	}
	_ = s.book.Close()
}

// longFloat matches the way Excel stores 1.1, as 1.1000000000000001, and large ids.
var longFloat = regexp.MustCompile(`^-?(\d+\.\d{13,}(E-\d+)?|\d\.\d+E\+1[0-4])$`)

func (s *xlsxSource) next() (next row, err error) {
	err = s.reader.catchPanic(func() error {
		next, err = s.read()
		return err
	})
	return next, err
}

func (s *xlsxSource) read() (row, error) {
	if !s.rows.Next() {
		return row{}, cmp.Or(s.file.readError(s.rows.Error()), io.EOF)
	}
	s.line++
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, styleMark, "")
		if len(cell) > 8 && len(cell) < 30 && longFloat.MatchString(cell) {
			f, _ := strconv.ParseFloat(cell, 64)
			cells[i] = FormatNumber(f)
		}
	}
	s.markStyles(cells)
	s.cellsLeft -= int64(len(cells) + s.merges.advance(s.line, cells))
	if s.cellsLeft < 0 {
		err = errExpansion
	}
	if err := cmp.Or(err, s.file.expansion.ctx.Err()); err != nil {
		return row{}, s.file.readError(err)
	}
	return row{cells: s.merges.fill(s.line, cells), line: s.line}, nil
}

func (s *xlsxSource) markStyles(cells []string) {
	for ; len(s.styled) > 0 && int(s.styled[0].row) <= s.line; s.styled = s.styled[1:] {
		c := s.styled[0]
		if int(c.row) == s.line && c.col >= 0 && int(c.col) < len(cells) && cells[c.col] != "" {
			cells[c.col] += styleMark + strconv.Itoa(int(c.style))
		}
	}
}
