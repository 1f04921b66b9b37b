package dpa

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/seed"
)

const (
	foldCount = 5
	// fewStudents is the number of scored students below which only large differences can be told from chance.
	fewStudents = 100
)

// fold is one round of cross-validation, as numbers of examples. The fold after the
// tested one stops training early, and the rest train.
type fold struct {
	name                    string
	train, validation, test []int
}

// makeFolds splits by student, and keeps a share of each fold's training students.
func makeFolds(scores []Score, from uint64, labels float64, warn func(string, ...any)) ([]fold, error) {
	foldOf, split := map[string]string{}, map[string]bool{}
	for _, s := range scores {
		if (s.Fold == "") != (scores[0].Fold == "") {
			return nil, fmt.Errorf("some scores have a fold and some don't (students %q and %q); give all or none", scores[0].Student, s.Student)
		}
		if first, ok := foldOf[s.Student]; !ok {
			foldOf[s.Student] = s.Fold
		} else if first != s.Fold {
			split[s.Student] = true
		}
	}
	// The order depends on the ids and the seed alone, and a smaller share of labels is part of a larger one.
	students := slices.Sorted(maps.Keys(foldOf))
	seed.Rand(from, "folds").Shuffle(len(students), func(i, j int) { students[i], students[j] = students[j], students[i] })
	if len(students) < 2*foldCount {
		return nil, fmt.Errorf("only %d students have a score and a history; at least %d are needed, and hundreds are better", len(students), 2*foldCount)
	}
	if len(students) < fewStudents {
		warn("only %d students have scores: too few to tell methods or arms apart unless they differ greatly", len(students))
	}
	if len(split) > 0 {
		warn("%d students are in more than one fold, such as %q: their test scores aren't truly held out, so the errors will look too small",
			len(split), slices.Sorted(maps.Keys(split))[0])
	}
	for i, student := range students {
		foldOf[student] = strconv.Itoa(i%foldCount + 1)
	}
	members := map[string][]int{}
	for i, s := range scores {
		name := cmp.Or(s.Fold, foldOf[s.Student])
		members[name] = append(members[name], i)
	}
	names := slices.SortedFunc(maps.Keys(members), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	if len(names) < 3 || len(names) > 20 || slices.Contains(names, "all") {
		return nil, fmt.Errorf("the scores name %d folds; from 3 to 20 are needed (to train, to stop early and to test), and none named all", len(names))
	}

	folds := make([]fold, len(names))
	for k, name := range names {
		f := fold{name: name, test: members[name], validation: members[names[(k+1)%len(names)]]}
		for j := 2; j < len(names); j++ {
			f.train = append(f.train, members[names[(k+j)%len(names)]]...)
		}
		f.train = share(f.train, scores, students, labels)
		if folds[k] = f; len(studentsOf(f.train, scores)) < 10 {
			warn("a fold trains on fewer than 10 students, so expect little from any method")
		}
	}
	return folds, nil
}

// share keeps the examples of the first so many of their students in the given order, and at least two.
func share(examples []int, scores []Score, order []string, labels float64) []int {
	kept := studentsOf(examples, scores)
	want := max(2, int(math.Round(labels*float64(len(kept)))))
	for _, student := range order {
		if kept[student] {
			kept[student] = want > 0
			want--
		}
	}
	return slices.DeleteFunc(examples, func(i int) bool { return !kept[scores[i].Student] })
}

func studentsOf(examples []int, scores []Score) map[string]bool {
	students := map[string]bool{}
	for _, i := range examples {
		students[scores[i].Student] = true
	}
	return students
}

// pick returns the listed entries.
func pick[T any](all []T, at []int) []T {
	picked := make([]T, len(at))
	for i, j := range at {
		picked[i] = all[j]
	}
	return picked
}
