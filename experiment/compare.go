package experiment

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
)

// sameTest reports whether two arms' test figures measure the same thing.
func (o *outcome) sameTest(other *outcome) bool { return o.test == other.test }

// rivals reports whether one of two arms may be shipped in the other's place. Seeds are not rivals, since the luckiest would ship.
func (o *outcome) rivals(other *outcome) bool { return o.sameTest(other) && o.seed == other.seed }

// beats reports whether an arm should ship instead of the best so far. More labels win outright,
// since fewer also mean a smaller validation set, on which an arm may be lucky.
func (o *outcome) beats(best *outcome) bool {
	switch {
	case !o.rivals(best):
		return false
	case o.labels != best.labels:
		return o.labels > best.labels
	}
	return o.validation < best.validation || math.IsNaN(best.validation)
}

// chosenAmong counts the arms from which the best was picked by validation data.
func chosenAmong(all []*outcome, best *outcome) (n int) {
	for _, o := range all {
		if o.rivals(best) && o.labels == best.labels {
			n++
		}
	}
	return n
}

// comparisonWarnings names the arms that can't ship, because they are no rivals of the first.
func comparisonWarnings(all []*outcome) (warnings []string) {
	var otherSeeds, otherTests []string
	for _, o := range all {
		if o.seed != all[0].seed {
			otherSeeds = append(otherSeeds, o.arm.Name)
		} else if !o.sameTest(all[0]) {
			otherTests = append(otherTests, o.arm.Name)
		}
	}
	if len(otherSeeds) > 0 {
		warnings = append(warnings, fmt.Sprintf("arms with another seed than %s's are never shipped, since that would reward luck (%s); "+
			"repeats gives the mean over seeds on the same splits", all[0].arm.Name, strings.Join(otherSeeds, ", ")))
	}
	if len(otherTests) > 0 {
		warnings = append(warnings, fmt.Sprintf("arms with other outcomes or another test set than %s's are not compared with it, "+
			"and are never shipped (%s); run one alone to save its model", all[0].arm.Name, strings.Join(otherTests, ", ")))
	}
	return warnings
}

// armNote says which arm a verdict is about, and how its figures were made.
func armNote(all []*outcome, best *outcome) (note string) {
	if chosenAmong(all, best) > 1 {
		note = " This is arm " + best.arm.Name + ", which did best on validation data."
	} else if len(all) > 1 {
		note = " This is arm " + best.arm.Name + "."
	}
	if n := best.arm.shared().repeats(); n > 1 {
		note += fmt.Sprintf(" The figures are means over %d repeats on the same splits, and the first repeat's model is saved.", n)
	}
	return note
}

// testKey identifies some test cases, in any order.
func testKey(cases []string) string {
	sum := sha256.New()
	for _, each := range slices.Sorted(slices.Values(cases)) {
		_, _ = fmt.Fprintln(sum, each)
	}
	return string(sum.Sum(nil))
}
