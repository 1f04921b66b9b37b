package table

import (
	"cmp"
	"strings"
)

// Group is the part of a wide table that is about one question.
type Group []Cell

// Cell is the index of a column, or with -1 there, a text that is the same in every row.
type Cell struct {
	Column int
	Text   string
	// Or has the columns that stand in, in order, where Column is empty.
	Or []int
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
			for _, col := range cell.Or {
				grouped[col] = true
			}
		}
	}
	var header []string
	var columns []column
	for col, name := range r.Header {
		if !grouped[col] {
			u.kept = append(u.kept, col)
			header = append(header, name)
			columns = append(columns, r.columns[col])
		}
	}
	for i, name := range names {
		var long column
		if col := groups[0][i].Column; col >= 0 {
			long.unit = r.columns[col].unit
		}
		header = append(header, name)
		columns = append(columns, long)
	}
	r.Header = header
	r.columns = columns
	r.named = len(header)
	r.pull = u.read
	r.reshaped = true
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
			wide, err := u.pull()
			if err != nil {
				return row{}, err
			}
			u.wide = wide
			u.next = 0
		}
		long, empty := u.take(u.groups[u.next])
		u.next++
		if long.notData != "" {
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
	u.cells = u.cells[:0]
	empty = true
	for _, col := range u.kept {
		u.cells = append(u.cells, u.wide.cells[col])
	}
	for _, cell := range group {
		text := cell.Text
		if cell.Column >= 0 {
			text = u.wide.cells[cell.Column]
			for _, col := range cell.Or {
				text = cmp.Or(strings.TrimSpace(text), u.wide.cells[col])
			}
			empty = empty && strings.TrimSpace(text) == ""
		}
		u.cells = append(u.cells, text)
	}
	long = u.wide
	if long.wide == nil {
		long.wide = u.wide.cells
	}
	long.cells = u.cells
	return long, empty
}
