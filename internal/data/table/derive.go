package table

import (
	"slices"
)

// These columns are not in a file. They hold the name of a workbook's sheet, and the [File.Stem].
const (
	SheetColumn = "sheet"
	FileColumn  = "file"
)

// constant is a column that has one value in the whole table.
type constant struct{ name, value string }

func (r *Reader) asksFor(name string) bool {
	return slices.ContainsFunc(r.names(), func(other string) bool { return Fold(other) == name })
}

func (r *Reader) setConstant(c constant) {
	r.constants = slices.DeleteFunc(r.constants, func(other constant) bool { return other.name == c.name })
	r.constants = append(r.constants, c)
}

// addConstants adds those that the table has no column of its own for.
func (r *Reader) addConstants() {
	for _, c := range r.constants {
		if !slices.ContainsFunc(r.stored, func(name string) bool { return Fold(name) == Fold(c.name) }) {
			r.Derive(c.name, nil, func([]string) string { return c.value })
		}
	}
}

// Derive adds a column whose cells are made from the texts of others, and returns its index.
// It must be called before Next.
func (r *Reader) Derive(name string, from []int, combine func(cells []string) string) int {
	return r.derive(name, from, r.textOf, combine)
}

// DeriveValue is Derive for cells that are numbers or times, whatever a spreadsheet shows of them.
func (r *Reader) DeriveValue(name string, from []int, combine func(cells []string) string) int {
	return r.derive(name, from, func(cell string) string { return r.trim(r.formats.meant(cell)) }, combine)
}

func (r *Reader) derive(name string, from []int, read func(string) string, combine func([]string) string) int {
	pull := r.pull
	picked := make([]string, len(from))
	r.pull = func() (row, error) {
		next, err := pull()
		if err != nil {
			return next, err
		}
		for i, col := range from {
			picked[i] = read(next.cells[col])
		}
		cell := combine(picked)
		if r.formats != nil { // A cell that is passed on keeps its format.
			if i := slices.Index(picked, cell); i >= 0 {
				cell = next.cells[from[i]]
			}
		}
		next.cells = append(next.cells, cell)
		return next, nil
	}
	var derived column
	if len(from) > 0 {
		derived.unit = r.columns[from[0]].unit
	}
	r.Header = append(r.Header, name)
	r.columns = append(r.columns, derived)
	return len(r.Header) - 1
}
