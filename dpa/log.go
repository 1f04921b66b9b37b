package dpa

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
)

// Log is students' interactions packed into columns, in about a tenth of the room that
// they take as [History] values, and on disk if need be. It is safe for concurrent use.
type Log struct {
	place    store.Place
	table    *store.Table
	students names.Set
	// labels has the values of Exercise, Part and Response.
	labels [3]names.Set
	// own describes the features of the user's own.
	own []ownColumn
	// latest is the dataset that was last made of the log.
	latest atomic.Pointer[dataset]
}

// The columns of a row.
const (
	columnSecond = iota
	columnNanosecond
	columnCorrect
	columnTimely
	// columnLabels is the first of the columns of [labelsOf], and columnDurations of those of [history.Durations].
	columnLabels
	columnDurations = columnLabels + 3
	// columnOwn is the first of the user's own features.
	columnOwn = columnDurations + 4

	columnExercise = columnLabels
	columnElapsed  = columnDurations
)

func labelsOf(x *Interaction) [3]string {
	return [...]string{x.Exercise, history.PartLabel(x), x.Response}
}

// ownColumn describes one of the user's own features. Only a categorical one has Values.
type ownColumn struct {
	Name        string
	Categorical bool
	Values      names.Set
}

// OpenLog returns a log that may be larger than memory. It is kept in dir, and mapped from there, until the version
// changes. With no dir, the log is in memory.
//
// fill must add every interaction, in any order. It is called only if the log in dir is absent, stale or damaged.
func OpenLog(dir, version string, fill func(add func(student string, x Interaction) error) error) (*Log, error) {
	return openLog(store.Place{Dir: dir, Version: version}, func(w *logWriter) error { return fill(w.add) })
}

func openLog(place store.Place, fill func(*logWriter) error) (l *Log, err error) {
	l = &Log{place: place}
	// The store keeps these beside the rows.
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
	rows := make([]Interaction, end-start)
	buffer := make([]int64, 0, len(rows))
	// unpack calls set on each row that has a known value in a column.
	unpack := func(column int, set func(x *Interaction, v int64)) {
		for i, v := range l.table.Read(buffer, student, column, start, end) {
			if v != store.Unknown {
				set(&rows[i], v)
			}
		}
	}
	credits := slab[float64]{size: len(rows)}
	flags := slab[bool]{size: len(rows)}
	durations := slab[time.Duration]{size: len(rows)}
	unpack(columnSecond, func(x *Interaction, v int64) { x.Time = time.Unix(v, 0).UTC() })
	unpack(columnNanosecond, func(x *Interaction, v int64) { x.Time = x.Time.Add(time.Duration(v)) })
	unpack(columnCorrect, func(x *Interaction, v int64) { x.Correct = credits.add(floatOf(v)) })
	unpack(columnTimely, func(x *Interaction, v int64) { x.Timely = flags.add(v == 1) })
	unpack(columnExercise, func(x *Interaction, v int64) { x.Exercise = l.labels[0].List[v] })
	unpack(columnLabels+1, func(x *Interaction, v int64) { history.SetParts(x, l.labels[1].List[v]) })
	unpack(columnLabels+2, func(x *Interaction, v int64) { x.Response = l.labels[2].List[v] })
	for j := range columnOwn - columnDurations {
		unpack(columnDurations+j, func(x *Interaction, v int64) {
			*history.Durations(x)[j] = durations.add(time.Duration(v))
		})
	}
	for j, own := range l.own {
		unpack(columnOwn+j, func(x *Interaction, v int64) {
			if own.Categorical {
				put(&x.Categories, own.Name, own.Values.List[v])
			} else {
				put(&x.Numbers, own.Name, floatOf(v))
			}
		})
	}
	return rows
}

// put sets a key of a map, which it makes if need be.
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
