package input

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/table"
)

// sheet is one table, bound to its roles. Its cell methods count what they read for the
// summary, and keep the first error for the end of the row.
type sheet struct {
	*table.Reader
	file    *table.File
	summary *summarizer
	fields  map[string]field
	// lists has every column of each role, and fields the first.
	lists map[string][]field
	extra []field
	// used marks the columns that something reads.
	used    map[int]bool
	filters []filter
	content content
	// formed is set if the table is read as one of the forms, and long has the roles' columns if that made it long.
	formed bool
	long   map[string]int
	// markup is set if HTML in texts is read as the words that it shows.
	markup bool
	err    error
	// lastDropped is the number of rows that had been read when one was last dropped.
	lastDropped int
}

// readTables calls read for each table in paths.
func readTables(d Data, paths []string, l layout, s *summarizer, read func(*sheet) error) error {
	d = d.forPaths(paths)
	err := walk(d, paths, s, func(f *table.File) error {
		r, err := f.Table(l.options(d))
		if err != nil {
			return err
		}
		return readFile(d, &sheet{Reader: r, file: f, summary: s}, l, read)
	})
	if err == nil && l.prompt && d.Warn != nil {
		for _, concern := range s.Concerns() {
			d.Warn(concern)
		}
	}
	return err
}

func walk(d Data, paths []string, s *summarizer, visit func(*table.File) error) error {
	if err := d.Check(); err != nil {
		return err
	}
	skipped, err := table.Walk(paths, func(f *table.File) error {
		s.addFile(f.Name)
		return visit(f)
	})
	if len(skipped) > 0 {
		s.warn("files of unknown types were skipped: %d, such as %s", len(skipped), skipped[0])
	}
	return err
}

// readFile calls read for each of a file's tables.
func readFile(d Data, t *sheet, l layout, read func(*sheet) error) error {
	defer t.Close()
	for more := true; more; more = t.NextTable() {
		if l.marks != nil && isGradesReport(t.Stored()) {
			continue // it has been read into the marks
		}
		if err := readTable(d, t, l, read); err != nil {
			return err
		}
	}
	for _, warning := range t.Warnings {
		t.summary.warn("%s", warning)
	}
	return t.Err()
}

func readTable(d Data, t *sheet, l layout, read func(*sheet) error) error {
	if err := t.bind(d, l); err != nil {
		return err
	}
	if err := read(t); err != nil {
		return err
	}
	for _, role := range []string{"time", "taken_at"} {
		if f, ok := t.fields[role]; ok && f.present() {
			zoned, naive := t.Zones(f.col)
			t.summary.Zoned = t.summary.Zoned || zoned
			t.summary.Naive = t.summary.Naive || naive
		}
	}
	return t.err
}

// next moves to the next row that is kept, and counts those on the way. It stops after a row with a bad cell.
func (t *sheet) next() bool {
	for t.err == nil && t.Next() {
		t.summary.Read++
		reason := t.rejection()
		if reason == "" {
			return true
		}
		t.drop(reason)
	}
	return false
}

// drop counts the current row as dropped, once however many of its scores are.
func (t *sheet) drop(reason string) {
	if t.lastDropped != t.summary.Read {
		t.lastDropped = t.summary.Read
		t.summary.drop(reason, t.Name, t.Line())
	}
}

func (t *sheet) fail(err error) {
	if t.err != nil || err == nil {
		return
	}
	t.err = err
	if col, ok := t.long[t.content.questionRole()]; ok { // the line is that of many questions
		t.err = fmt.Errorf("%w (the %s is %.40q)", err, t.Header[col], t.Text(col))
	}
}

// isTotal says whether the row is a spreadsheet's footer, going by the column of ids.
func (t *sheet) isTotal(id field) bool { return LabelsTotal(t.Text(id.col)) }

// LabelsTotal says whether a cell is what a spreadsheet has in place of an id, in a row of totals.
func LabelsTotal(text string) bool {
	if len(text) >= 3 && len(text) <= 15 && text[len(text)-1] > '9' {
		switch strings.ToLower(strings.TrimSuffix(text, ":")) {
		case "total", "totals", "grand total", "subtotal", "sum", "average", "overall average", "group average", "mean":
			return true
		}
	}
	return false
}

func (t *sheet) id(f field) string { return f.tally.addName(t.uncounted(f)) }

// uncounted reads an id and leaves it to the caller to count.
func (t *sheet) uncounted(f field) string {
	id, err := t.ID(f.col)
	t.fail(err)
	return id
}

func (t *sheet) label(f field) string {
	label, err := t.Label(f.col)
	t.fail(err)
	return f.tally.addName(label)
}

func (t *sheet) text(f field) string { return f.tally.addText(t.words(f)) }

// words reads a text as its writer saw it, and leaves it to the caller to count.
func (t *sheet) words(f field) string {
	text := t.Text(f.col)
	if !t.markup || !richtext.Is(text) {
		return text
	}
	t.summary.warn("HTML in %s is read as the words that it shows; if the tags were typed, set data.markup: none",
		t.Header[f.col])
	return richtext.Plain(text)
}

func (t *sheet) number(f field) float64 {
	x, err := t.Number(f.col)
	t.fail(err)
	return f.tally.addNumber(x)
}

func (t *sheet) credit(f field) float64 {
	if !f.present() {
		return math.NaN()
	}
	x, err := t.Credit(f.col)
	t.fail(err)
	return f.tally.addNumber(x)
}

func (t *sheet) time(f field) time.Time {
	at, err := t.Time(f.col, f.unit)
	t.fail(err)
	return f.tally.addTime(at)
}

// noRows is the error for files in which nothing could be used.
func noRows(s Summary, paths []string, what string) error {
	cause := "there are no rows below the column names"
	if s.FileCount == 0 {
		cause = "there are no tables or text files in it"
	}
	if len(s.Drops) > 0 {
		var causes []string
		for _, drop := range s.Drops {
			causes = append(causes, fmt.Sprintf("%s (%d)", drop.Reason, drop.Rows))
		}
		cause = "every row was dropped: " + strings.Join(causes, ", ")
	}
	return fmt.Errorf("%s: no %s; %s", strings.Join(paths, ", "), what, cause)
}
