package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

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

// GroupFlags is what comes to a group of flagging the students with the highest probabilities.
type GroupFlags struct {
	// Flagged is the share of the group. FalseAlarms is that of its noes who are flagged, and Missed that of its yeses
	// who aren't.
	Flagged, FalseAlarms, Missed float64
}

// GroupFlagShare is the share of all the students who are flagged, for [LogGroup.Flags].
const GroupFlagShare = 0.2

// Flags takes the lowest probability that is flagged.
func (g LogGroup) Flags(threshold float64) GroupFlags {
	isFlagged := func(c heldout.Case) bool { return prediction(c) >= threshold }
	byTruth := lists.GroupBy(g.predictions, trueScore)
	return GroupFlags{
		Flagged:     shareOf(g.predictions, isFlagged),
		FalseAlarms: shareOf(byTruth[0], isFlagged),
		Missed:      1 - shareOf(byTruth[1], isFlagged),
	}
}

// GroupThreshold returns the lowest probability among the [GroupFlagShare] of the students.
func (o *Outcome) GroupThreshold() float64 { return o.Flag([]float64{GroupFlagShare})[0].Threshold }

// Biased is a group whose bias exceeds that of the others in its column by Gap.
type Biased struct {
	heldout.Group
	Gap float64
}

// BiasedGroups lists those whose gap is over a tenth of the true values' deviation, and more than luck would explain
// among so many groups.
func (o *Outcome) BiasedGroups() (biased []Biased) {
	const leastGap, falseAlarms = 0.1, 0.05
	groups := o.Groups()
	deviation := stat.PopStdDev(lists.Map(o.Cases, trueScore), nil)
	for _, g := range groups {
		others := lists.Filter(o.Cases, func(c heldout.Case) bool {
			return slices.ContainsFunc(
				c.Groups,
				func(own heldout.Group) bool { return own.Column == g.Column && own != g.Group },
			)
		})
		own, rest := biasesOfUnits(g.predictions), biasesOfUnits(others)
		if len(own) < leastToJudge || len(rest) < leastToJudge {
			continue
		}
		gap := stat.Mean(own, nil) - stat.Mean(rest, nil)
		luck := math.Sqrt(stat.Variance(own, nil)/float64(len(own)) + stat.Variance(rest, nil)/float64(len(rest)))
		isClear := math.Erfc(math.Abs(gap)/luck/math.Sqrt2) < falseAlarms/float64(len(groups))
		if isClear && math.Abs(gap) > leastGap*deviation {
			biased = append(biased, Biased{g.Group, gap})
		}
	}
	return biased
}

func biasesOfUnits(cases []heldout.Case) []float64 {
	units := lists.GroupBy(cases, unitOf)
	return lists.Map(slices.Sorted(maps.Keys(units)), func(unit string) float64 { return meanOf(units[unit], bias) })
}
