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
// in another case, and that to one with other punctuation. Two equal matches are an error.
func (r *Reader) Column(name string) (int, error) {
	if name = strings.TrimSpace(name); name == "" {
		return -1, nil
	}
	for _, form := range []func(string) string{strings.TrimSpace, strings.ToLower, Fold} {
		found, want := -1, form(name)
		for i, h := range r.Header {
			if form(h) != want {
				continue
			}
			if found >= 0 {
				return -1, fmt.Errorf("%s: columns %d and %d are both named %q; rename or remove one", r.Place(r.headerLine), found+1, i+1, name)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	return -1, nil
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
	need [][]string
	best candidate
	wide []int // the filled cells of each row offered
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
		if slices.ContainsFunc(choices, func(name string) bool { return slices.Contains(names, Fold(name)) }) {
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
	if n := len(h.wide); c.met == 1 && c.filled > 1 && n > 0 && h.wide[n-1] >= c.filled {
		c.met = 0
	}
	h.wide = append(h.wide, c.filled)
	if c.beats(h.best) && (c.met > 0 || h.best.filled <= 2) {
		h.best = c
	}
	return h.found() || len(h.wide) > maxTitleRows
}

func (h *headerSearch) found() bool { return h.best.filled > 0 && h.best.met == len(h.need) }

func blank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
