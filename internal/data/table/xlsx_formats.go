package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// styleMark stands between a workbook's stored number and the index of its style, in a cell whose format changes what
// the number looks like: a date, a time, a percentage or a fraction. What that means depends on who reads the cell.
const styleMark = "\x00"

// cellFormats reads such cells. Its methods pass any other text through, and so does a nil one.
type cellFormats struct {
	reader *Reader
	book   *excelize.File
	styles map[int]cellStyle
	// scratch is a workbook in which one cell at a time is formatted.
	scratch *excelize.File
}

type cellStyle struct {
	marks, isTime bool
	format        excelize.Style
}

// style looks a style up in the workbook.
func (f *cellFormats) style(index int) cellStyle {
	s, known := f.styles[index]
	if known {
		return s
	}
	if style, err := f.book.GetStyle(index); err == nil {
		s = classify(excelize.Style{NumFmt: style.NumFmt, CustomNumFmt: style.CustomNumFmt})
	}
	f.styles[index] = s
	return s
}

func classify(format excelize.Style) cellStyle {
	s := cellStyle{format: format}
	if format.CustomNumFmt == nil { // ECMA-376, part 1, 18.8.30
		within := func(low, high int) bool { return format.NumFmt >= low && format.NumFmt <= high }
		s.isTime = within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58)
		s.marks = s.isTime || within(9, 10) || within(12, 13)
		return s
	}
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(*format.CustomNumFmt) {
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				s.isTime = true
				s.marks = true
			case nfp.TokenTypePercent, nfp.TokenTypeFraction:
				s.marks = true
			}
		}
	}
	return s
}

// split gives a marked cell's number and style.
func (f *cellFormats) split(cell string) (number string, style cellStyle, isMarked bool) {
	if f == nil {
		return cell, style, false
	}
	number, mark, isMarked := strings.Cut(cell, styleMark)
	if !isMarked {
		return cell, style, false
	}
	return number, f.styles[atoi(mark)], true
}

func (f *cellFormats) isTime(cell string) bool {
	_, style, _ := f.split(cell)
	return style.isTime
}

// meant gives a date or a time in full, and any other number as it is stored.
func (f *cellFormats) meant(cell string) string {
	number, style, _ := f.split(cell)
	if !style.isTime {
		return number
	}
	const year, lastDay = 366, 2958465
	serial, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil || !(serial >= 0 && serial <= lastDay):
		return number
	case serial < year:
		length := time.Duration(serial * float64(day)).Round(time.Millisecond)
		return fmt.Sprint(int(length.Hours()), time.Time{}.Add(length).Format(":04:05.999"))
	}
	days, fraction := math.Modf(serial)
	_, digits, _ := strings.Cut(number, ".")
	return f.reader.fromExcelSerial(int64(days), fraction, len(digits)).in(time.UTC).Format("2006-01-02 15:04:05.999")
}

// shown gives a cell as a spreadsheet shows it.
func (f *cellFormats) shown(cell string) string {
	if f == nil {
		return cell
	}
	number, style, isMarked := f.split(cell)
	if !isMarked {
		return cell
	}
	const sheet, place = "Sheet1", "A1"
	if f.scratch == nil {
		f.scratch = excelize.NewFile()
		_ = f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.reader.date1904})
	}
	err := f.reader.catchPanic(func() error {
		index, err := f.scratch.NewStyle(&style.format)
		err = errors.Join(
			err,
			f.scratch.SetCellDefault(sheet, place, number),
			f.scratch.SetCellStyle(sheet, place, place, index),
		)
		if err == nil {
			cell, err = f.scratch.GetCellValue(sheet, place)
		}
		return err
	})
	if err != nil {
		return number
	}
	return cell
}
