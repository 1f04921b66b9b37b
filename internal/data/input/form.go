package input

import (
	"regexp"
	"slices"

	"github.com/edscore-go/edscore/internal/data/table"
)

// The values of data.format, besides ednet.
const (
	plainTable = "table"
	datashop   = "datashop"
	xapi       = "xapi"
	moodle     = "moodle"
	wide       = "wide"
)

// form is one layout of a format: a preset of the settings that a user could write. The user's own outrank it.
type form struct {
	format string
	// name completes "it looks like".
	name    string
	content content
	// fits says whether a header looks like this form's.
	fits func(header []string) bool
	// columns gives, for a header, the columns that may hold each role, best first.
	columns func(header []string) map[string][]Column
	missing []string
	recode  map[string]map[string]string
	// rules apply where the table has their columns.
	rules []rule
	// patterns is set for a wide table.
	patterns patterns
}

// forms are in the order that they are tried, which puts the most particular first.
var forms = []form{
	datashopLog, xapiLog, xapiAnswers, moodleEvents, moodleQuizLog, moodleQuizAnswers, wideLog, wideAnswers,
}

// formsOf lists the forms that a table's format and content allow.
func formsOf(d Data) (allowed []form) {
	for _, f := range forms {
		if f.format == d.Format && f.content == contentOf(d.table) {
			allowed = append(allowed, f)
		}
	}
	return allowed
}

// chooseForm gives the form to read the table as. A table that has the plain columns is read as it is,
// since a model that was trained on an export may later be given one.
func (t *sheet) chooseForm(d Data) form {
	allowed := formsOf(d)
	fitting := slices.IndexFunc(allowed, func(f form) bool { return f.fits(t.Stored()) })
	t.formed = fitting >= 0 || len(allowed) > 0 && !t.Found
	if !t.formed {
		return form{}
	}
	return allowed[max(fitting, 0)]
}

func recognise(rows content, header []string) (form, bool) {
	for _, f := range forms {
		if f.content == rows && f.fits(header) {
			return f, true
		}
	}
	return form{}, false
}

// Formats gives the data.format under which a table with this header is a log, and that under which it is answers.
// Either may be empty.
func Formats(header []string) (log, answers string) {
	asLog, _ := recognise(logContent, header)
	asAnswers, _ := recognise(answerContent, header)
	return asLog.format, asAnswers.format
}

func (f form) presets(header []string) map[string][]Column {
	if f.columns == nil {
		return nil
	}
	return f.columns(header)
}

// names lists the columns that the form reads whatever the header is.
func (f form) names() (names []string) {
	for _, choices := range f.presets(nil) {
		for _, c := range choices {
			names = append(names, c.names()...)
		}
	}
	for _, r := range f.rules {
		names = append(names, r.column)
	}
	return names
}

// anyOf makes a choice of each name.
func anyOf(names ...string) (choices []Column) {
	for _, name := range names {
		choices = append(choices, Column{Column: name})
	}
	return choices
}

func hasColumns(header []string, names ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(header, func(other string) bool { return table.Fold(other) == table.Fold(name) }) {
			return false
		}
	}
	return true
}

func hasColumnLike(header []string, name *regexp.Regexp) bool {
	return slices.ContainsFunc(header, name.MatchString)
}
