// Package input turns the files that an experiment names into the SDK's types, and says
// what it understood of them.
package input

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/table"
)

// Data is the data section of an experiment file. A path is a file, a folder or a glob.
type Data struct {
	// Format is the layout of the log or of the answers: table (the default), ednet, or that of a [preset].
	Format    string   `yaml:"format" json:"format,omitempty"`
	Log       []string `yaml:"log" json:"log,omitempty" details:"Tables"`
	Scores    []string `yaml:"scores" json:"scores,omitempty" details:"Tables"`
	Exercises []string `yaml:"exercises" json:"exercises,omitempty" details:"Tables"`
	Train     []string `yaml:"train" json:"train,omitempty" details:"Tables"`
	Test      []string `yaml:"test" json:"test,omitempty" details:"Tables"`
	Unscored  []string `yaml:"unscored" json:"unscored,omitempty" details:"Tables"`
	TestLog   []string `yaml:"test_log" json:"test_log,omitempty" details:"Tables"`
	// Tables has the settings that are one table's own, by the key of its path. See [Data.For].
	Tables map[string]Data `yaml:"tables" json:"tables,omitempty"`

	// Columns maps a role to its column, where that isn't named for the role.
	Columns map[string]Column `yaml:"columns" json:"columns,omitempty"`
	// Features maps further columns of the log to categorical or continuous.
	Features map[string]string `yaml:"features" json:"features,omitempty"`
	// StudentFeatures does the same for the columns of the scores that are known beforehand.
	StudentFeatures map[string]string `yaml:"student_features" json:"student_features,omitempty"`
	// ExerciseFeatures does the same for columns of the exercises, by which a new one is placed.
	ExerciseFeatures map[string]string `yaml:"exercise_features" json:"exercise_features,omitempty"`
	// Items limits the answers to these items.
	Items []string `yaml:"items" json:"items,omitempty"`
	// Duplicates chooses among different scores for one test or answer: first, last,
	// highest or all.
	Duplicates string `yaml:"duplicates" json:"duplicates,omitempty"`

	// Recode maps a role or a feature to the cells that are read in place of others.
	Recode map[string]map[string]string `yaml:"recode" json:"recode,omitempty"`
	// Where maps a column to the values that keep a row.
	Where map[string]Values `yaml:"where" json:"where,omitempty"`
	// Markup is html (the default), or none if tags in answers are what students typed.
	Markup string `yaml:"markup" json:"markup,omitempty"`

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

	// Warn, if set, hears the [Summary.Concerns] of a reader that streams, and so returns no summary.
	Warn func(concern string) `yaml:"-" json:"-"`

	// Scratch, if set, is a folder for what is made of a log. Nothing then goes into the cache.
	Scratch string `yaml:"-" json:"-"`

	// table is the one whose own settings have been applied.
	table string
	// isStored is set in a model's settings, which are applied to other files than they were written for.
	isStored bool
}

// Column says where a role is found. If it names no column, the column has the role's name.
// The zero Column turns the role off.
type Column struct {
	Column string `yaml:"column" json:"column,omitempty" shorthand:"true"`
	// Columns takes the place of Column for a role that can have several, or that joins several into one.
	Columns []string `yaml:"columns" json:"columns,omitempty" shorthand:"list"`
	// FirstOf takes, in each row, the first of these columns that isn't empty.
	FirstOf []string `yaml:"first_of" json:"first_of,omitempty"`
	Unit    string   `yaml:"unit" json:"unit,omitempty"`
	// OutOf turns points into credit. It is the most points, or the column that has that.
	OutOf string `yaml:"out_of" json:"out_of,omitempty"`
	// Split stands between the parts in a cell.
	Split string `yaml:"split" json:"split,omitempty"`
}

// names lists the columns that it reads.
func (c Column) names() []string {
	if c.Column != "" {
		return []string{c.Column}
	}
	return slices.Concat(c.Columns, c.FirstOf)
}

func (c Column) isOff() bool {
	return len(c.names()) == 0 && c.Unit == "" && c.OutOf == "" && c.Split == ""
}

// The kinds of feature.
const (
	categorical = "categorical"
	continuous  = "continuous"
)

// The values of data.duplicates.
const (
	keepFirst   = "first"
	keepLast    = "last"
	keepHighest = "highest"
	keepAll     = "all"
)

var (
	durationRoles = []string{"elapsed_time", "time_limit", "exp_time", "inactive_time"}
	logRoles      = slices.Concat(
		[]string{"student", "time", "exercise", "part", "response", "correct", "timeliness", "order"},
		durationRoles,
	)
	exerciseRoles = []string{"exercise", "correct_answer", "part", "time_limit", "wording"}
	scoreRoles    = []string{"student", "score", "taken_at", "fold", "term"}
	answerRoles   = []string{
		"id", "item", "text", "score", "second_score", "question", "reference", "group", "student",
	}
	// listRoles can have several columns.
	listRoles = []string{"reference", "score", "second_score", "group"}
	// joinedRoles make one value of several columns.
	joinedRoles = []string{"student", "exercise", "part", "id", "item", "time", "taken_at"}
	knownRoles  = slices.Concat(logRoles, exerciseRoles, scoreRoles, answerRoles)

	units = map[string]time.Duration{
		"ns":           time.Nanosecond,
		"us":           time.Microsecond,
		"ms":           time.Millisecond,
		"milliseconds": time.Millisecond,
		"s":            time.Second,
		"seconds":      time.Second,
		"min":          time.Minute,
		"minutes":      time.Minute,
		"h":            time.Hour,
		"hours":        time.Hour,
		"d":            24 * time.Hour,
		"days":         24 * time.Hour,
	}
)

func (d *Data) paths() []*[]string {
	return []*[]string{&d.Log, &d.Scores, &d.Exercises, &d.Train, &d.Test, &d.Unscored, &d.TestLog}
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
func (d Data) Paths() []string {
	return slices.Concat(d.Log, d.Scores, d.Exercises, d.Train, d.Test, d.Unscored, d.TestLog)
}

// TimeUnit returns the unit of the tests' times, or else of the log's. It is zero unless those are numbers with one.
func (d Data) TimeUnit() time.Duration {
	return units[cmp.Or(d.For("scores").Columns["taken_at"].Unit, d.For("log").Columns["time"].Unit)]
}

// KeepsRepeats says whether the rows of the log that repeat an earlier one are known to be real.
func (d Data) KeepsRepeats() bool { return d.Tables["log"].Duplicates == keepAll }

// IsEdNet says whether the log is EdNet's, by the format that all tables share or by its own.
func (d Data) IsEdNet() bool { return d.For("log").Format == ednet }

// UnusedForLogs lists the keys that are set and that mean nothing for logs.
func (d Data) UnusedForLogs() []string {
	return d.otherRoles(slices.Concat(logRoles, exerciseRoles, scoreRoles, []string{"group"}))
}

// UnusedForAnswers lists the keys that are set and that mean nothing for written answers.
func (d Data) UnusedForAnswers() []string {
	keys := d.otherRoles(answerRoles)
	if d.Format == ednet || d.Format == datashop {
		keys = append(keys, "data.format")
	}
	return keys
}

func (d Data) otherRoles(roles []string) (keys []string) {
	for _, role := range sortedKeys(d.Columns) {
		if !slices.Contains(roles, role) && !d.Columns[role].isOff() {
			keys = append(keys, "data.columns."+role)
		}
	}
	return keys
}

func (d Data) options() table.Options {
	return table.Options{
		Encoding:  d.Encoding,
		Delimiter: d.Delimiter,
		Quotes:    d.Quotes,
		Decimal:   d.Decimal,
		Dates:     d.Dates,
		TimeZone:  d.TimeZone,
		Sheets:    d.Sheet,
		Missing:   d.Missing,
	}
}

// featureKind says whether a feature of the log or of the students is categorical or continuous.
// It is empty for any other name.
func (d Data) featureKind(name string) string {
	if d.table == "exercises" {
		return d.ExerciseFeatures[name]
	}
	if contentOf(d.table) == logContent {
		return cmp.Or(d.Features[name], d.StudentFeatures[name])
	}
	return cmp.Or(d.StudentFeatures[name], d.Features[name])
}
