package input

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Check reports the first setting that isn't valid. The message begins with the setting's
// dotted key and a colon. Every reader calls it.
func (d Data) Check() error {
	if err := d.checkShared(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Tables)) {
		if err := d.checkTable(name); err != nil {
			return errors.New(strings.Replace(err.Error(), "data", "data."+name, 1))
		}
	}
	return nil
}

func (d Data) checkTable(name string) error {
	own := d.Tables[name]
	if len(own.Paths())+len(own.Tables)+len(own.Features)+len(own.StudentFeatures)+len(own.Items)+len(own.Scale)+len(own.Scales) > 0 {
		return errors.New("data: a table's own keys are path and those that say how it is read; " +
			"put the others under data")
	}
	if own.Format != "" && own.Format != plainTable && contentOf(name) == otherContent {
		return errors.New("data.format: only a log or a table of answers has a format; name this table's columns")
	}
	return d.For(name).checkShared()
}

func (d Data) checkShared() error {
	switch {
	case !slices.Contains([]string{"", plainTable, ednet, datashop, xapi, moodle, wide}, d.Format):
		return fmt.Errorf("data.format: %q is not table, datashop, xapi, moodle, wide or ednet; "+
			"a file's own format is told from its content", d.Format)
	case !slices.Contains([]string{"", "first", "last", "highest", "all"}, d.Duplicates):
		return fmt.Errorf("data.duplicates: %q is not first, last, highest or all", d.Duplicates)
	case !slices.Contains([]string{"", "html", "none"}, d.Markup):
		return fmt.Errorf("data.markup: %q is neither html nor none", d.Markup)
	}
	for _, role := range slices.Sorted(maps.Keys(d.Columns)) {
		if err := d.checkColumn(role); err != nil {
			return err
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
			return fmt.Errorf(
				"data.features.%s: the name is empty or a role's; roles are read without being listed here",
				name,
			)
		}
	}
	if err := d.checkStudentFeatures(); err != nil {
		return err
	}
	for _, role := range slices.Sorted(maps.Keys(d.Recode)) {
		if d.featureKind(role) == "" && !slices.Contains(knownRoles, role) {
			return fmt.Errorf("data.recode.%s: neither a role nor a feature; the nearest role is %q",
				role, nearest(role, knownRoles))
		}
	}
	if _, err := metrics.NewScales(d.Scale, d.Scales); err != nil {
		return err
	}
	return d.options().Check()
}

func (d Data) checkColumn(role string) error {
	c, several := d.Columns[role], slices.Concat(listRoles, joinedRoles)
	switch {
	case !slices.Contains(knownRoles, role):
		return fmt.Errorf("data.columns.%s: not a role; the nearest is %q "+
			"(write role: column, and put columns of your own in data.features)", role, nearest(role, knownRoles))
	case len(c.FirstOf) > 0 && (c.Column != "" || len(c.Columns) > 0):
		return fmt.Errorf("data.columns.%s: give first_of or a column, not both", role)
	case len(c.Columns) > 0 && (c.Column != "" || !slices.Contains(several, role) && !d.mayListExercises(role)):
		return fmt.Errorf(
			"data.columns.%s: give one column, or a list of them for %s",
			role,
			strings.Join(several, ", "),
		)
	case c.OutOf != "" && role != "correct":
		return fmt.Errorf("data.columns.%s.out_of: only correct is out of some points", role)
	case c.Unit == "":
	case !slices.Contains(durationRoles, role) && !isMoment(role):
		return fmt.Errorf("data.columns.%s.unit: only times have a unit", role)
	case units[c.Unit] == 0:
		return fmt.Errorf("data.columns.%s.unit: %q is not ns, us, ms, s, min, h or d", role, c.Unit)
	}
	return nil
}

// mayListExercises says whether a role's list may be that of a wide log's columns. Other tables share it unread.
func (d Data) mayListExercises(role string) bool {
	log := d.For("log")
	return log.isPattern(role) || contentOf(log.table) != logContent && slices.Contains(logRoles, role)
}

func isMoment(role string) bool { return role == "time" || role == "taken_at" }

// checkCriteria refuses lists of scores that don't name a rubric's criteria.
func (d Data) checkCriteria() error {
	criteria, second := d.Columns["score"].Columns, d.Columns["second_score"]
	switch {
	case len(slices.Compact(slices.Sorted(slices.Values(criteria)))) < len(criteria):
		return errors.New("data.columns.score: it lists a column twice")
	case len(second.Columns) != len(criteria) && !second.isOff():
		return errors.New("data.columns.second_score: give a column for each of data.columns.score, in the same order")
	}
	return nil
}
