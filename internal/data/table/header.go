package table

import (
	"fmt"
	"slices"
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
		matches = r.matches(base)
		matches = matches[min(nth-1, len(matches)):min(nth, len(matches))]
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

// Names lists the columns that [Reader.Column] can find. They are the first of Header.
func (r *Reader) Names() []string { return r.Header[:r.named] }

// Stored lists the columns that the file itself holds. They are the first of Header, until [Reader.Unpivot].
func (r *Reader) Stored() []string { return r.stored }

func (r *Reader) matches(name string) (found []int) {
	if name == "" {
		return nil
	}
	for _, form := range []func(string) string{strings.TrimSpace, strings.ToLower, Fold} {
		want := form(name)
		for i, h := range r.Names() {
			if form(h) == want {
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

// candidate is a row that may be the header.
type candidate struct {
	index  int // among the rows offered
	met    int // the needs that it meets
	filled int // its cells that aren't empty
}

// headerSearch is offered a table's first rows. The header is the first that has every
// needed column. Failing that, it is the likeliest, so that the caller can say what is missing.
type headerSearch struct {
	need     [][]string // folded
	anyNames bool       // as Options.AnyNames
	best     candidate
	wide     []int // the filled cells of each row offered
}

// newSearch leaves out the needs that a constant column meets.
func (r *Reader) newSearch() headerSearch {
	search := headerSearch{anyNames: r.AnyNames}
	for _, choices := range r.Need {
		var folded []string
		for _, name := range choices {
			base, _ := cutOrdinal(name)
			folded = append(folded, Fold(name), Fold(base))
		}
		if !slices.ContainsFunc(r.constants, func(c constant) bool { return slices.Contains(folded, Fold(c.name)) }) {
			search.need = append(search.need, folded)
		}
	}
	return search
}

func (r *Reader) meetsNeeds(header []string) bool {
	search := r.newSearch()
	return search.rate(header).met == len(search.need)
}

func (h *headerSearch) rate(cells []string) candidate {
	c := candidate{index: len(h.wide)}
	names := make([]string, 0, len(cells))
	for _, cell := range cells {
		if name := Fold(cell); name != "" {
			names = append(names, name)
		}
	}
	c.filled = len(names)
	for _, choices := range h.need {
		if slices.ContainsFunc(choices, func(name string) bool { return slices.Contains(names, name) }) {
			c.met++
		}
	}
	return c
}

func (c candidate) beats(other candidate) bool {
	return c.met > other.met || c.met == other.met && c.filled > other.filled
}

// offer says whether the search is over.
func (h *headerSearch) offer(c candidate) bool {
	// One name proves little below a row that is as wide: it may be a student's answer.
	// If more are needed, it proves little below any such row.
	above := h.wide
	if len(h.need) == 1 {
		above = above[max(0, len(above)-1):]
	}
	if c.met == 1 && c.filled > 1 && len(above) > 0 && slices.Max(above) >= c.filled {
		c.met = 0
	}
	h.wide = append(h.wide, c.filled)
	if c.beats(h.best) && (c.met > 0 || h.best.filled <= 2) {
		h.best = c
	}
	return h.found() || len(h.wide) > maxTitleRows
}

func (h *headerSearch) found() bool {
	if h.anyNames && h.best.filled > 2 { // a title may fill two cells
		return true
	}
	return h.best.filled > 0 && h.best.met == len(h.need) && (len(h.need) > 0 || !h.anyNames)
}

func blank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
