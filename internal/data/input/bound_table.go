package input

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

// boundTable is one table, with each role bound to its column. Its cell methods count what they read for the
// summary, and keep the first error for the end of the row.
type boundTable struct {
	*table.Reader
	file    *table.File
	summary *summarizer
	// fields has the column of each role. For a role that may have several, it has the first, and lists has them all.
	fields map[string]field
	lists  map[string][]field
	// extra has the columns of the schema's extra names.
	extra    []field
	splitter partSplitter
	// used marks the columns that something reads.
	used    map[int]bool
	filters []filter
	content content
	// hasPreset is set if the table is read as an export of some format.
	hasPreset bool
	// long has the column of each role that unpivoting made. It is nil unless the table is wide.
	long map[string]int
	// hasSeveralQuestions is set if each of the file's rows has several. A mark for a whole row is then their total.
	hasSeveralQuestions bool
	// made has the columns of long, and those that the preset has made for roles.
	made map[string]int
	// newestFirst is that of the preset.
	newestFirst bool
	// markup is data.markup.
	markup string
	// unmetNeed is the error for a needed column that some xAPI statements lack. It is reported only if one of them is
	// kept, since a file may hold no answers at all, and so have none of their keys.
	unmetNeed error
	// row is the latest that was asked for whole.
	row *Row
	// err is the first error in the current row.
	err error
	// lastDropped is the number of rows that had been read when one was last dropped.
	lastDropped int
}

// next moves to the next row that is kept, and counts those on the way. It stops after a row with a bad cell.
func (t *boundTable) next() bool {
	for t.err == nil && t.Next() {
		t.summary.Read++
		reason := t.dropReason()
		if reason == "" {
			t.err = t.unmetNeed
			return t.err == nil
		}
		t.drop(reason)
	}
	return false
}

// These are the reasons for dropping a row that several kinds of table share.
const (
	rowOfTotals = "a row of totals"
	repeatedRow = "repeats an earlier row"
)

// here gives the file and line of the current row.
func (t *boundTable) here() message.Private { return message.Private(t.Place(t.Line())) }

// name gives the table's file, which may be named for a student.
func (t *boundTable) name() message.Private { return message.Private(t.Name) }

func (t *boundTable) isDropped() bool { return t.lastDropped == t.summary.Read }

// drop counts the current row as dropped, once however many of its scores are.
func (t *boundTable) drop(reason string) {
	if !t.isDropped() {
		t.lastDropped = t.summary.Read
		t.summary.drop(reason, t.Name, t.Line())
	}
}

// fail keeps an error in the current row, unless it is nil or there already is one.
func (t *boundTable) fail(err error) {
	if t.err != nil || err == nil {
		return
	}
	t.err = err
	if col, ok := t.long[t.content.questionRole()]; ok { // the line is that of many questions
		t.err = fmt.Errorf("%w (the %s is %.40q)", err, t.Header[col], t.Text(col))
	}
}

// heldRowSize is about the bytes that a row takes in memory, besides its texts.
const heldRowSize = 400

// hold tells the meter that something is kept of the current row.
func (t *boundTable) hold(texts ...string) {
	t.fail(t.summary.meter(int64(heldRowSize + len(strings.Join(texts, "")))))
}

// isTotal says whether the row is a spreadsheet's footer, going by the column of ids.
func (t *boundTable) isTotal(id field) bool { return LabelsTotal(t.Text(id.col)) }

// LabelsTotal says whether a cell is what a spreadsheet has in place of an id, in a row of totals.
func LabelsTotal(text string) bool {
	// Most ids end in a digit, and are told apart without changing their case.
	if len(text) < len("sum") || len(text) > len("overall average") || text[len(text)-1] <= '9' {
		return false
	}
	switch strings.ToLower(strings.TrimSuffix(text, ":")) {
	case "total", "totals", "grand total", "subtotal", "sum", "average", "overall average", "group average", "mean":
		return true
	}
	return false
}

func (t *boundTable) id(f field) string { return f.tally.addName(t.rawID(f)) }

// rawID reads an id and leaves it to the caller to count.
func (t *boundTable) rawID(f field) string {
	id, err := t.ID(f.col)
	t.fail(err)
	return id
}

func (t *boundTable) label(f field) string {
	label, err := t.Label(f.col)
	t.fail(err)
	return f.tally.addName(label)
}

// text reads a text with any markup that it has, since the model is what takes that out. The caller counts it.
func (t *boundTable) text(f field) string {
	text := t.Text(f.col)
	if t.markup == "" && !t.summary.streaming && richtext.Is(text) {
		t.summary.warn("HTML in %s is read as the words that it shows; if the tags were typed, set data.markup: none",
			t.Header[f.col])
	}
	return text
}

func (t *boundTable) number(f field) float64 {
	x, err := t.Number(f.col)
	t.fail(err)
	return f.tally.addNumber(x)
}

func (t *boundTable) credit(f field) float64 {
	if !f.present() {
		return math.NaN()
	}
	x, err := t.Credit(f.col)
	t.fail(err)
	return f.tally.addNumber(x)
}

func (t *boundTable) time(f field) time.Time {
	at, err := t.Time(f.col, f.unit)
	t.fail(err)
	return f.tally.addTime(at)
}
