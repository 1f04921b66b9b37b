package evidence

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// leastGroup is the number of students below which a group's figures would point to its students.
const leastGroup = 5

// LogGroup is how the model treats the students who have one Value in a Column of groups.
type LogGroup struct {
	Column, Value string
	Subset
	predictions []dpa.Prediction
	seed        uint64
}

// Groups leaves out any group that is too small.
func (o *Outcome) Groups() []LogGroup {
	var groups []LogGroup
	for _, column := range slices.Sorted(maps.Keys(o.groups)) {
		groupOf := func(p dpa.Prediction) string { return o.groups[column][p.Score.Student] }
		members := lists.GroupBy(o.Predictions, groupOf)
		for _, value := range slices.Sorted(maps.Keys(members)) {
			predictions := members[value]
			if value == "" || len(lists.GroupBy(predictions, studentOf)) < leastGroup {
				continue
			}
			groups = append(groups, LogGroup{
				Column:      column,
				Value:       value,
				Subset:      o.subset(predictions),
				predictions: predictions,
				seed:        o.Config.Seed,
			})
		}
	}
	return groups
}

// EstimateBias gives the group's bias an interval, with students as the unit of the bootstrap.
func (g LogGroup) EstimateBias() Estimate {
	var students []string
	for _, p := range g.predictions {
		students = append(students, p.Score.Student)
	}
	interval := metrics.Bootstrap(students, g.seed, func(rows []int) float64 {
		return meanOf(rows, func(i int) float64 { return bias(g.predictions[i]) })
	})
	return Estimate{Value: g.Bias, Interval: interval}
}
