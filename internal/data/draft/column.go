package draft

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

// mostCodes is the most different words among a column's numbers that may each mean "unknown".
const mostCodes = 3

// unspaced matches a character of a script that puts no spaces between words. About two of them make a word.
var unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]`)

// column is what a sample shows of one column.
type column struct {
	index int
	// name is the one to write in an experiment, which tells it from others of the same name.
	name, folded string
	// counts has the number of rows with each value.
	counts map[string]int
	// filled is the number of cells that have a value, and words is the number of words in them all.
	filled, words int
	numbers       []float64
	// codes has the cells that are neither numbers nor known ways to write "unknown".
	codes map[string]int

	// These are set once a cell can't be read as a time, and once one can't be read as a credit.
	hasNonTime, hasNonCredit bool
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
		return len(lists.Filter(names, func(other string) bool { return other == name }))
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
	c.words += len(strings.Fields(cell)) + len(unspaced.FindAllStringIndex(cell, -1))/2
	points, _ := table.CutOutOf(cell)
	number := strings.Replace(strings.TrimSuffix(points, "%"), ",", ".", 1)
	x, err := strconv.ParseFloat(number, 64)
	if err == nil {
		c.numbers = append(c.numbers, x)
		if len(c.numbers) == 1 {
			_, assumed, err := r.Seconds(c.index, 0)
			c.hasUnit = err == nil && !assumed
		}
	} else if points != "" {
		c.codes[cell]++
	}
	if !c.hasNonCredit {
		_, err := r.Credit(c.index)
		c.hasNonCredit = err != nil
	}
	if !c.hasNonTime && !c.eitherOrder && cell != "-" {
		_, err := r.Time(c.index, 0)
		c.eitherOrder = errors.Is(err, table.ErrDateOrder)
		c.hasNonTime = err != nil && !c.eitherOrder
	}
}

func (c *column) isNumeric() bool {
	return len(c.numbers) > 0 && len(c.codes) <= mostCodes && 2*len(c.numbers) > c.filled
}

func (c *column) isCredit() bool { return c.filled > 0 && !c.hasNonCredit }

// isDate is for times that are spelled out, and so can't be ids or counts.
func (c *column) isDate() bool { return c.filled > 0 && !c.hasNonTime && len(c.numbers) == 0 }

// hasSentences says whether its cells have four words or more, on average.
func (c *column) hasSentences() bool { return c.words >= 4*c.filled }

// repeats says whether some value is in several rows.
func (c *column) repeats() bool { return len(c.counts) < c.filled }

// isProse is for texts that people wrote each in their own words.
func (c *column) isProse() bool {
	return !input.IsPersonal(c.name) && c.hasNonTime && c.hasSentences() && len(c.counts) > min(c.filled/5, 50)
}

func median(numbers []float64) float64 {
	return slices.Sorted(slices.Values(numbers))[len(numbers)/2]
}

// unknowns lists the cells that seem to mean "unknown" among a column's numbers. One with a digit is more
// likely a mistyped number.
func (c *column) unknowns() []string {
	if !c.isNumeric() {
		return nil
	}
	hasDigit := func(code string) bool { return strings.ContainsFunc(code, unicode.IsDigit) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.codes)), hasDigit)
}

func namesOf(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// isYesNo is for an outcome such as passing a course.
func (c *column) isYesNo() bool {
	return c.isCredit() && len(c.counts) == 2 &&
		!slices.ContainsFunc(c.numbers, func(x float64) bool { return x != 0 && x != 1 })
}

// isLevels is for marks on a short scale, such as those of a rubric's criterion.
func (c *column) isLevels() bool {
	const mostLevels = 11
	return c.isNumeric() && len(c.counts) > 1 && len(c.counts) <= mostLevels && slices.Max(c.numbers) < mostLevels
}
