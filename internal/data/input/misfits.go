package input

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// scoreCells gathers each item's scores with their places, to refuse one that doesn't fit the rest.
type scoreCells struct {
	items  []string
	scores map[string][]float64
	// first has the cell in which an item first had a score.
	first map[itemScore]string
}

type itemScore struct {
	item  string
	score float64
}

func newScoreCells() *scoreCells {
	return &scoreCells{scores: map[string][]float64{}, first: map[itemScore]string{}}
}

// add records a score. cell describes where it is, and is called only if need be.
func (c *scoreCells) add(item string, score float64, cell func() string) {
	if c.scores[item] == nil {
		c.items = append(c.items, item)
	}
	c.scores[item] = append(c.scores[item], score)
	if key := (itemScore{item, score}); c.first[key] == "" {
		c.first[key] = cell()
	}
}

// addCell records a score in the current row.
func (c *scoreCells) addCell(t *sheet, f field, item string, score float64) {
	c.add(item, score, func() string { return t.Place(t.Line()) + ": " + t.Header[f.col] })
}

// check refuses a score that is off its declared scale, or without one is a stray.
func (c *scoreCells) check(d Data) error {
	scales, err := metrics.NewScales(d.Scale, d.Scales)
	if err != nil {
		return err
	}
	for _, item := range c.items {
		if i, complaint := scales.Misfit(item, c.scores[item]); i >= 0 {
			score := c.scores[item][i]
			return fmt.Errorf("%s %q %s", c.first[itemScore{item, score}], table.FormatNumber(score), complaint)
		}
	}
	return nil
}
