package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// leak says that one feature's value tells another's, in this log.
type leak struct{ by, of string }

// findLeaks adds to each feature's Reveals what the data shows that it gives away:
// a table from its values, made on half the rows, removes 95% of the mistakes that always
// guessing the other feature's commonest value makes on the other half.
func findLeaks(c *logs.Codebook, data pretrain.Sequences) (found []leak) {
	coarse := make([][]int32, len(c.Features))
	for j, column := range data.Columns {
		for at := range data.Positions() {
			coarse[j] = append(coarse[j], bin(column, at))
		}
	}
	for of, target := range c.Features {
		if target.Name == logs.FeatureDifficulty {
			continue // an exercise's id tells it only once that is learned, so the id needn't be hidden with the answers
		}
		guessing := mistakes(make([]int32, len(coarse[of])), coarse[of])
		for by := range c.Features {
			f := &c.Features[by]
			if by != of && guessing >= 40 && !slices.Contains(f.Reveals, target.Name) && mistakes(coarse[by], coarse[of]) <= guessing/20 {
				f.Reveals, found = append(f.Reveals, target.Name), append(found, leak{f.Name, target.Name})
			}
		}
	}
	return found
}

// bin returns a value's id, or a number's twentieth with exactly 0 apart. It is -1 if unknown.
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

// mistakes counts the known targets that are not the commonest one for their clue in the other half of the rows.
func mistakes(clues, targets []int32) (wrong int) {
	// Rows are halved by a hash of their number, so that no cycle in the data lines up with it.
	learn := func(i int) bool { return uint32(i)*0x9e3779b1>>31 == 0 }
	counts, best := map[[2]int32]int{}, map[int32]int32{}
	for i, target := range targets {
		if pair := [2]int32{clues[i], target}; learn(i) && target >= 0 {
			if counts[pair]++; counts[pair] >= counts[[2]int32{clues[i], best[clues[i]]}] {
				best[clues[i]] = target
			}
		}
	}
	for i, target := range targets {
		if !learn(i) && target >= 0 && best[clues[i]] != target {
			wrong++
		}
	}
	return wrong
}
