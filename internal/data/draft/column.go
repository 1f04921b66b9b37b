package draft

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// mostCodes is the most different words among a column's numbers that may each mean "unknown".
const mostCodes = 3

// column is what a sample shows of one column.
type column struct {
	index int
	// name is the one to write in an experiment, which tells it from others of the same name.
	name, folded string
	counts       map[string]int
	filled       int
	words        int
	numbers      []float64
	// codes has the cells that are neither numbers nor known ways to write "unknown".
	codes map[string]int

	notTime, notCredit bool
	// eitherOrder is set if its dates don't show whether the day comes first.
	eitherOrder bool
	// hasUnit is set if the file says what unit of time its numbers count.
	hasUnit bool
	// role is empty until it has been given one.
	role string
}

func newColumn(header []string, index int) *column {
	name := header[index]
	c := &column{index: index, name: name, folded: table.Fold(name), counts: map[string]int{}, codes: map[string]int{}}
	count := func(names []string) int {
		return len(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other != name }))
	}
	if count(header) > 1 {
		c.name = fmt.Sprintf("%s#%d", name, count(header[:index+1]))
	}
	return c
}

// add takes the column's cell of the reader's current row.
func (c *column) add(r *table.Reader, cell string) {
	if r.Unanswered(c.index) {
		return
	}
	c.counts[cell]++
	c.filled++
	c.words += len(strings.Fields(cell))
	x, err := strconv.ParseFloat(strings.Replace(strings.TrimSuffix(cell, "%"), ",", ".", 1), 64)
	if err == nil {
		c.numbers = append(c.numbers, x)
		if len(c.numbers) == 1 {
			_, assumed, err := r.Seconds(c.index, 0)
			c.hasUnit = err == nil && !assumed
		}
	} else {
		c.codes[cell]++
	}
	if !c.notCredit {
		_, err := r.Credit(c.index)
		c.notCredit = err != nil
	}
	if !c.notTime && !c.eitherOrder && cell != "-" {
		_, err := r.Time(c.index, 0)
		c.eitherOrder = errors.Is(err, table.ErrDateOrder)
		c.notTime = err != nil && !c.eitherOrder
	}
}

func (c *column) isNumeric() bool {
	return len(c.numbers) > 0 && len(c.codes) <= mostCodes && 2*len(c.numbers) > c.filled
}

func (c *column) isCredit() bool { return c.filled > 0 && !c.notCredit }

// isDate is for times that are spelled out, and so can't be ids or counts.
func (c *column) isDate() bool { return c.filled > 0 && !c.notTime && len(c.numbers) == 0 }

// isProse is for texts that people wrote each in their own words.
func (c *column) isProse() bool {
	return c.notTime && c.words >= 4*c.filled && len(c.counts) > min(c.filled/5, 50)
}

func (c *column) median() float64 {
	return slices.Sorted(slices.Values(c.numbers))[len(c.numbers)/2]
}

// unknowns lists the cells that seem to mean "unknown" among a column's numbers.
func (c *column) unknowns() []string {
	if !c.isNumeric() {
		return nil
	}
	return slices.Sorted(maps.Keys(c.codes))
}
