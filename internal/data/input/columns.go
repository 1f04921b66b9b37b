package input

import (
	"slices"
	"strings"
)

// ReadColumns reads the named columns of a table: a slice for each name, with a cell for
// each row. Cells are spelled as an Answer's scores are, except that a whole number such as
// 007 keeps its zeros, since it may name a group.
func ReadColumns(d Data, path string, names []string) ([][]string, Summary, error) {
	s := newSummarizer()
	columns := make([][]string, len(names))
	err := readTables(d, []string{path}, layout{extra: names}, s, func(t *sheet) error {
		for t.next() {
			// "Average" may be a rating, so only a last row is taken for totals.
			firstIsRead := slices.ContainsFunc(t.extra, func(f field) bool { return f.col == 0 })
			if !firstIsRead && t.isTotal(field{col: 0}) && t.Last() {
				t.drop("a row of totals")
				continue
			}
			for i, f := range t.extra {
				columns[i] = append(columns[i], t.cell(f))
			}
			s.Used++
		}
		return nil
	})
	if err != nil {
		return nil, Summary{}, err
	}
	if s.Used == 0 {
		return nil, Summary{}, noRows(s.finish(), []string{path}, "scores")
	}
	return columns, s.finish(), nil
}

func (t *sheet) cell(f field) string {
	if text := t.Text(f.col); len(text) > 1 && text[0] == '0' && strings.Trim(text, "0123456789") == "" {
		return t.id(f)
	}
	return t.label(f)
}
