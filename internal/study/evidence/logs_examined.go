package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// Driver is something that moves a model's predictions.
type Driver struct {
	Name string
	// Effect is the mean size of its effect, and Largest the share of students for whom it is the largest.
	Effect, Largest float64
}

// Factor is one thing that moved one prediction.
type Factor struct {
	Name   string
	Effect float64
}

// Drivers returns the factors that moved some predictions most, given each prediction's with the largest first.
func Drivers(explanations [][]Factor) []Driver {
	const most = 10
	count := float64(len(explanations))
	byName := map[string]Driver{}
	for _, explanation := range explanations {
		for rank, factor := range explanation {
			if strings.HasPrefix(factor.Name, "correct in part ") { // a share of correct, which differs by student
				continue
			}
			driver := byName[factor.Name]
			driver.Name = factor.Name
			driver.Effect += math.Abs(factor.Effect) / count
			if rank == 0 {
				driver.Largest += 1 / count
			}
			byName[factor.Name] = driver
		}
	}
	drivers := slices.SortedFunc(maps.Values(byName), func(a, b Driver) int {
		return cmp.Or(cmp.Compare(b.Effect, a.Effect), cmp.Compare(a.Name, b.Name))
	})
	return drivers[:min(len(drivers), most)]
}
