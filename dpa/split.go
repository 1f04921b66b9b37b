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

// labelled returns the examples that the fold may learn from.
func (f fold) labelled() []int { return slices.Concat(f.train, f.validation) }

// makeFolds splits by student, and keeps a share of each fold's training and validation students.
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
	students := inHashOrder(foldOf, from, "folds")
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
	// Each fold is a run of that order, so new students move only the few at a run's ends.
	for i, student := range students {
		foldOf[student] = strconv.Itoa(i*foldCount/len(students) + 1)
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

	folds, order := make([]fold, len(names)), inHashOrder(foldOf, from, "labels")
	for k, name := range names {
		f := fold{name: name, test: members[name], validation: members[names[(k+1)%len(names)]]}
		for j := 2; j < len(names); j++ {
			f.train = append(f.train, members[names[(k+j)%len(names)]]...)
		}
		f.train = share(f.train, scores, order, labels)
		f.validation = share(f.validation, scores, order, labels)
		folds[k] = f
		if len(studentsOf(f.train, scores)) < 10 {
			warn("a fold trains on fewer than 10 students, so expect little from any method")
		}
	}
	return folds, nil
}

// inHashOrder ranks students by a hash of their ids.
func inHashOrder(students map[string]string, from uint64, purpose string) []string {
	hashes := map[string]uint64{}
	for student := range students {
		hashes[student] = seed.For(from, purpose, student)
	}
	return slices.SortedFunc(maps.Keys(students), func(a, b string) int { return cmp.Compare(hashes[a], hashes[b]) })
}

// share keeps the examples of the first so many of their students in the given order, and at least two.
// So a smaller share is part of a larger one.
func share(examples []int, scores []Score, order []string, labels float64) []int {
	kept := studentsOf(examples, scores)
	want := max(2, int(math.Round(labels*float64(len(kept)))))
	for _, student := range order {
		if kept[student] {
			kept[student] = want > 0
			want--
		}
	}
	return slices.DeleteFunc(slices.Clone(examples), func(i int) bool { return !kept[scores[i].Student] })
}

func studentsOf(examples []int, scores []Score) map[string]bool {
	students := map[string]bool{}
	for _, i := range examples {
		students[scores[i].Student] = true
	}
	return students
}

// innerFolds deals rows into parts for cross-validation, keeping each student's together.
// One student is too few, and gives no parts.
func innerFolds(students []string) (parts [][]int) {
	partOf := map[string]int{}
	for row, student := range students {
		if _, ok := partOf[student]; !ok {
			partOf[student] = len(partOf) % foldCount
		}
		if partOf[student] == len(parts) {
			parts = append(parts, nil)
		}
		parts[partOf[student]] = append(parts[partOf[student]], row)
	}
	if len(parts) < 2 {
		return nil
	}
	return parts
}

// without returns the rows of all the parts but one.
func without(parts [][]int, k int) []int {
	return slices.Concat(slices.Delete(slices.Clone(parts), k, k+1)...)
}
