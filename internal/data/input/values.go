package input

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// Values says which cells of a column keep their row. With neither list, all do.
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

// filter is a rule in one table, with its values in their [plainSpelling].
type filter struct {
	rule
	col int
}

// plainSpelling makes cells equal that differ only in case, in their decimal mark, or as 1 and 1.00 do.
func plainSpelling(cell string) string {
	const digits = "0123456789"
	mark := strings.IndexAny(cell, ".,")
	if mark < 1 || strings.Trim(cell[:mark], "-"+digits) != "" || strings.Trim(cell[mark+1:], digits) != "" {
		return strings.ToLower(cell)
	}
	if strings.Trim(cell[mark+1:], "0") == "" {
		return cell[:mark]
	}
	return cell[:mark] + "." + cell[mark+1:]
}

func plainSpellings(cells []string) (plain []string) {
	for _, cell := range cells {
		plain = append(plain, plainSpelling(strings.TrimSpace(cell)))
	}
	return plain
}

// bindFilters finds the columns of data.where and of the format's rules. The user's take the place of the format's.
// A column that all the tables are filtered by may be absent from some, but not from the answers that are trained on.
func (t *sheet) bindFilters(d Data, l layout) error {
	t.filters = nil
	where := d.Where
	if l.prompt { // every answer is to be scored
		where = nil
	}
	for _, r := range l.form.rules {
		if _, replaced := d.Where[r.column]; !replaced {
			if _, err := t.addFilter(r); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		found, err := t.addFilter(rule{name, where[name], "its " + name + " is left out by data.where"})
		if err != nil {
			return err
		}
		_, own := d.Tables[d.table].Where[name]
		if !found && !l.lenient && (own || d.table == "train") {
			return t.lacks(fmt.Sprintf("%q, which data.where names", name), name, "correct the name")
		}
	}
	return nil
}

func (t *sheet) addFilter(r rule) (found bool, err error) {
	col, err := t.column(r.column)
	if col < 0 {
		return false, err
	}
	t.summary.tally(t.Header[col], "where")
	r.Values = Values{plainSpellings(r.Is), plainSpellings(r.Not)}
	t.filters = append(t.filters, filter{r, col})
	return true, nil
}

// rejection gives the reason that the current row is left out, if it is.
func (t *sheet) rejection() string {
	if stray := t.NotData(); stray != "" {
		return stray
	}
	for i := range t.filters {
		f := &t.filters[i]
		cell := plainSpelling(t.Text(f.col))
		if len(f.Is) > 0 && !slices.Contains(f.Is, cell) || slices.Contains(f.Not, cell) {
			return f.reason
		}
	}
	return ""
}

// recoded returns a column whose cells are those of col, with some replaced. Later maps outrank earlier ones.
func (t *sheet) recoded(col int, recodes ...map[string]string) int {
	replacements := map[string]string{}
	for _, recode := range recodes {
		for _, from := range slices.Sorted(maps.Keys(recode)) {
			replacements[plainSpelling(strings.TrimSpace(from))] = recode[from]
		}
	}
	if len(replacements) == 0 {
		return col
	}
	return t.Derive(t.Header[col], []int{col}, func(cells []string) string {
		if replacement, ok := replacements[plainSpelling(cells[0])]; ok {
			return replacement
		}
		return cells[0]
	})
}

// share returns a column of the points in col divided by outOf, which is a column's name or a number.
// A cell that isn't a number stays as it is, to be taken as unknown or refused.
func (t *sheet) share(col int, outOf string) (int, error) {
	from := []int{col}
	if most, ok := numeric(outOf); !ok || most <= 0 {
		mostCol, err := t.column(outOf)
		if err != nil {
			return -1, err
		}
		if mostCol < 0 {
			return -1, t.lacks(fmt.Sprintf("%q, which out_of names", outOf), outOf, "correct the name")
		}
		from = append(from, mostCol)
	}
	return t.Derive(t.Header[col], from, func(cells []string) string {
		most := outOf
		if len(cells) > 1 {
			most = cells[1]
		}
		points, err := strconv.ParseFloat(plainSpelling(cells[0]), 64)
		if err != nil || slices.Contains(t.Missing, plainSpelling(cells[0])) {
			return cells[0]
		}
		if full, ok := numeric(plainSpelling(most)); ok && full > 0 {
			return table.FormatNumber(points / full)
		}
		return cells[0] + " out of " + most
	}), nil
}
