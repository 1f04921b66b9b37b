package sciedbert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/seed"
)

// fold is one division of the answers. Only cross-validation has more than one.
type fold struct {
	// name is empty unless there are several.
	name                    string
	train, validation, test []Scored
}

// label tells a stage of this fold from the same stage of another.
func (f fold) label(stage string) string {
	if f.name == "" {
		return stage
	}
	return stage + "-fold-" + f.name
}

// labelled returns the answers that the fold may learn from.
func (f fold) labelled() []Scored { return slices.Concat(f.train, f.validation) }

// folds divides the data. The outcome depends only on the data, the seed, the split and
// the share of labels, so arms that differ in anything else are compared on the same answers.
func (c Config) folds(d Data) []fold {
	folds := []fold{{train: d.Train, test: d.Test}}
	if n := c.Split.Folds; n > 0 {
		folds = make([]fold, n)
		for i := range folds {
			folds[i].name = strconv.Itoa(i + 1)
			folds[i].train, folds[i].test = divide(d.Train, c.Seed, "test", func(rank int) bool { return rank%n == i })
		}
	} else if len(d.Test) == 0 {
		folds[0].train, folds[0].test = divide(d.Train, c.Seed, "test", evenly(cmp.Or(c.Split.Test, 0.2)))
	}
	for i := range folds {
		f := &folds[i]
		f.train, _ = divide(f.train, c.Seed, "labels", evenly(1-c.Finetune.Labels))
		f.train, f.validation = divide(f.train, c.Seed, "validation", evenly(c.Split.Validation))
	}
	return folds
}

// evenly picks a share of the ranks, spread evenly.
func evenly(share float64) func(rank int) bool {
	return func(rank int) bool { return math.Round(float64(rank+1)*share) > math.Round(float64(rank)*share) }
}

// divide ranks each item's answers by score, with ties in random order, and takes those that
// pick chooses. An item always keeps one answer. Both results are in the order of the input.
func divide(answers []Scored, from uint64, purpose string, pick func(rank int) bool) (kept, taken []Scored) {
	rows := map[string][]int{}
	for i, a := range answers {
		rows[a.Item] = append(rows[a.Item], i)
	}
	picked := make([]bool, len(answers))
	for _, item := range slices.Sorted(maps.Keys(rows)) {
		ranked := rows[item]
		seed.Rand(from, purpose, item).Shuffle(len(ranked), func(i, j int) { ranked[i], ranked[j] = ranked[j], ranked[i] })
		slices.SortStableFunc(ranked, func(i, j int) int { return compareNames(answers[i].Score, answers[j].Score) })
		left := len(ranked)
		for rank, row := range ranked {
			if picked[row] = left > 1 && pick(rank); picked[row] {
				left--
			}
		}
	}
	for i, a := range answers {
		if picked[i] {
			taken = append(taken, a)
		} else {
			kept = append(kept, a)
		}
	}
	return kept, taken
}

// compareNames puts numbers first, by value, and then other names.
func compareNames(a, b string) int {
	rank := func(name string) float64 {
		if x, ok := number(name); ok {
			return x
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

func byItem(answers []Scored) map[string][]Scored {
	grouped := map[string][]Scored{}
	for _, a := range answers {
		grouped[a.Item] = append(grouped[a.Item], a)
	}
	return grouped
}
