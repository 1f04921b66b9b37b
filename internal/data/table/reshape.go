package table

import (
	"slices"
	"strings"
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

// Derive adds a column whose cells are made from those of others, which are trimmed, and returns its index.
// It must be called before Next.
func (r *Reader) Derive(name string, from []int, combine func(cells []string) string) int {
	pull, picked := r.pull, make([]string, len(from))
	r.pull = func() (row, error) {
		next, err := pull()
		if err != nil {
			return next, err
		}
		for i, col := range from {
			picked[i] = strings.TrimSpace(next.cells[col])
		}
		next.cells = append(next.cells, combine(picked))
		return next, nil
	}
	var derived column
	if len(from) > 0 {
		derived.unit = r.columns[from[0]].unit
	}
	r.Header, r.columns = append(r.Header, name), append(r.columns, derived)
	return len(r.Header) - 1
}

// Group is the part of a wide table that is about one question.
type Group []Cell

// Cell is the index of a column, or with -1 there, a text that is the same in every row.
type Cell struct {
	Column int
	Text   string
}

// Unpivot makes a wide table long. Each row becomes a row for each group, with the columns that are in no group
// and then the group's cells under these names. With skipEmpty, a group that is empty in a row gives no row.
// It must be called before Derive and Next.
func (r *Reader) Unpivot(names []string, groups []Group, skipEmpty bool) {
	u := &unpivot{pull: r.pull, groups: groups, next: len(groups), skipEmpty: skipEmpty}
	grouped := map[int]bool{}
	for _, group := range groups {
		for _, cell := range group {
			grouped[cell.Column] = true
		}
	}
	var header []string
	var columns []column
	for col, name := range r.Header {
		if !grouped[col] {
			u.kept, header, columns = append(u.kept, col), append(header, name), append(columns, r.columns[col])
		}
	}
	for i, name := range names {
		var long column
		if col := groups[0][i].Column; col >= 0 {
			long.unit = r.columns[col].unit
		}
		header, columns = append(header, name), append(columns, long)
	}
	r.Header, r.columns, r.named, r.pull = header, columns, len(header), u.read
}

type unpivot struct {
	pull      func() (row, error)
	kept      []int
	groups    []Group
	skipEmpty bool

	wide  row
	next  int // the group of wide that comes next
	cells []string
}

func (u *unpivot) read() (row, error) {
	for {
		if u.next == len(u.groups) {
			var err error
			if u.wide, err = u.pull(); err != nil {
				return row{}, err
			}
			u.next = 0
		}
		long, empty := u.take(u.groups[u.next])
		u.next++
		if long.stray != "" {
			u.next = len(u.groups)
			return long, nil
		}
		if !empty || !u.skipEmpty {
			return long, nil
		}
	}
}

// take makes a group's row, and says whether all the group's columns are empty in it.
func (u *unpivot) take(group Group) (long row, empty bool) {
	u.cells, empty = u.cells[:0], true
	for _, col := range u.kept {
		u.cells = append(u.cells, u.wide.cells[col])
	}
	for _, cell := range group {
		text := cell.Text
		if cell.Column >= 0 {
			text = u.wide.cells[cell.Column]
			empty = empty && strings.TrimSpace(text) == ""
		}
		u.cells = append(u.cells, text)
	}
	long = u.wide
	long.cells = u.cells
	return long, empty
}
