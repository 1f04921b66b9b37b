package drift

import (
	"math"
	"slices"
)

const (
	// FalseAlarms is the most that the chance of any alarm can be, if the new cases are drawn as the earlier ones were.
	FalseAlarms = 0.05
	// LeastChange is how far a share must move to raise an alarm, however sure it is that it moved.
	LeastChange = 0.05
)

// A Pair has the summaries of one group's earlier cases, which may be nil, and of its new ones.
type Pair struct {
	Earlier, New *Summary
}

// A Change describes one measure by the share of cases that moved most surely.
type Change struct {
	Measure string `json:"measure"`
	// Condition says which cases the shares count, as in "at least 40".
	Condition string  `json:"condition"`
	Expected  float64 `json:"expected"`
	Observed  float64 `json:"observed"`
	// P is the p-value, raised to allow for every other test that was made.
	P     float64 `json:"p"`
	Alarm bool    `json:"alarm"`
}

// Compare returns a change for each measure that both sides have. Several pairs are taken together, each against its
// own earlier cases, so that another mix of groups is no change. The weight is this call's share of [FalseAlarms].
func Compare(pairs []Pair, weight float64) []Change {
	changes := []Change{}
	measures := sharedMeasures(pairs)
	for _, measure := range measures {
		conditions, tables := tabulate(pairs, measure)
		tests := 0
		for _, condition := range conditions {
			if slices.ContainsFunc(tables[condition], table.varies) {
				tests++
			}
		}
		bonferroni := float64(max(1, tests)*len(measures)) / weight
		var candidates []Change
		for _, condition := range conditions {
			c := Change{Measure: measure, Condition: condition}
			c.Expected, c.Observed = shares(tables[condition])
			c.P = min(1, bonferroni*exactP(tables[condition]))
			c.Alarm = c.P < FalseAlarms && c.size() >= LeastChange
			candidates = append(candidates, c)
		}
		if len(candidates) > 0 {
			changes = append(changes, mostTelling(candidates))
		}
	}
	return changes
}

func (c Change) size() float64 { return math.Abs(c.Observed - c.Expected) }

// mostTelling prefers an alarm, then the smaller p-value, and then the larger change.
func mostTelling(changes []Change) Change {
	best := changes[0]
	for _, c := range changes[1:] {
		better := c.size() > best.size()
		if c.Alarm != best.Alarm {
			better = c.Alarm
		} else if c.P != best.P {
			better = c.P < best.P
		}
		if better {
			best = c
		}
	}
	return best
}

func sharedMeasures(pairs []Pair) (measures []string) {
	for _, pair := range pairs {
		for _, h := range pair.New.Histograms {
			if h.matches(pair.Earlier.Find(h.Measure)) && !slices.Contains(measures, h.Measure) {
				measures = append(measures, h.Measure)
			}
		}
	}
	return measures
}

// tabulate returns the conditions by which a measure can be split, and for each a table from every pair that has it.
func tabulate(pairs []Pair, measure string) (conditions []string, tables map[string][]table) {
	tables = map[string][]table{}
	for _, pair := range pairs {
		now := pair.New.Find(measure)
		earlier := pair.Earlier.Find(measure)
		if now == nil || !now.matches(earlier) {
			continue
		}
		earlierSplits := earlier.splits()
		for i, s := range now.splits() {
			if tables[s.condition] == nil {
				conditions = append(conditions, s.condition)
			}
			tables[s.condition] = append(tables[s.condition], table{
				earlierMet: earlierSplits[i].count,
				earlier:    earlier.Total(),
				newMet:     s.count,
				new:        now.Total(),
			})
		}
	}
	return conditions, tables
}

// shares returns the share of new cases that would meet a condition at each table's earlier rate, and that which does.
func shares(tables []table) (expected, observed float64) {
	cases := 0.0
	for _, t := range tables {
		cases += float64(t.new)
		expected += float64(t.new) * float64(t.earlierMet) / float64(t.earlier)
		observed += float64(t.newMet)
	}
	return expected / cases, observed / cases
}
