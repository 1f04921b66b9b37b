package dpa

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/store"
)

// logWriter turns interactions into rows.
type logWriter struct {
	*Log
	out *store.Writer
	row []int64
}

func (w *logWriter) add(student string, x Interaction) error {
	err := history.CheckInteraction(&x)
	if len(x.Categories)+len(x.Numbers) > 0 {
		err = cmp.Or(err, addOwn(w, x.Categories, true), addOwn(w, x.Numbers, false))
	}
	if err != nil {
		return fmt.Errorf("student %q: %w", student, err)
	}
	row := w.row
	for j := range row {
		row[j] = store.Unknown
	}
	if !x.Time.IsZero() {
		if row[columnSecond] = x.Time.Unix(); x.Time.Nanosecond() > 0 {
			row[columnNanosecond] = int64(x.Time.Nanosecond())
		}
	}
	if x.Correct != nil {
		row[columnCorrect] = floatBits(*x.Correct)
	}
	if x.Timely != nil {
		if row[columnTimely] = 0; *x.Timely {
			row[columnTimely] = 1
		}
	}
	for j, label := range labelsOf(&x) {
		if *label != "" {
			row[columnLabels+j] = int64(w.labels[j].Add(*label))
		}
	}
	for j, d := range history.Durations(&x) {
		if *d != nil {
			row[columnDurations+j] = int64(**d)
		}
	}
	for j := range w.own {
		own := &w.own[j]
		if label := x.Categories[own.Name]; label != "" {
			row[columnOwn+j] = int64(own.Values.Add(label))
		} else if number, ok := x.Numbers[own.Name]; ok {
			row[columnOwn+j] = floatBits(number)
		}
	}
	return w.out.Add(w.students.Add(student), row...)
}

// addOwn gives a column to each of a row's own features that has none yet.
func addOwn[V any](w *logWriter, features map[string]V, categorical bool) error {
	known := 0
	for _, own := range w.own {
		if _, ok := features[own.Name]; ok && own.Categorical == categorical {
			known++
		} else if ok {
			return fmt.Errorf("feature %q is among both Categories and Numbers", own.Name)
		}
	}
	if known == len(features) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if name == "" || isBuiltIn(name) {
			return fmt.Errorf("a feature of your own can't be named %q, which is taken; rename it", name)
		}
		if !slices.ContainsFunc(w.own, func(own ownColumn) bool { return own.Name == name }) {
			w.own, w.row = append(w.own, ownColumn{Name: name, Categorical: categorical}), append(w.row, 0)
		}
	}
	return nil
}

func floatBits(x float64) int64 {
	if x == 0 { // the bits of −0 are those of store.Unknown
		return 0
	}
	return int64(math.Float64bits(x))
}

// pack makes a log of histories.
func pack(histories []History) (*Log, error) {
	return openLog(store.Place{}, func(w *logWriter) error {
		for i, h := range histories {
			if w.students.Add(h.Student) != i {
				return fmt.Errorf("student %q has two histories; join them into one", h.Student)
			}
			if err := history.Check(h); err != nil {
				return err
			}
			w.out.Grow(i + 1)
			for _, x := range h.Interactions {
				if err := w.add(h.Student, x); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// byTime puts a student's rows in order of time, if they all have one.
func byTime(rows []int32, columns [][]int64) {
	if !slices.ContainsFunc(rows, func(i int32) bool { return columns[columnSecond][i] == store.Unknown }) {
		slices.SortStableFunc(rows, func(a, b int32) int {
			second, nanosecond := columns[columnSecond], columns[columnNanosecond]
			return cmp.Or(cmp.Compare(second[a], second[b]), cmp.Compare(nanosecond[a], nanosecond[b]))
		})
	}
}
