package input

import (
	"fmt"
	"math"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

func parseFinite(text string) (float64, bool) {
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !math.IsInf(f, 0) && !math.IsNaN(f)
}

// replaces says whether a later score takes the place of an earlier one, under a value of data.duplicates.
func replaces(keep string, earlier, later float64) bool {
	return keep == keepLast || (keep == keepHighest && later > earlier)
}

// scoreKind tells whether some scores are numbers or labels. It describes the first cell of each kind, if there is one.
type scoreKind struct{ firstNumber, firstLabel string }

// add notes a score in the current row, and fails once there have been both kinds. others names the scores in an error.
func (k *scoreKind) add(t *boundTable, f field, score, others string) error {
	first := &k.firstLabel
	if _, ok := parseFinite(score); ok {
		first = &k.firstNumber
	}
	if *first == "" {
		*first = fmt.Sprintf("%s: %s %.40q", t.here(), t.Header[f.col], score)
	}
	if k.firstLabel != "" && k.firstNumber != "" {
		return fmt.Errorf("%s is not a number, unlike %s (%s); correct it, or list it in data.missing to skip it",
			k.firstLabel, others, k.firstNumber)
	}
	return nil
}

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
	key := itemScore{item, score}
	if c.first[key] == "" {
		c.first[key] = cell()
	}
}

// addCell records a score in the current row.
func (c *scoreCells) addCell(t *boundTable, f field, item string, score float64) {
	c.add(item, score, func() string { return string(t.here()) + ": " + t.Header[f.col] })
}

// check refuses a score that is off its declared scale, or that has no such scale and is an outlier.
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
