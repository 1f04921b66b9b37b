package input

import (
	"regexp"
	"slices"

	"github.com/edscore-go/edscore/internal/data/table"
)

// The values of data.format.
const (
	plainTable = "table"
	ednet      = "ednet"
	datashop   = "datashop"
	xapi       = "xapi"
	moodle     = "moodle"
	wide       = "wide"

	canvas         = "canvas"
	googleForms    = "google-forms"
	microsoftForms = "microsoft-forms"
	blackboard     = "blackboard"
)

// preset is the settings for one kind of export, such as Moodle's quiz report. A format may have several.
// The user's own settings outrank it.
type preset struct {
	format string
	// name completes "it looks like".
	name    string
	content content
	// fits says whether a header looks like this export's.
	fits func(header []string) bool
	// columns gives, for a header, the columns that may hold each role, best first.
	columns func(header []string) map[string][]Column
	// reads lists the other nested keys that it uses.
	reads   []string
	missing []string
	recode  map[string]map[string]string
	// newestFirst is set if its rows are taken to run backward in time, unless their times show otherwise.
	newestFirst bool
	// rules apply where the table has their columns.
	rules []rule
	// A wide table has patterns for its columns' names, or else a form that says how its questions are laid out.
	patterns patterns
	form     *form
	// before changes the table as its file has it, and after once it is long. Either may be nil.
	before, after func(*boundTable, schema)
}

// presets are in the order that they are tried, which puts the most particular first.
var presets = []preset{
	datashopLog, datashopFlatLog, xapiLog, xapiAnswers,
	canvasAnswers, canvasAnswers.asLog(), googleAnswers, googleAnswers.asLog(), microsoftAnswers,
	blackboardAnswers, blackboardLog, blackboardLongAnswers, blackboardLongLog,
	moodleEvents, moodleQuizLog, moodleQuizAnswers, gradescopeLog, wideLog, wideAnswers,
}

func isFormat(name string) bool {
	hasName := func(p preset) bool { return p.format == name }
	return name == "" || name == plainTable || name == ednet || slices.ContainsFunc(presets, hasName)
}

// presetsOf lists the presets that a table's format and content allow.
func presetsOf(d Data) (allowed []preset) {
	for _, p := range presets {
		if p.format == d.Format && p.content == contentOf(d.table) {
			allowed = append(allowed, p)
		}
	}
	return allowed
}

// choosePreset gives the preset to read the table with. A table that has the plain columns
// is read as it is, since a model that was trained on an export may later be given one.
func (t *boundTable) choosePreset(d Data) preset {
	allowed := presetsOf(d)
	fitting := slices.IndexFunc(allowed, func(p preset) bool { return p.fits(t.Stored()) })
	switch {
	case fitting >= 0:
		return allowed[fitting]
	case len(allowed) > 0 && !t.Found:
		return allowed[len(allowed)-1]
	}
	return preset{}
}

// detectPreset finds the export that a header looks like, whatever data.format says.
func detectPreset(rows content, header []string) (preset, bool) {
	for _, p := range presets {
		if p.content == rows && p.fits(header) {
			return p, true
		}
	}
	return preset{}, false
}

// Formats gives the data.format under which a table with this header is a log, and that under which it is answers.
// Either may be empty.
func Formats(header []string) (log, answers string) {
	asLog, _ := detectPreset(logContent, header)
	asAnswers, _ := detectPreset(answerContent, header)
	return asLog.format, asAnswers.format
}

func (p preset) columnsFor(header []string) map[string][]Column {
	if p.columns == nil {
		return nil
	}
	return p.columns(header)
}

// names lists the columns that the preset reads whatever the header is.
func (p preset) names() (names []string) {
	for _, choices := range p.columnsFor(nil) {
		for _, c := range choices {
			names = append(names, c.names()...)
		}
	}
	names = append(names, p.reads...)
	for _, r := range p.rules {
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
