// Package input turns the files that an experiment names into the SDK's types, and says
// what it understood of them.
package input

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Data is the data section of an experiment file. A path is a file, a folder or a glob.
type Data struct {
	// Format is the log's layout: table (the default) or ednet.
	Format    string   `yaml:"format" json:"format,omitempty"`
	Log       []string `yaml:"log" json:"log,omitempty"`
	Scores    []string `yaml:"scores" json:"scores,omitempty"`
	Exercises []string `yaml:"exercises" json:"exercises,omitempty"`
	Train     []string `yaml:"train" json:"train,omitempty"`
	Test      []string `yaml:"test" json:"test,omitempty"`

	// Columns maps a role to its column, where that isn't named for the role.
	Columns map[string]Column `yaml:"columns" json:"columns,omitempty"`
	// Features maps further columns of the log to categorical or continuous.
	Features map[string]string `yaml:"features" json:"features,omitempty"`
	// Items limits the answers to these items.
	Items []string `yaml:"items" json:"items,omitempty"`
	// Duplicates chooses among different scores for one test or answer: first, last,
	// highest or all.
	Duplicates string `yaml:"duplicates" json:"duplicates,omitempty"`

	// Scale is the lowest and the highest score, and perhaps a step. Scales has those of the items that differ.
	Scale  []float64            `yaml:"scale" json:"scale,omitempty"`
	Scales map[string][]float64 `yaml:"scales" json:"scales,omitempty"`

	// These settle what a file leaves open. See table.Options.
	Encoding  string   `yaml:"encoding" json:"encoding,omitempty"`
	Delimiter string   `yaml:"delimiter" json:"delimiter,omitempty"`
	Quotes    string   `yaml:"quotes" json:"quotes,omitempty"`
	Decimal   string   `yaml:"decimal" json:"decimal,omitempty"`
	Dates     string   `yaml:"dates" json:"dates,omitempty"`
	TimeZone  string   `yaml:"time_zone" json:"time_zone,omitempty"`
	Sheet     []string `yaml:"sheet" json:"sheet,omitempty"`
	Missing   []string `yaml:"missing" json:"missing,omitempty"`
}

// Column says where a role is found. With only a unit, the column has the role's name.
// The zero Column turns the role off.
type Column struct {
	Column string `yaml:"column" json:"column,omitempty" shorthand:"true"`
	// Columns takes the place of Column for a role that can have several.
	Columns []string `yaml:"columns" json:"columns,omitempty" shorthand:"list"`
	Unit    string   `yaml:"unit" json:"unit,omitempty"`
}

func (c Column) isOff() bool { return c.Column == "" && len(c.Columns) == 0 && c.Unit == "" }

const (
	categorical = "categorical"
	continuous  = "continuous"
	ednet       = "ednet"
)

var (
	durationRoles = []string{"elapsed_time", "time_limit", "exp_time", "inactive_time"}
	logRoles      = append([]string{"student", "time", "exercise", "part", "response", "correct", "timeliness"}, durationRoles...)
	exerciseRoles = []string{"exercise", "correct_answer", "part", "time_limit"}
	scoreRoles    = []string{"student", "score", "taken_at", "fold"}
	answerRoles   = []string{"id", "item", "text", "score", "second_score", "question", "reference", "group", "student"}
	// listRoles can have several columns.
	listRoles = []string{"reference", "score", "second_score"}

	units = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "ms": time.Millisecond, "milliseconds": time.Millisecond,
		"s": time.Second, "seconds": time.Second, "min": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hours": time.Hour, "d": 24 * time.Hour, "days": 24 * time.Hour,
	}
)

func (d *Data) paths() []*[]string {
	return []*[]string{&d.Log, &d.Scores, &d.Exercises, &d.Train, &d.Test}
}

// Resolve makes relative paths start from dir, the experiment file's folder.
func (d Data) Resolve(dir string) Data {
	for _, paths := range d.paths() {
		*paths = slices.Clone(*paths)
		for i, path := range *paths {
			if path != table.Stdin && path != "" && !filepath.IsAbs(path) {
				(*paths)[i] = filepath.Join(dir, path)
			}
		}
	}
	return d
}

// Mapping drops the paths, leaving what a model needs to read new files.
func (d Data) Mapping() Data {
	for _, paths := range d.paths() {
		*paths = nil
	}
	return d
}

// Paths lists the inputs.
func (d Data) Paths() []string { return slices.Concat(d.Log, d.Scores, d.Exercises, d.Train, d.Test) }

// Check reports the first setting that isn't valid. The message begins with the setting's
// dotted key and a colon. Every reader calls it.
func (d Data) Check() error {
	if !slices.Contains([]string{"", "table", ednet}, d.Format) {
		return fmt.Errorf("data.format: %q is neither table nor ednet; a file's own format is told from its content", d.Format)
	}
	if !slices.Contains([]string{"", "first", "last", "highest", "all"}, d.Duplicates) {
		return fmt.Errorf("data.duplicates: %q is not first, last, highest or all", d.Duplicates)
	}
	known := slices.Concat(logRoles, exerciseRoles, scoreRoles, answerRoles)
	for _, role := range slices.Sorted(maps.Keys(d.Columns)) {
		unit := d.Columns[role].Unit
		switch {
		case !slices.Contains(known, role):
			return fmt.Errorf("data.columns.%s: not a role; the nearest is %q (write role: column, and put columns of your own in data.features)", role, nearest(role, known))
		case len(d.Columns[role].Columns) > 0 && (!slices.Contains(listRoles, role) || d.Columns[role].Column != ""):
			return fmt.Errorf("data.columns.%s: give one column, or a list of them for %s", role, strings.Join(listRoles, ", "))
		case unit == "":
		case !slices.Contains(durationRoles, role) && role != "time" && role != "taken_at":
			return fmt.Errorf("data.columns.%s.unit: only times have a unit", role)
		case units[unit] == 0:
			return fmt.Errorf("data.columns.%s.unit: %q is not ns, us, ms, s, min, h or d", role, unit)
		}
	}
	if err := d.checkCriteria(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Features)) {
		if kind := d.Features[name]; kind != categorical && kind != continuous {
			return fmt.Errorf("data.features.%s: %q is neither categorical nor continuous", name, kind)
		}
		if slices.Contains(logRoles, name) || strings.TrimSpace(name) == "" {
			return fmt.Errorf("data.features.%s: the name is empty or a role's; roles are read without being listed here", name)
		}
	}
	if _, err := metrics.NewScales(d.Scale, d.Scales); err != nil {
		return err
	}
	return d.options().Check()
}

// checkCriteria refuses lists of scores that don't name a rubric's criteria.
func (d Data) checkCriteria() error {
	criteria, second := d.Columns["score"].Columns, d.Columns["second_score"]
	switch {
	case len(criteria) > 0 && len(d.Scores) > 0:
		return errors.New("data.columns.score: give one column of test scores")
	case len(slices.Compact(slices.Sorted(slices.Values(criteria)))) < len(criteria):
		return errors.New("data.columns.score: it lists a column twice")
	case len(second.Columns) != len(criteria) && !second.isOff():
		return errors.New("data.columns.second_score: give a column for each of data.columns.score, in the same order")
	}
	return nil
}

// UnusedForLogs lists the keys that are set and that mean nothing for logs.
func (d Data) UnusedForLogs() []string {
	return d.otherRoles(slices.Concat(logRoles, exerciseRoles, scoreRoles))
}

// UnusedForAnswers lists the keys that are set and that mean nothing for written answers.
func (d Data) UnusedForAnswers() []string {
	keys := d.otherRoles(answerRoles)
	if d.Format == ednet {
		keys = append(keys, "data.format")
	}
	return keys
}

func (d Data) otherRoles(roles []string) (keys []string) {
	for _, role := range slices.Sorted(maps.Keys(d.Columns)) {
		if !slices.Contains(roles, role) && !d.Columns[role].isOff() {
			keys = append(keys, "data.columns."+role)
		}
	}
	return keys
}

func (d Data) options() table.Options {
	return table.Options{
		Encoding: d.Encoding, Delimiter: d.Delimiter, Quotes: d.Quotes, Decimal: d.Decimal,
		Dates: d.Dates, TimeZone: d.TimeZone, Sheets: d.Sheet, Missing: d.Missing,
	}
}
