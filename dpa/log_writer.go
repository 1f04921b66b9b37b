package dpa

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

// logWriter turns interactions into rows.
type logWriter struct {
	*Log
	out *store.Writer
	row []int64
}

func (w *logWriter) add(student string, x Interaction) error {
	if err := w.admit(&x); err != nil {
		return fmt.Errorf("student %q: %w", student, err)
	}
	w.packRow(&x)
	return w.out.Add(w.students.Add(student), w.row...)
}

// enrol puts a student in the log, even if they turn out to have no rows.
func (w *logWriter) enrol(student string) { w.out.Grow(w.students.Add(student) + 1) }

// admit checks an interaction, and adds the columns that its own features need.
func (w *logWriter) admit(x *Interaction) error {
	if err := history.CheckInteraction(x); err != nil {
		return err
	}
	if err := addOwn(w, x.Categories, true); err != nil {
		return err
	}
	return addOwn(w, x.Numbers, false)
}

// packRow sets the writer's row to an interaction's values.
func (w *logWriter) packRow(x *Interaction) {
	row := w.row
	for j := range row {
		row[j] = store.Unknown
	}
	if !x.Time.IsZero() {
		row[columnSecond] = x.Time.Unix()
	}
	if x.Time.Nanosecond() > 0 {
		row[columnNanosecond] = int64(x.Time.Nanosecond())
	}
	if x.Correct != nil {
		row[columnCorrect] = floatBits(*x.Correct)
	}
	if x.Timely != nil {
		row[columnTimely] = int64(stats.Indicator(*x.Timely))
	}
	for j, label := range labelsOf(x) {
		if label != "" {
			row[columnLabels+j] = int64(w.labels[j].Add(label))
		}
	}
	for j, d := range history.Durations(x) {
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
}

// addOwn gives a column to each of a row's own features that has none yet.
func addOwn[V any](w *logWriter, features map[string]V, categorical bool) error {
	if len(features) == 0 {
		return nil
	}
	known := 0
	for _, own := range w.own {
		if _, has := features[own.Name]; !has {
			continue
		}
		if own.Categorical != categorical {
			return fmt.Errorf("feature %q is among both Categories and Numbers", own.Name)
		}
		known++
	}
	if known == len(features) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if name == "" || isBuiltIn(name) {
			return fmt.Errorf("a feature of your own can't be named %q, which is taken; rename it", name)
		}
		if !slices.ContainsFunc(w.own, func(own ownColumn) bool { return own.Name == name }) {
			w.own = append(w.own, ownColumn{Name: name, Categorical: categorical})
			w.row = append(w.row, 0)
		}
	}
	return nil
}

// floatBits packs a number, and floatOf unpacks it.
func floatBits(x float64) int64 {
	if x == 0 { // The bits of −0 are those of store.Unknown.
		return 0
	}
	return int64(math.Float64bits(x))
}

func floatOf(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

// pack makes a log of histories.
func pack(histories []History) (*Log, error) {
	return openLog(store.Place{}, func(w *logWriter) error {
		for _, h := range histories {
			if _, isRepeated := w.students.Find(h.Student); isRepeated {
				return fmt.Errorf("student %q has two histories; join them into one", h.Student)
			}
			if err := history.Check(h); err != nil {
				return err
			}
			w.enrol(h.Student)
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
	second, nanosecond := columns[columnSecond], columns[columnNanosecond]
	if slices.ContainsFunc(rows, func(i int32) bool { return second[i] == store.Unknown }) {
		return
	}
	slices.SortStableFunc(rows, func(a, b int32) int {
		return cmp.Or(cmp.Compare(second[a], second[b]), cmp.Compare(nanosecond[a], nanosecond[b]))
	})
}
