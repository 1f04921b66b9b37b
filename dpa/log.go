package dpa

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
)

// Log is students' interactions packed into columns, about a tenth of their size as
// [History] values, and on disk if need be. It is safe for concurrent use.
type Log struct {
	place    store.Place
	table    *store.Table
	students names.Set
	// labels has the values of Exercise, Part and Response.
	labels [3]names.Set
	own    []ownColumn
	latest atomic.Pointer[dataset]
}

// The columns of a row. The user's own features follow them.
const (
	columnSecond = iota
	columnNanosecond
	columnCorrect
	columnTimely
	columnLabels
	columnDurations = columnLabels + 3
	columnOwn       = columnDurations + 4
)

func labelsOf(x *Interaction) [3]*string { return [...]*string{&x.Exercise, &x.Part, &x.Response} }

type ownColumn struct {
	Name        string
	Categorical bool
	Values      names.Set
}

// OpenLog returns a log that may be larger than memory. It is kept in dir, and mapped from
// there, until the version changes. Only if it is absent, stale or damaged is fill called
// to add every interaction, in any order. With no dir, the log is in memory.
func OpenLog(dir, version string, fill func(add func(student string, x Interaction) error) error) (*Log, error) {
	return openLog(store.Place{Dir: dir, Version: version}, func(w *logWriter) error { return fill(w.add) })
}

func openLog(place store.Place, fill func(*logWriter) error) (l *Log, err error) {
	l = &Log{place: place}
	notes := struct {
		Students *names.Set
		Labels   *[3]names.Set
		Own      *[]ownColumn
	}{&l.students, &l.labels, &l.own}
	l.table, err = store.Open(place, "log", &notes, func(w *store.Writer) error {
		w.Arrange = byTime
		return fill(&logWriter{Log: l, out: w, row: make([]int64, columnOwn)})
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Students lists the students, in the order of their first rows.
func (l *Log) Students() []string { return slices.Clone(l.students.List) }

// History returns a student's interactions, with times in UTC. It has none if the student isn't in the log.
func (l *Log) History(student string) History {
	h := History{Student: student}
	if i, ok := l.students.Find(student); ok {
		h.Interactions = l.read(i, 0, l.table.Size(i))
	}
	return h
}

// before returns what a student did before a test.
func (l *Log) before(s Score) logs.Past {
	p, _ := logs.Before(l.History(s.Student).Interactions, s.TakenAt)
	return p
}

// hasMarks reports whether any interaction says how much credit it earned.
func (l *Log) hasMarks() bool {
	for student := range l.students.List {
		credits := l.table.Read(nil, student, columnCorrect, 0, l.table.Size(student))
		if slices.ContainsFunc(credits, func(v int64) bool { return v != store.Unknown }) {
			return true
		}
	}
	return false
}

// read unpacks a student's interactions from start up to end.
func (l *Log) read(student, start, end int) []Interaction {
	rows, values := make([]Interaction, end-start), make([]int64, 0, end-start)
	each := func(column int, set func(x *Interaction, v int64)) {
		for i, v := range l.table.Read(values, student, column, start, end) {
			if v != store.Unknown {
				set(&rows[i], v)
			}
		}
	}
	credits, flags, durations := slab[float64]{size: len(rows)}, slab[bool]{size: len(rows)}, slab[time.Duration]{size: len(rows)}
	each(columnSecond, func(x *Interaction, v int64) { x.Time = time.Unix(v, 0).UTC() })
	each(columnNanosecond, func(x *Interaction, v int64) { x.Time = x.Time.Add(time.Duration(v)) })
	each(columnCorrect, func(x *Interaction, v int64) { x.Correct = credits.add(math.Float64frombits(uint64(v))) })
	each(columnTimely, func(x *Interaction, v int64) { x.Timely = flags.add(v == 1) })
	for j := range l.labels {
		each(columnLabels+j, func(x *Interaction, v int64) { *labelsOf(x)[j] = l.labels[j].List[v] })
	}
	for j := range columnOwn - columnDurations {
		each(columnDurations+j, func(x *Interaction, v int64) { *history.Durations(x)[j] = durations.add(time.Duration(v)) })
	}
	for j, own := range l.own {
		each(columnOwn+j, func(x *Interaction, v int64) {
			if own.Categorical {
				put(&x.Categories, own.Name, own.Values.List[v])
			} else {
				put(&x.Numbers, own.Name, math.Float64frombits(uint64(v)))
			}
		})
	}
	return rows
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// slab hands out pointers from blocks, sparing an allocation for each.
type slab[T any] struct {
	size  int
	block []T
}

func (s *slab[T]) add(v T) *T {
	if len(s.block) == cap(s.block) {
		s.block = make([]T, 0, s.size)
	}
	s.block = append(s.block, v)
	return &s.block[len(s.block)-1]
}
