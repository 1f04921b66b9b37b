package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
)

// Comparison is how the arms of an experiment stand, whatever its kind.
type Comparison struct {
	Arms []*Arm
	// Best is the arm to ship.
	Best *Arm
	// Differences has each arm against its baselines, and then against each other arm that had the same test.
	Differences []Difference
}

// Study is the evidence of a whole experiment. Add every arm in order, call [Study.Compare], and once the model to
// ship has been examined, [Study.Conclude].
type Study[E Kind[E]] struct {
	Comparison
	// Trained has the evidence of each of the Arms, and Shipped that of the Best.
	Trained []*Trained[E]
	Shipped *Trained[E]
}

// Add adds an arm, which becomes the one to ship if it beats those before it.
func (s *Study[E]) Add(t *Trained[E]) {
	s.Arms = append(s.Arms, t.Arm)
	s.Trained = append(s.Trained, t)
	if s.Best == nil || t.beats(s.Best) {
		s.Best = t.Arm
		s.Shipped = t
	}
}

// Conclude fills in each arm's Rows.
func (s *Study[E]) Conclude() {
	for _, t := range s.Trained {
		t.Rows = t.rows()
	}
}

// Compare finds the Differences, and corrects them for their number.
func (s *Study[E]) Compare() {
	var distinct []Difference
	for _, t := range s.Trained {
		for _, d := range t.Pooled.AgainstBaselines() {
			d.Arm = t.Name
			d.seeds = seedNoiseOf(t.Arm)
			distinct = append(distinct, d)
		}
	}
	distinct = append(distinct, s.comparePairs()...)
	distinct = lists.Filter(distinct, func(d Difference) bool { return !math.IsNaN(d.Value) })
	correct(distinct)

	s.Differences = slices.Clone(distinct)
	for _, d := range distinct {
		if d.OtherArm != "" {
			s.Differences = append(s.Differences, d.reversed())
		}
	}
	s.sortDifferences()
}

// comparePairs compares each pair of arms once.
func (s *Study[E]) comparePairs() []Difference {
	var differences []Difference
	for i, earlier := range s.Trained {
		for _, later := range s.Trained[i+1:] {
			if !earlier.SameTest(later.Arm) || !earlier.Tested() {
				continue
			}
			one, other := earlier, later
			if later.Repeats > earlier.Repeats { // so that every repeat is counted
				one, other = later, earlier
			}
			d := one.Pooled.AgainstModel(other.Pooled)
			d.Arm = one.Name
			d.OtherArm = other.Name
			d.seeds = seedNoiseOf(one.Arm, other.Arm)
			differences = append(differences, d)
		}
	}
	return differences
}

// sortDifferences puts them in the order of the arms, with each arm's baselines first.
func (c *Comparison) sortDifferences() {
	place := map[string]int{} // a baseline has no other arm, and so the place 0
	for i, a := range c.Arms {
		place[a.Name] = i + 1
	}
	slices.SortStableFunc(c.Differences, func(a, b Difference) int {
		return cmp.Or(place[a.Arm]-place[b.Arm], place[a.OtherArm]-place[b.OtherArm])
	})
}

// DifferencesOf returns one arm's comparisons.
func (c *Comparison) DifferencesOf(a *Arm) []Difference {
	return lists.Filter(c.Differences, func(d Difference) bool { return d.Arm == a.Name })
}

// Pairs counts the pairs of arms that were compared.
func (c *Comparison) Pairs() int {
	return len(lists.Filter(c.Differences, func(d Difference) bool { return d.OtherArm != "" })) / 2
}

// Candidates counts the arms from which the best was picked by validation data.
func (c *Comparison) Candidates() int {
	return len(lists.Filter(c.Arms, func(a *Arm) bool { return a.Rivals(c.Best) && a.Labels == c.Best.Labels }))
}
