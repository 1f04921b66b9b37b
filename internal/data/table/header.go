package table

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold reduces a column's name to its letters and digits in lower case, so that
// "Elapsed Time" is elapsed_time.
func Fold(name string) string {
	folded := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
	if folded == "" {
		return strings.TrimSpace(name)
	}
	return folded
}

// Column gives the index of the named column, or -1. An exact match is preferred to one
// in another case, and that to one with other punctuation. Two equal matches are an error,
// unless the name says which it means, as "Skill#2" does.
func (r *Reader) Column(name string) (int, error) {
	name = strings.TrimSpace(name)
	matches := r.matches(name)
	if base, nth := cutOrdinal(name); nth > 0 && len(matches) == 0 {
		if alike := r.matches(base); nth <= len(alike) {
			return alike[nth-1], nil
		}
	}
	switch len(matches) {
	case 0:
		return -1, nil
	case 1:
		return matches[0], nil
	}
	return -1, fmt.Errorf("%s: columns %d and %d are both named %q; "+
		"rename one, or in data.columns write %q for the first",
		r.Place(r.headerLine), matches[0]+1, matches[1]+1, name, name+"#1")
}

// Columns is [Reader.Column] for a name that several columns may have.
func (r *Reader) Columns(name string) []int {
	if col, _ := r.Column(name); col >= 0 {
		return []int{col}
	}
	return r.matches(strings.TrimSpace(name))
}

// Names lists the columns that [Reader.Column] can find. They are the first of Header.
func (r *Reader) Names() []string { return r.Header[:r.named] }

// Stored lists the columns that the file itself holds. They are the first of Header, until [Reader.Unpivot].
func (r *Reader) Stored() []string { return r.stored }

// StoredRow returns a copy of the current row's cell in each of the [Reader.Stored] columns, after the column's name.
func (r *Reader) StoredRow() [][2]string {
	cells := r.row.cells
	if r.row.wide != nil {
		cells = r.row.wide
	}
	pairs := make([][2]string, len(r.stored))
	for col, name := range r.stored {
		pairs[col] = [2]string{name, strings.Clone(r.formats.shown(cells[col]))}
	}
	return pairs
}

func (r *Reader) matches(name string) (found []int) {
	if name == "" {
		return nil
	}
	for _, normalize := range []func(string) string{strings.TrimSpace, strings.ToLower, Fold} {
		want := normalize(name)
		for i, h := range r.Names() {
			if normalize(h) == want {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// cutOrdinal splits a name such as "Skill#2". Any other has the number 0.
func cutOrdinal(name string) (base string, nth int) {
	i := strings.LastIndexByte(name, '#')
	if i < 0 || !allDigits(name[i+1:]) {
		return name, 0
	}
	return strings.TrimSpace(name[:i]), atoi(name[i+1:])
}
