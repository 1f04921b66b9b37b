package dpa

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// maxLevels is the most values of a categorical feature that get an input each.
const maxLevels = 24

// chooseExtras finds what the regressions read besides the summaries.
func (o *outcomeData) chooseExtras(scores []Score, warn warnFunc) *logs.Extras {
	x := &logs.Extras{}
	if !o.codebook.Has(pretrain.Correctness) {
		x.Clicks = o.clickKinds(scores)
	}
	categories, numbers := countProfiles(scores)
	for _, name := range slices.Sorted(maps.Keys(categories)) {
		counts := categories[name]
		maps.DeleteFunc(counts, func(value string, count int) bool { return count < minStudents || value == "" })
		if len(counts) == 0 {
			warn("the student feature %s is not used: it has no value that %d students share", name, minStudents)
		}
		x.Levels = append(x.Levels, commonestLevels(name, counts)...)
	}
	x.Numbers = slices.Sorted(maps.Keys(numbers))
	return x
}

// countProfiles returns the number of students who have each value of each category, and the names of the numbers.
func countProfiles(scores []Score) (categories map[string]map[string]int, numbers map[string]bool) {
	type holding struct{ student, feature, value string }
	counted := map[holding]bool{}
	categories = map[string]map[string]int{}
	numbers = map[string]bool{}
	for _, s := range scores {
		if s.Profile == nil {
			continue
		}
		for name, value := range s.Profile.Categories {
			if categories[name] == nil {
				categories[name] = map[string]int{}
			}
			h := holding{student: s.Student, feature: name, value: value}
			if !counted[h] {
				counted[h] = true
				categories[name][value]++
			}
		}
		for name := range s.Profile.Numbers {
			numbers[name] = true
		}
	}
	return categories, numbers
}

// clickKinds returns the commonest parts, or in a log that has none the commonest exercises.
func (o *outcomeData) clickKinds(scores []Score) []logs.Level {
	feature := pretrain.Part
	if !o.codebook.Has(feature) {
		feature = pretrain.Exercise
	}
	known := o.codebook.ValuesOf(feature)
	counts := map[string]int{}
	for _, s := range scores {
		for _, row := range o.log.before(s) {
			value := logs.Label(row, feature)
			if _, isKnown := known[value]; isKnown {
				counts[value]++
			}
		}
	}
	if feature == pretrain.Exercise {
		for _, name := range o.codebook.Rare {
			delete(counts, name)
		}
	}
	return commonestLevels(feature, counts)
}

func commonestLevels(feature string, counts map[string]int) (levels []logs.Level) {
	for _, value := range stats.Commonest(counts, maxLevels) {
		levels = append(levels, logs.Level{Feature: feature, Value: value})
	}
	return levels
}
