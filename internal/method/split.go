package method

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/seed"
)

// Folds is the usual number of parts in cross-validation.
const Folds = 5

// Splitter places units, such as students, by a hash of their names. It never reads a label, so a held-out label says
// nothing of the others, and a unit keeps its place when others are added. Each purpose has a hash of its own.
type Splitter struct{ Seed uint64 }

// Position returns a unit's place, from 0 up to 1. Its name may have several parts.
func (s Splitter) Position(purpose string, name ...any) float64 {
	return seed.Uniform(s.Seed, append([]any{purpose}, name...)...)
}

// Order returns some units in the order of their positions.
func (s Splitter) Order(purpose string, units iter.Seq[string]) []string {
	positions := map[string]float64{}
	for unit := range units {
		positions[unit] = s.Position(purpose, unit)
	}
	return slices.SortedFunc(
		maps.Keys(positions),
		func(a, b string) int { return cmp.Compare(positions[a], positions[b]) },
	)
}

// Deal divides rows into up to [Folds] parts, given each row's unit. A unit's rows stay together, and the units are
// dealt in turn. One unit is too few, and gives no parts.
func Deal[Unit comparable](units []Unit) (parts [][]int) {
	partOf := map[Unit]int{}
	for row, unit := range units {
		if _, ok := partOf[unit]; !ok {
			partOf[unit] = len(partOf) % Folds
		}
		part := partOf[unit]
		if part == len(parts) {
			parts = append(parts, nil)
		}
		parts[part] = append(parts[part], row)
	}
	if len(parts) < 2 {
		return nil
	}
	return parts
}
