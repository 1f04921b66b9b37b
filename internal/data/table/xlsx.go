package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// xlsxSource reads one sheet. It takes the values stored, not those displayed, so that
// nothing is rounded and a date is its serial number.
type xlsxSource struct {
	reader *Reader
	file   *File
	book   *excelize.File
	rows   *excelize.Rows
	line   int
	// cellsLeft bounds the empty cells that a few stored ones can stand for.
	cellsLeft int64
}

func (r *Reader) openXLSX(f *File) error {
	if _, err := f.openZip(); err != nil {
		return err
	}
	book, err := excelize.OpenReader(f.in, excelize.Options{RawCellValue: true})
	if err != nil {
		return f.readError(err)
	}
	s := &xlsxSource{reader: r, file: f, book: book, cellsLeft: allowance(f.size)}
	r.source, r.typed = s, true
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		r.date1904 = *props.Date1904
	}
	sheet, search, err := s.chooseSheet()
	if err != nil {
		return err
	}
	if len(book.GetSheetList()) > 1 {
		r.Name += "[" + sheet + "]"
	}
	r.noteTitle(search)
	if err := s.open(sheet); err != nil {
		return err
	}
	var header row
	for range search.best.index + 1 {
		if header, err = s.next(); err != nil {
			return err
		}
	}
	return r.setHeader(header)
}

// chooseSheet gives the one sheet that has the needed columns, or else the nearest to it.
func (s *xlsxSource) chooseSheet() (name string, best headerSearch, err error) {
	all, allowed := s.book.GetSheetList(), s.reader.Sheets
	if len(all) == 0 {
		return "", best, fmt.Errorf("%s: not an Excel workbook; save it as .xlsx or CSV, or end an archive's name in .zip", s.file.Name)
	}
	var suitable []string
	named := false
	for _, sheet := range all {
		// data.sheet is meant for the workbooks that offer a choice.
		listed := slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, sheet) })
		if len(allowed) > 0 && len(all) > 1 && !listed {
			continue
		}
		named = true
		search, err := s.findHeader(sheet)
		if err != nil {
			return "", best, err
		}
		if search.found() {
			suitable = append(suitable, sheet)
		}
		if search.best.beats(best.best) {
			name, best = sheet, search
		}
	}
	switch {
	case !named:
		err = fmt.Errorf("%s: data.sheet names none of its sheets, which are %q", s.file.Name, all)
	case len(suitable) > 1:
		err = fmt.Errorf("%s: the sheets %q all have the columns; choose one with data.sheet", s.file.Name, suitable)
	case name == "":
		err = s.reader.emptyError()
	}
	return name, best, err
}

func (s *xlsxSource) findHeader(sheet string) (headerSearch, error) {
	search := headerSearch{need: s.reader.Need}
	if err := s.open(sheet); err != nil {
		return search, err
	}
	for {
		next, err := s.next()
		if errors.Is(err, io.EOF) {
			return search, nil
		}
		if err != nil || search.offer(search.rate(next.cells)) {
			return search, err
		}
	}
}

func (s *xlsxSource) open(sheet string) (err error) {
	if s.rows != nil {
		_ = s.rows.Close()
	}
	s.line = 0
	s.rows, err = s.book.Rows(sheet)
	return s.file.readError(err)
}

func (s *xlsxSource) close() {
	if s.rows != nil {
		_ = s.rows.Close()
	}
	_ = s.book.Close()
}

// longFloat matches the way Excel stores 1.1, as 1.1000000000000001, and large ids.
var longFloat = regexp.MustCompile(`^-?(\d+\.\d{13,}(E-\d+)?|\d\.\d+E\+1[0-4])$`)

func (s *xlsxSource) next() (out row, err error) {
	err = s.reader.guard(func() error {
		if !s.rows.Next() {
			if err := s.rows.Error(); err != nil {
				return s.file.readError(err)
			}
			return io.EOF
		}
		s.line++
		cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if s.cellsLeft -= int64(len(cells)); s.cellsLeft < 0 {
			return s.file.readError(errExpansion)
		}
		for i, cell := range cells {
			if len(cell) > 8 && len(cell) < 30 && longFloat.MatchString(cell) {
				f, _ := strconv.ParseFloat(cell, 64)
				cells[i] = FormatNumber(f)
			}
		}
		out = row{cells: cells, line: s.line}
		return s.file.readError(err)
	})
	return out, err
}
