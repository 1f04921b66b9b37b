package input

import (
	"fmt"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/mapping"
)

// Values says which cells of a column keep their row. With neither list, all do.
// A saved model has each value only as its hash.
type Values struct {
	Is  []string `yaml:"is" json:"is,omitempty" shorthand:"true"`
	Not []string `yaml:"not" json:"not,omitempty"`
}

// rule drops the rows that don't have some values in a column.
type rule struct {
	column string
	Values
	// reason is what a dropped row is counted under.
	reason string
}

// filter is a rule bound to one table's column, with the hashes of its values.
type filter struct {
	col     int
	is, not map[uint64]bool
	reason  string
}

func (f *filter) keeps(cell string) bool {
	hash := mapping.HashCell(cell)
	if len(f.is) > 0 && !f.is[hash] {
		return false
	}
	return !f.not[hash]
}

func hashSet(values []string) map[uint64]bool {
	set := map[uint64]bool{}
	for _, value := range values {
		set[mapping.HashValue(value)] = true
	}
	return set
}

// bindFilters finds the columns of data.where and of the format's rules. The user's take the place of the format's.
// A column that all the tables are filtered by may be absent from some, but not from the answers that are trained on.
func (t *boundTable) bindFilters(d Data, sch schema) error {
	where := d.Where
	if sch.streaming { // every answer is to be scored
		where = nil
	}
	var rules []rule
	for _, r := range sch.preset.rules {
		if _, replaced := d.Where[r.column]; !replaced {
			rules = append(rules, r)
		}
	}
	if t.hasPreset && len(sch.statements.voided) > 0 {
		rules = append(rules, voidedRule(sch.statements.voided))
	}
	for _, r := range rules {
		if _, err := t.addFilter(r); err != nil {
			return err
		}
	}
	for _, name := range sortedKeys(where) {
		r := rule{column: name, Values: where[name], reason: "its " + name + " is left out by data.where"}
		found, err := t.addFilter(r)
		if err != nil {
			return err
		}
		_, own := d.Tables[d.table].Where[name]
		if !found && !sch.lenient && (own || d.table == "train") {
			return t.missingColumn(fmt.Sprintf("%q, which data.where names", name), name, "correct the name")
		}
	}
	return nil
}

func (t *boundTable) addFilter(r rule) (found bool, err error) {
	col, err := t.column(r.column)
	if col < 0 {
		return false, err
	}
	t.summary.tally(t.Header[col], "where")
	f := filter{col: col, is: hashSet(r.Is), not: hashSet(r.Not), reason: r.reason}
	t.filters = append(t.filters, f)
	return true, nil
}

// dropReason gives the reason that the current row is left out, if it is.
func (t *boundTable) dropReason() string {
	if reason := t.NotData(); reason != "" {
		return reason
	}
	for i := range t.filters {
		f := &t.filters[i]
		if !f.keeps(t.Text(f.col)) {
			return f.reason
		}
	}
	return ""
}

// dropWhere leaves out the rows for which a test of some columns' cells holds.
func (t *boundTable) dropWhere(reason string, from []int, holds func(cells []string) bool) {
	col := t.Derive("", from, func(cells []string) string { return strconv.FormatBool(holds(cells)) })
	t.filters = append(t.filters, filter{col: col, not: hashSet([]string{"true"}), reason: reason})
	t.use(from...)
}
