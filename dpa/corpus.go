package dpa

import (
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// corpus is the part of a log that pre-training may read. A window is unpacked and encoded only when it is drawn.
type corpus struct {
	log      *Log
	codebook *logs.Codebook
	// entries are in order of name, so that the order of a file's rows decides nothing.
	entries      []entry
	interactions int
	key          string
}

// entry is the first so many of a student's rows. Where rows without a time spoil that order, it holds the past itself.
type entry struct {
	student, length int
	held            logs.Past
	// heldRows has the places of those rows among the student's.
	heldRows []int
}

// newCorpus reads each student who isn't withheld, up to their time in cuts if they have one. It fits the codebook to that.
func newCorpus(log *Log, cuts map[string]time.Time, withheld map[string]bool, paper bool) (c *corpus, err error) {
	c = &corpus{log: log}
	var lengths []int
	for i, name := range log.students.List {
		e := entry{student: i, length: log.table.Size(i)}
		if withheld[name] {
			e.length = 0
		} else if cut, ok := cuts[name]; ok {
			rows := log.read(i, 0, e.length)
			p, untimed := logs.Before(rows, cut)
			if e.length = len(p); untimed > 0 {
				e.held, e.heldRows = p, placesOf(p, rows)
			}
		}
		if lengths = append(lengths, e.length); e.length > 0 {
			c.entries, c.interactions = append(c.entries, e), c.interactions+e.length
		}
	}
	slices.SortFunc(c.entries, func(a, b entry) int {
		return strings.Compare(log.students.List[a.student], log.students.List[b.student])
	})
	c.key = schedule.Fingerprint(log.table.Digest, lengths, paper)
	name := "codebook-3" // the number rises when a codebook is fitted in another way
	if paper {
		name += "-paper"
	}
	c.codebook, err = store.Remember(store.Place{Dir: log.place.Dir, Version: c.key}, name, func() (*logs.Codebook, error) {
		s := newLogStats(log, c.interactions)
		for i := range c.entries {
			s.add(c, i)
		}
		return s.fit(paper), nil
	})
	return c, err
}

// unseenShare returns the share of some students' interactions, before their tests, whose exercise the corpus lacks.
func (c *corpus) unseenShare(scores []Score) float64 {
	unseen, all := 0, 0
	for _, s := range scores {
		for _, row := range c.log.before(s) {
			if _, seen := c.codebook.Exercises[row.Exercise]; !seen {
				unseen++
			}
			all++
		}
	}
	return float64(unseen) / float64(max(1, all))
}

// dropShorter leaves out the histories of fewer than n interactions.
func (c *corpus) dropShorter(n int) {
	c.entries = slices.DeleteFunc(c.entries, func(e entry) bool {
		if e.length < n {
			c.interactions -= e.length
		}
		return e.length < n
	})
}

func (c *corpus) past(i, start, end int) logs.Past {
	e := c.entries[i]
	if e.held != nil {
		return e.held[start:end]
	}
	rows, p := c.log.read(e.student, start, end), make(logs.Past, end-start)
	for i := range rows {
		p[i] = &rows[i]
	}
	return p
}

// column reads one packed column of entry i into room.
func (c *corpus) column(room []int64, i, column int) []int64 {
	e := c.entries[i]
	if e.held == nil {
		return c.log.table.Read(room[:0], e.student, column, 0, e.length)
	}
	all := c.log.table.Read(nil, e.student, column, 0, c.log.table.Size(e.student))
	room = room[:0]
	for _, row := range e.heldRows {
		room = append(room, all[row])
	}
	return room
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

func (c *corpus) AppendTo(dst *pretrain.Sequences, i, start, end int) {
	c.codebook.Encode(dst, c.past(i, max(0, start-1), end), end-start) // idle time needs the row before
}

// sample encodes at most n interactions, evenly spaced.
func (c *corpus) sample(n int) (sample pretrain.Sequences) {
	stride, at := c.interactions/n+1, 0
	for i, e := range c.entries {
		for ; at < e.length; at += stride {
			c.AppendTo(&sample, i, at, at+1)
		}
		at -= e.length
	}
	return sample
}
