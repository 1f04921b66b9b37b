package logs

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
)

// Copies is a set of the ways in which a log has one answer in several rows, as a join with a table of skills gives.
// If such rows were read apart, each would give away the next.
type Copies uint8

// The ways in which a marked row can follow another for the same exercise. The two have the same time, or else have
// none and are next to each other.
const (
	// OtherPart is a row for another of the exercise's parts.
	OtherPart Copies = 1 << iota
	// SameInstant is a row for the same part, at the same time of day.
	SameInstant
	// SameDay is a row for the same part, with no time of day. It is often a real second try.
	SameDay
)

// Sibling says how a row stands to an earlier one for the same exercise.
type Sibling struct {
	// Way is zero if the row has no sibling.
	Way Copies
	// Index is the sibling's place among the rows that have been added.
	Index int
	// Agrees is set if the two have the same response, credit and time spent.
	Agrees bool
}

// Includes reports whether a row that has such a sibling is only a copy of it.
func (c Copies) Includes(s Sibling) bool { return s.Agrees && c&s.Way != 0 }

// Drop returns the interactions without their copies. An original gains the parts of its copies.
func (c Copies) Drop(p Past) (kept Past) {
	if c == 0 {
		return p
	}
	var siblings Siblings
	places := make([]int, len(p)) // Each is that of a row, or of its original, among those that are kept.
	for i, row := range p {
		sibling := siblings.Add(row)
		if !c.Includes(sibling) {
			places[i] = len(kept)
			kept = append(kept, row)
			continue
		}
		places[i] = places[sibling.Index]
		merged := *kept[places[i]]
		history.SetParts(&merged, history.JoinParts(append(history.PartsOf(&merged), history.PartsOf(row)...)))
		kept[places[i]] = &merged
	}
	return kept
}

// Siblings pairs up one student's rows, which it takes in order. The zero value is ready to use.
// It holds only hashes of what they say.
type Siblings struct {
	Added int `json:"added"`
	// The rest describes the latest occasion: the rows at one time, or with no time a run of rows for one exercise.
	// Began is the place of its first row.
	Began    int       `json:"began"`
	At       time.Time `json:"at,omitzero"`
	Exercise uint64    `json:"exercise,string"`
	// Tries has the first row of each try at an exercise, and Rows counts those of each exercise and part.
	Tries map[uint64][]try `json:"tries"`
	Rows  map[uint64]int   `json:"rows"`
}

// try is the place of a row, and a hash of its response, its credit and the time that it took.
type try struct {
	Index  int    `json:"index"`
	Answer uint64 `json:"answer,string"`
}

func mix(a, b uint64) uint64 { return bits.RotateLeft64(a, 23)*0x9e3779b97f4a7c15 + b }

func answerOf(row *history.Interaction) uint64 {
	elapsed := 0.0
	if row.Elapsed != nil {
		elapsed = row.Elapsed.Seconds()
	}
	return mix(mix(Hash(row.Response), math.Float64bits(*row.Correct)), math.Float64bits(elapsed))
}

// Add takes the next row, and finds its sibling. The nth row for one part is a sibling of the nth for another.
func (s *Siblings) Add(row *history.Interaction) Sibling {
	exercise := Hash(row.Exercise)
	key := mix(exercise, Hash(history.PartLabel(row)))
	s.moveTo(row.Time, exercise, key)
	index := s.Added
	s.Added++
	if row.Correct == nil {
		return Sibling{}
	}
	own := answerOf(row)
	tries := s.Tries[exercise]
	nth := s.Rows[key]
	s.Rows[key]++
	if nth < len(tries) {
		return Sibling{Way: OtherPart, Index: tries[nth].Index, Agrees: tries[nth].Answer == own}
	}
	s.Tries[exercise] = append(tries, try{Index: index, Answer: own})
	if nth == 0 {
		return Sibling{}
	}
	way := SameInstant
	if row.Time.Equal(row.Time.Truncate(24 * time.Hour)) {
		way = SameDay
	}
	return Sibling{Way: way, Index: tries[nth-1].Index, Agrees: tries[nth-1].Answer == own}
}

// moveTo begins a new occasion, unless a row belongs to the latest. A very long one ends before a row that is a new
// try.
func (s *Siblings) moveTo(at time.Time, exercise, key uint64) {
	const longest = 2000
	goesOn := at.Equal(s.At) && (!at.IsZero() || exercise == s.Exercise)
	isFull := s.Added-s.Began >= longest && s.Rows[key] >= len(s.Tries[exercise])
	if goesOn && !isFull && s.Rows != nil {
		return
	}
	s.Began = s.Added
	s.At = at.UTC()
	s.Exercise = exercise
	const small = 8 // Clearing a map takes as long as it was ever large.
	if s.Rows == nil || len(s.Rows) > small {
		s.Tries = map[uint64][]try{}
		s.Rows = map[uint64]int{}
	}
	clear(s.Tries)
	clear(s.Rows)
}

func (s *Siblings) clone() Siblings {
	c := *s
	c.Rows = maps.Clone(s.Rows)
	c.Tries = maps.Clone(s.Tries)
	for exercise, tries := range c.Tries {
		c.Tries[exercise] = slices.Clone(tries)
	}
	return c
}

// isSound reports whether every try is among the rows of the latest occasion.
func (s *Siblings) isSound() bool {
	for _, tries := range s.Tries {
		if slices.ContainsFunc(tries, func(t try) bool { return t.Index < s.Began || t.Index >= s.Added }) {
			return false
		}
	}
	return (s.Rows == nil) == (s.Tries == nil)
}
