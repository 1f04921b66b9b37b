package dpa

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// maxLevels is the number of a categorical feature's values that get an input each.
const maxLevels = 24

// chooseExtras finds what the regressions read besides the usual summaries.
func (l *outcomeData) chooseExtras(scores []Score, warn func(string, ...any)) *logs.Extras {
	x := &logs.Extras{}
	if !l.codebook.Has(pretrain.Correctness) {
		x.Clicks = l.clickKinds(scores)
	}
	type holder struct{ feature, value, student string }
	// students counts, for each categorical feature, those who have each of its values.
	students, met, numbers := map[string]map[string]int{}, map[holder]bool{}, map[string]bool{}
	for _, s := range scores {
		if s.Profile == nil {
			continue
		}
		for name, value := range s.Profile.Categories {
			if students[name] == nil {
				students[name] = map[string]int{}
			}
			if h := (holder{name, value, s.Student}); !met[h] {
				met[h] = true
				students[name][value]++
			}
		}
		for name := range s.Profile.Numbers {
			numbers[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(students)) {
		counts := students[name]
		maps.DeleteFunc(counts, func(value string, count int) bool { return count < minStudents || value == "" })
		if len(counts) == 0 {
			warn("the student feature %s is not used: it has no value that %d students share", name, minStudents)
		}
		x.Levels = append(x.Levels, commonestLevels(name, counts)...)
	}
	x.Numbers = slices.Sorted(maps.Keys(numbers))
	return x
}

// clickKinds returns the commonest parts, or in a log that has none the commonest exercises.
func (l *outcomeData) clickKinds(scores []Score) []logs.Level {
	feature := pretrain.Part
	if !l.codebook.Has(feature) {
		feature = pretrain.Exercise
	}
	known, counts := l.codebook.ValuesOf(feature), map[string]int{}
	for _, s := range scores {
		for _, row := range l.log.before(s) {
			value := logs.Label(row, feature)
			if _, isKnown := known[value]; isKnown {
				counts[value]++
			}
		}
	}
	if feature == pretrain.Exercise {
		for _, name := range l.codebook.Rare {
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
