package dpa

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// fewStudents is the number of scored students below which only large differences can be told from chance.
const fewStudents = 100

// fold is one round of cross-validation, as indexes of scores. The fold after the tested one stops a network's training
// early, and the rest train it. The other methods learn from both.
type fold struct {
	name                    string
	train, validation, test []int
}

// labelled returns the scores that the fold may learn from.
func (f fold) labelled() []int { return slices.Concat(f.train, f.validation) }

// makeFolds splits by student, and keeps the given share of each fold's training and validation students.
func makeFolds(scores []Score, baseSeed uint64, labelShare float64, warn warnFunc) ([]fold, error) {
	students := studentsOf(stats.Indexes(len(scores)), scores)
	if err := checkFolds(scores, len(students), warn); err != nil {
		return nil, err
	}
	members := assignFolds(scores, method.Splitter{Seed: baseSeed}.Order("folds", maps.Keys(students)))
	// Shorter names come first, so that numbers are in order.
	names := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	if len(names) < 3 || len(names) > 20 || slices.Contains(names, "all") {
		return nil, fmt.Errorf("the scores name %d folds; from 3 to 20 are needed "+
			"(to train, to stop early and to test), and none named all", len(names))
	}

	order := method.Splitter{Seed: baseSeed}.Order("labels", maps.Keys(students))
	kept := lists.Map(names, func(name string) []int { return keepShare(members[name], scores, order, labelShare) })
	folds := make([]fold, len(names))
	for k, name := range names {
		var train []int
		for j := 2; j < len(names); j++ {
			train = append(train, kept[(k+j)%len(names)]...)
		}

		folds[k] = fold{
			name:       name,
			train:      train,
			validation: kept[(k+1)%len(names)],
			test:       members[name],
		}
		if len(studentsOf(folds[k].train, scores)) < 10 {
			warn("a fold trains on fewer than 10 students, so expect little from any method")
		}
	}
	return folds, nil
}

// checkFolds looks at the number of students, and at any folds that the scores name.
func checkFolds(scores []Score, students int, warn warnFunc) error {
	foldOf := map[string]string{}
	for _, s := range scores {
		if (s.Fold == "") != (scores[0].Fold == "") {
			return fmt.Errorf("some scores have a fold and some don't (students %q and %q); give all or none",
				scores[0].Student, s.Student)
		}
		if first, seen := foldOf[s.Student]; !seen {
			foldOf[s.Student] = s.Fold
		} else if first != s.Fold {
			return fmt.Errorf("student %q is in the folds %q and %q, so their scores would not be held out; "+
				"keep a student in one fold", s.Student, first, s.Fold)
		}
	}
	if students < 2*method.Folds {
		return fmt.Errorf("only %d students have a score and a history; "+
			"at least %d are needed, and hundreds are better", students, 2*method.Folds)
	}
	if students < fewStudents {
		warn("only %d students have scores: too few to tell methods or arms apart unless they differ greatly", students)
	}
	return nil
}

// assignFolds returns the indexes of each fold's scores. If the scores name no folds, each fold is a run of
// the students in the given order. So new students move only the few at a run's ends.
func assignFolds(scores []Score, students []string) map[string][]int {
	foldOf := map[string]string{}
	for i, student := range students {
		foldOf[student] = strconv.Itoa(i*method.Folds/len(students) + 1)
	}
	members := map[string][]int{}
	for i, s := range scores {
		name := cmp.Or(s.Fold, foldOf[s.Student])
		members[name] = append(members[name], i)
	}
	return members
}

// keepShare keeps the scores of a share of their students. It takes the students in the given order,
// so a smaller share is a part of a larger one.
func keepShare(indexes []int, scores []Score, order []string, share float64) []int {
	candidates := studentsOf(indexes, scores)
	wanted := shareOf(len(candidates), share)
	kept := map[string]bool{}
	for _, student := range order {
		if candidates[student] && len(kept) < wanted {
			kept[student] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return !kept[scores[i].Student] })
}

// shareOf returns a share of a number of students, and at least two.
func shareOf(students int, share float64) int {
	return max(2, int(math.Round(share*float64(students))))
}

// studentsOf returns the set of the students who have the listed scores.
func studentsOf(indexes []int, scores []Score) map[string]bool {
	students := map[string]bool{}
	for _, i := range indexes {
		students[scores[i].Student] = true
	}
	return students
}
