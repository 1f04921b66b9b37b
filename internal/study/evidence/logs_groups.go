package evidence

import (
	"cmp"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// leastGroup is the number of students below which a group's figures would point to its students.
const leastGroup = 5

// LogGroup is how the model treats a group of students.
type LogGroup struct {
	heldout.Group
	Subset
	predictions []heldout.Case
	seed        uint64
}

// Groups leaves out any group that is too small.
func (o *Outcome) Groups() []LogGroup {
	members := map[heldout.Group][]heldout.Case{}
	for _, c := range o.Cases {
		for _, group := range c.Groups {
			members[group] = append(members[group], c)
		}
	}
	byName := func(a, b heldout.Group) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Value, b.Value))
	}
	var groups []LogGroup
	for _, group := range slices.SortedFunc(maps.Keys(members), byName) {
		if own := members[group]; len(lists.GroupBy(own, unitOf)) >= leastGroup {
			groups = append(groups, LogGroup{Group: group, Subset: o.subset(own), predictions: own, seed: o.Seed})
		}
	}
	return groups
}

// EstimateBias gives the group's bias an interval, with students as the unit of the bootstrap.
func (g LogGroup) EstimateBias() Estimate {
	interval := metrics.Bootstrap(lists.Map(g.predictions, unitOf), g.seed, func(rows []int) float64 {
		return meanOf(rows, func(i int) float64 { return bias(g.predictions[i]) })
	})
	return Estimate{Value: g.Bias, Interval: interval}
}
