package input

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Check returns a [settings.KeyError] for the first setting that isn't valid. Every reader calls it.
func (d Data) Check() error {
	if err := d.checkShared(); err != nil {
		return err
	}
	for _, name := range sortedKeys(d.Tables) {
		err := d.checkTable(name)
		if keyErr, ok := errors.AsType[*settings.KeyError](err); ok {
			// The shared settings are valid, so the one at fault is the table's own.
			keyErr.Key = "data." + name + strings.TrimPrefix(keyErr.Key, "data")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (d Data) checkTable(name string) error {
	own := d.Tables[name]
	hasPaths := len(own.Paths()) > 0 || len(own.Tables) > 0
	hasFeatures := len(own.Features) > 0 || len(own.StudentFeatures) > 0 || len(own.ExerciseFeatures) > 0
	hasScales := len(own.Scale) > 0 || len(own.Scales) > 0
	if hasPaths || hasFeatures || hasScales || len(own.Items) > 0 {
		return settings.Errorf("data",
			"a table's own keys are path and those that say how it is read; put the others under data")
	}
	if whole, _, isOfOneFile := strings.Cut(name, "."); isOfOneFile {
		if contentOf(whole) != logContent {
			return settings.Errorf("data", "only the files of a log have settings of their own; put these beside path")
		}
		return d.withLogFrom(name).For("log").checkShared()
	}
	if own.Format != "" && own.Format != plainTable && contentOf(name) == otherContent {
		return settings.Errorf("data.format",
			"only a log or a table of answers has a format; name this table's columns")
	}
	return d.For(name).checkShared()
}

func (d Data) checkShared() error {
	checks := []func() error{
		d.checkChoices,
		d.checkColumns,
		d.checkCriteria,
		d.checkFeatures,
		d.checkStudentFeatures,
		d.checkRecodes,
		d.checkScales,
		d.options().Check,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// checkChoices checks the settings whose value is one of a few words.
func (d Data) checkChoices() error {
	switch {
	case !isFormat(d.Format):
		return settings.Errorf("data.format", "%q is not table, datashop, xapi, moodle, canvas, blackboard, "+
			"google-forms, microsoft-forms, wide or ednet; a file's own format is told from its content", d.Format)
	case !slices.Contains([]string{"", keepFirst, keepLast, keepHighest, keepAll}, d.Duplicates):
		return settings.Errorf("data.duplicates", "%q is not first, last, highest or all", d.Duplicates)
	}
	if err := richtext.CheckMarkup(d.Markup); err != nil {
		return &settings.KeyError{Key: "data.markup", Err: err}
	}
	return nil
}

func (d Data) checkColumns() error {
	for _, role := range sortedKeys(d.Columns) {
		if err := d.checkColumn(role); err != nil {
			return err
		}
	}
	return nil
}

func (d Data) checkColumn(role string) error {
	key := "data.columns." + role
	c := d.Columns[role]
	multiColumnRoles := slices.Concat(listRoles, joinedRoles)
	mayBeList := slices.Contains(multiColumnRoles, role) || d.mayListExercises(role)
	switch {
	case !slices.Contains(knownRoles, role):
		return settings.Errorf(key, "not a role; the nearest is %q "+
			"(write role: column, and put columns of your own in data.features)", nearest(role, knownRoles))
	case len(c.FirstOf) > 0 && (c.Column != "" || len(c.Columns) > 0):
		return settings.Errorf(key, "give first_of or a column, not both")
	case len(c.Columns) > 0 && (c.Column != "" || !mayBeList):
		return settings.Errorf(key, "give one column, or a list of them for %s", strings.Join(multiColumnRoles, ", "))
	case c.OutOf != "" && role != "correct":
		return settings.Errorf(key+".out_of", "only correct is out of some points")
	case c.Split != "" && role != "part":
		return settings.Errorf(key+".split", "only part can be a list in a cell")
	case c.Unit != "" && !slices.Contains(durationRoles, role) && !isTimestamp(role):
		return settings.Errorf(key+".unit", "only times have a unit")
	case c.Unit != "" && units[c.Unit] == 0:
		return settings.Errorf(key+".unit", "%q is not ns, us, ms, s, min, h or d", c.Unit)
	}
	return nil
}

// mayListExercises says whether a role's list may name the columns of a wide log, one for each exercise.
// The other tables share that setting, and don't read it.
func (d Data) mayListExercises(role string) bool {
	log := d.For("log")
	if log.isPattern(role) {
		return true
	}
	return d.isPattern(role) || contentOf(log.table) != logContent && slices.Contains(logRoles, role)
}

func isTimestamp(role string) bool { return role == "time" || role == "taken_at" }

// checkCriteria refuses lists of scores that don't name a rubric's criteria.
func (d Data) checkCriteria() error {
	criteria := d.Columns["score"].Columns
	distinct := slices.Compact(slices.Sorted(slices.Values(criteria)))
	if len(distinct) < len(criteria) {
		return settings.Errorf("data.columns.score", "it lists a column twice")
	}
	second := d.Columns["second_score"]
	if len(second.Columns) != len(criteria) && !second.isOff() {
		return settings.Errorf("data.columns.second_score",
			"give a column for each of data.columns.score, in the same order")
	}
	return nil
}

func (d Data) checkFeatures() error {
	for _, name := range sortedKeys(d.ExerciseFeatures) {
		if err := checkFeatureKind("data.exercise_features."+name, d.ExerciseFeatures[name]); err != nil {
			return err
		}
	}
	for _, name := range sortedKeys(d.Features) {
		key := "data.features." + name
		if err := checkFeatureKind(key, d.Features[name]); err != nil {
			return err
		}
		if slices.Contains(logRoles, name) || strings.TrimSpace(name) == "" {
			return settings.Errorf(key, "the name is empty or a role's; roles are read without being listed here")
		}
	}
	return nil
}

func checkFeatureKind(key, kind string) error {
	if kind != categorical && kind != continuous {
		return settings.Errorf(key, "%q is neither categorical nor continuous", kind)
	}
	return nil
}

// checkStudentFeatures keeps the scores and the groups from being inputs.
func (d Data) checkStudentFeatures() error {
	mapping := d.For("scores").Columns
	for _, role := range []string{"score", "group"} {
		columns := []string{role}
		if mapped, ok := mapping[role]; ok {
			columns = mapped.names()
		}
		for _, name := range sortedKeys(d.StudentFeatures) {
			if hasColumns(columns, name) {
				return settings.Errorf("data.student_features."+name,
					"that column is a %s, which is never an input", role)
			}
		}
	}
	for _, name := range sortedKeys(d.Features) {
		if len(d.Scores) > 0 && hasColumns(mapping["group"].names(), name) {
			return settings.Errorf("data.features."+name, "that column is a group, which is never an input")
		}
	}
	for _, name := range sortedKeys(d.StudentFeatures) {
		if err := checkFeatureKind("data.student_features."+name, d.StudentFeatures[name]); err != nil {
			return err
		}
	}
	return nil
}

func (d Data) checkRecodes() error {
	for _, role := range sortedKeys(d.Recode) {
		if d.featureKind(role) == "" && d.ExerciseFeatures[role] == "" && !slices.Contains(knownRoles, role) {
			return settings.Errorf("data.recode."+role,
				"neither a role nor a feature; the nearest role is %q", nearest(role, knownRoles))
		}
	}
	return nil
}

func (d Data) checkScales() error {
	if _, err := metrics.NewScale(d.Scale); err != nil {
		return &settings.KeyError{Key: "data.scale", Err: err}
	}
	for _, item := range sortedKeys(d.Scales) {
		if _, err := metrics.NewScale(d.Scales[item]); err != nil {
			return &settings.KeyError{Key: "data.scales." + item, Err: err}
		}
	}
	return nil
}
