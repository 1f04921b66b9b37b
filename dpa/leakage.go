package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// leak says that, in this log, the value of the feature "by" tells the value of the feature "of".
type leak struct{ by, of string }

const (
	// A feature leaks another if knowing it makes the mistakes in predicting the other leakFactor times fewer.
	leakFactor = 20
	// minMistakes must be made without that knowledge, or else too little could be gained to tell.
	minMistakes = 40
)

// findLeaks finds the features that a sample shows to leak others, and adds those to their Reveals.
func findLeaks(c *logs.Codebook, sample pretrain.Sequences) (found []leak) {
	binned := make([][]int32, len(c.Features))
	for j, column := range sample.Columns {
		for at := range sample.Positions() {
			binned[j] = append(binned[j], bin(column, at))
		}
	}
	for of, target := range c.Features {
		if target.Name == logs.FeatureDifficulty {
			continue // An exercise's id tells it only once that is learned, so the id needn't be hidden with it.
		}
		noClues := make([]int32, len(binned[of]))
		unaided := mistakes(noClues, binned[of])
		if unaided < minMistakes {
			continue
		}
		for by := range c.Features {
			clue := &c.Features[by]
			if by == of || slices.Contains(clue.Reveals, target.Name) {
				continue
			}
			if mistakes(binned[by], binned[of]) <= unaided/leakFactor {
				clue.Reveals = append(clue.Reveals, target.Name)
				found = append(found, leak{by: clue.Name, of: target.Name})
			}
		}
	}
	return found
}

// bin returns a value's id. A number falls in one of twenty bins, and exactly 0 in a bin of its own.
// An unknown value gives −1.
func bin(c pretrain.Column, at int) int32 {
	switch {
	case c.States[at] != pretrain.Present:
		return -1
	case len(c.IDs) > 0:
		return c.IDs[at]
	case c.Values[at] == 0:
		return 0
	}
	return 1 + int32(c.Values[at]*20)
}

// mistakes learns the commonest target for each clue from half of the rows. It returns the number of known
// targets in the other half that this gets wrong.
func mistakes(clues, targets []int32) (wrong int) {
	// Rows are halved by a hash of their number, so that no cycle in the data lines up with the halves.
	isLearned := func(i int) bool { return uint32(i)*0x9e3779b1>>31 == 0 }
	type pair struct{ clue, target int32 }
	counts := map[pair]int{}
	commonest := map[int32]int32{}
	for i, target := range targets {
		if !isLearned(i) || target < 0 {
			continue
		}
		clue := clues[i]
		counts[pair{clue, target}]++
		if counts[pair{clue, target}] >= counts[pair{clue, commonest[clue]}] {
			commonest[clue] = target
		}
	}
	for i, target := range targets {
		if !isLearned(i) && target >= 0 && commonest[clues[i]] != target {
			wrong++
		}
	}
	return wrong
}
