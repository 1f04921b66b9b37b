package logs

import (
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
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

// Drop returns the interactions without their copies.
func (c Copies) Drop(p Past) Past {
	if c == 0 {
		return p
	}
	var siblings Siblings
	return lists.Filter(p, func(row *history.Interaction) bool { return !c.Includes(siblings.Add(row)) })
}

// Siblings pairs up one student's rows, which it takes in order. The zero value is ready to use.
type Siblings struct {
	added int
	// The rest describes the latest occasion: the rows at one time, or with no time a run of rows for one exercise.
	// began is the place of its first row.
	began    int
	at       time.Time
	exercise string
	// tries has the first row of each try at an exercise, and rows counts those of each exercise and part.
	tries map[string][]try
	rows  map[[2]string]int
}

// try is what is compared of two rows, with the place of the first.
type try struct {
	index int
	answer
}

type answer struct {
	response string
	credit   float64
	elapsed  time.Duration
}

func answerOf(row *history.Interaction) answer {
	a := answer{response: row.Response, credit: *row.Correct}
	if row.Elapsed != nil {
		a.elapsed = *row.Elapsed
	}
	return a
}

// Add takes the next row, and finds its sibling. The nth row for one part is a sibling of the nth for another.
func (s *Siblings) Add(row *history.Interaction) Sibling {
	s.moveTo(row)
	index := s.added
	s.added++
	if row.Correct == nil {
		return Sibling{}
	}
	own := answerOf(row)
	key := [2]string{row.Exercise, row.Part}
	tries := s.tries[row.Exercise]
	nth := s.rows[key]
	s.rows[key]++
	if nth < len(tries) {
		return Sibling{Way: OtherPart, Index: tries[nth].index, Agrees: tries[nth].answer == own}
	}
	s.tries[row.Exercise] = append(tries, try{index: index, answer: own})
	if nth == 0 {
		return Sibling{}
	}
	way := SameInstant
	if row.Time.Equal(row.Time.Truncate(24 * time.Hour)) {
		way = SameDay
	}
	return Sibling{Way: way, Index: tries[nth-1].index, Agrees: tries[nth-1].answer == own}
}

// moveTo begins a new occasion, unless a row belongs to the latest.
func (s *Siblings) moveTo(row *history.Interaction) {
	goesOn := row.Time.Equal(s.at) && (!row.Time.IsZero() || row.Exercise == s.exercise)
	if goesOn && s.rows != nil {
		return
	}
	s.began = s.added
	s.at = row.Time
	s.exercise = row.Exercise
	const small = 8 // Clearing a map takes as long as it was ever large.
	if s.rows == nil || len(s.rows) > small {
		s.tries = map[string][]try{}
		s.rows = map[[2]string]int{}
	}
	clear(s.tries)
	clear(s.rows)
}
