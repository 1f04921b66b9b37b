package table

import (
	"slices"
)

// candidate is a row that may be the header.
type candidate struct {
	index    int // among the rows offered
	needsMet int // the lists of Options.Need from which it has a name
	filled   int // its cells that aren't empty
}

// headerSearch is offered a table's first rows. The header is the first that has every
// needed column. Failing that, it is the likeliest, so that the caller can say what is missing.
type headerSearch struct {
	need     [][]string // folded
	anyNames bool       // as Options.AnyNames
	best     candidate
	widths   []int // the number of filled cells in each row offered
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
		meets := func(c constant) bool { return slices.Contains(folded, Fold(c.name)) }
		if !slices.ContainsFunc(r.constants, meets) {
			search.need = append(search.need, folded)
		}
	}
	return search
}

func (r *Reader) meetsNeeds(header []string) bool {
	search := r.newSearch()
	return search.rate(header).needsMet == len(search.need)
}

func (h *headerSearch) rate(cells []string) candidate {
	c := candidate{index: len(h.widths)}
	names := make([]string, 0, len(cells))
	for _, cell := range cells {
		if name := Fold(cell); name != "" {
			names = append(names, name)
		}
	}
	c.filled = len(names)
	for _, choices := range h.need {
		if slices.ContainsFunc(choices, func(name string) bool { return slices.Contains(names, name) }) {
			c.needsMet++
		}
	}
	return c
}

func (c candidate) beats(other candidate) bool {
	if c.needsMet != other.needsMet {
		return c.needsMet > other.needsMet
	}
	return c.filled > other.filled
}

// offer takes the next row, and keeps it if it is the best so far.
func (h *headerSearch) offer(c candidate) {
	// A row with just one of the needed names may be a row of data, in which a student happened to write that word.
	// So the name doesn't count if a row above is as wide. If only one name is needed, only the nearest row matters.
	above := h.widths
	if len(h.need) == 1 {
		above = above[max(0, len(above)-1):]
	}
	if c.needsMet == 1 && c.filled > 1 && len(above) > 0 && slices.Max(above) >= c.filled {
		c.needsMet = 0
	}
	h.widths = append(h.widths, c.filled)
	if c.beats(h.best) && (c.needsMet > 0 || h.best.filled <= 2) {
		h.best = c
	}
}

// done says whether there is no use in offering more rows.
func (h *headerSearch) done() bool { return h.found() || len(h.widths) > maxTitleRows }

func (h *headerSearch) found() bool {
	if h.anyNames && h.best.filled > 2 { // a title may fill two cells
		return true
	}
	if h.anyNames && len(h.need) == 0 {
		return false
	}
	return h.best.filled > 0 && h.best.needsMet == len(h.need)
}
