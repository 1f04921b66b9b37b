package dpa

import (
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/lists/disjoint"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// corpus is the part of a log that pre-training may read. A window is unpacked and encoded only when it is drawn.
type corpus struct {
	log      *Log
	codebook *logs.Codebook
	// entries are in order of the students' names, so that the order of a file's rows decides nothing.
	entries      []entry
	interactions int
	// key identifies the rows that it has.
	key string
	// span is that of the [pretrain.Schema].
	span float64
	// courses has the course of each of the log's exercises, by its number.
	courses disjoint.Sets
}

// entry is one student's history in a corpus. Usually that is the first length of the student's rows.
type entry struct {
	student, length int
	// course is the same for students who are linked by the exercises that they did.
	course int
	// unpacked has the history itself, if some rows have no time, so that the ones before a test aren't the first.
	unpacked logs.Past
	// rows then has the index of each of those interactions among the student's rows.
	rows []int
	// start is the history's [logs.Start], and end the time up to which it is complete. Both are zero if it lacks
	// times.
	start, end time.Time
}

// newCorpus reads each student who isn't withheld, up to their time in until if they have one.
// It fits the codebook to what it reads.
func newCorpus(log *Log, until map[string]time.Time, withheld map[string]bool, paper bool) (c *corpus, err error) {
	c = &corpus{log: log}
	var lengths []int
	for student, name := range log.students.List {
		var e entry
		if !withheld[name] {
			e = newEntry(log, student, until[name])
		}
		lengths = append(lengths, e.length)
		if e.length > 0 {
			c.entries = append(c.entries, e)
			c.interactions += e.length
		}
	}
	slices.SortFunc(c.entries, func(a, b entry) int {
		return strings.Compare(log.students.List[a.student], log.students.List[b.student])
	})
	c.findCourses()
	c.placeInTime(until)
	c.key = schedule.Fingerprint(log.table.Digest, lengths, paper)
	c.codebook, err = c.fitCodebook(paper)
	return c, err
}

// newEntry takes a student's rows before a time, or all of them if it is zero.
func newEntry(log *Log, student int, until time.Time) entry {
	size := log.table.Size(student)
	if until.IsZero() {
		return entry{student: student, length: size}
	}
	rows := log.read(student, 0, size)
	p, untimed := logs.Before(rows, until)
	e := entry{student: student, length: len(p)}
	if untimed > 0 {
		e.unpacked = p
		e.rows = placesOf(p, rows)
	}
	return e
}

// fitCodebook fits a codebook to the corpus, or finds one that was stored beside the log.
func (c *corpus) fitCodebook(paper bool) (*logs.Codebook, error) {
	name := "codebook-4" // Raise the number when a codebook is fitted in another way.
	if paper {
		name += "-paper"
	}
	place := store.Place{Dir: c.log.place.Dir, Version: c.key}
	return store.Remember(place, name, func() (*logs.Codebook, error) {
		s := newLogStats(c.log, c.interactions)
		for i := range c.entries {
			s.add(c, i)
		}
		return s.fit(paper), nil
	})
}

// dropShorter leaves out the histories of fewer than n interactions.
func (c *corpus) dropShorter(n int) {
	c.entries = slices.DeleteFunc(c.entries, func(e entry) bool { return e.length < n })
	c.interactions = 0
	for _, e := range c.entries {
		c.interactions += e.length
	}
}

// without returns a copy that lacks some students.
func (c *corpus) without(students map[string]bool) *corpus {
	others := *c
	others.entries = lists.Filter(c.entries, func(e entry) bool { return !students[c.log.students.List[e.student]] })
	others.key = schedule.Fingerprint(c.key, students)
	return &others
}

// past unpacks the interactions of history i from start up to end.
func (c *corpus) past(i, start, end int) logs.Past {
	e := c.entries[i]
	if e.unpacked != nil {
		return e.unpacked[start:end]
	}
	rows := c.log.read(e.student, start, end)
	p := make(logs.Past, len(rows))
	for i := range rows {
		p[i] = &rows[i]
	}
	return p
}

// column reads one packed column of history i, into a buffer if that has room.
func (c *corpus) column(buffer []int64, i, column int) []int64 {
	e := c.entries[i]
	if e.unpacked == nil {
		return c.log.table.Read(buffer[:0], e.student, column, 0, e.length)
	}
	all := c.log.table.Read(nil, e.student, column, 0, c.log.table.Size(e.student))
	return stats.Pick(all, e.rows)
}

// placesOf gives the index in rows of each interaction of p.
func placesOf(p logs.Past, rows []Interaction) (places []int) {
	index := map[*Interaction]int{}
	for i := range rows {
		index[&rows[i]] = i
	}
	for _, row := range p {
		places = append(places, index[row])
	}
	return places
}

func (c *corpus) Len() int         { return len(c.entries) }
func (c *corpus) Length(i int) int { return c.entries[i].length }
func (c *corpus) Key() string      { return c.key }

func (c *corpus) AppendTo(dst *pretrain.Batch, i, start, end int) {
	withRowBefore := c.past(i, max(0, start-1), end) // Idle time is derived from the row before.
	c.codebook.Encode(&dst.Sequences, withRowBefore, end-start)
	if c.span > 0 {
		times, complete := c.entries[i].timesOf(withRowBefore.Latest(end-start), end == c.Length(i))
		dst.Times = append(dst.Times, times...)
		dst.Ends = append(dst.Ends, complete)
	}
}

// sample encodes at most n interactions, evenly spaced.
func (c *corpus) sample(n int) pretrain.Sequences {
	var sample pretrain.Batch
	stride := c.interactions/n + 1
	at := 0
	for i, e := range c.entries {
		for ; at < e.length; at += stride {
			c.AppendTo(&sample, i, at, at+1)
		}
		at -= e.length
	}
	return sample.Sequences
}
