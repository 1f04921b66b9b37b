package dpa

import (
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// sampleSize is about the most interactions from which difficulties and quantiles are estimated.
// A larger log gives every so-manyth student. Vocabularies always come from all of it.
const sampleSize = 8_000_000

// logStats gathers, in one pass over a log, what a codebook is fitted to.
type logStats struct {
	students, stride int
	// labels has the categorical features, and numbers a sample of the user's continuous ones.
	labels  map[string]*usage
	numbers map[string][]float64
	// unseen lists the built-in numeric features that no row has had yet.
	unseen  map[string]bool
	partial bool
	// The sample's answers, and each exercise's times in it:
	exercises   names.Set
	sampled     int
	answers     []answer
	times       [][]float64
	exerciseIDs renumbering
	// room holds the columns of one student.
	room [3][]int64
}

// usage counts the students who have each value of a feature.
type usage struct {
	names.Set
	students, last []int
	from           renumbering
}

func (u *usage) add(values []int64, student int) {
	for _, value := range values {
		if i := u.from.number(value, &u.Set); i == len(u.students) {
			u.students, u.last = append(u.students, 1), append(u.last, student)
		} else if u.last[i] != student {
			u.students[i], u.last[i] = u.students[i]+1, student
		}
	}
}

// renumbering takes the values of one of a log's columns to their numbers in another set, looking up each name once.
type renumbering struct {
	column int
	names  []string
	// next has each value's new number plus one. Unknown comes first, as the empty name.
	next []int32
}

func newRenumbering(column int, values *names.Set) renumbering {
	return renumbering{column, append([]string{""}, values.List...), make([]int32, len(values.List)+1)}
}

func (r *renumbering) number(value int64, to *names.Set) int {
	at := max(value, -1) + 1
	if r.next[at] == 0 {
		r.next[at] = int32(to.Add(r.names[at]) + 1)
	}
	return int(r.next[at] - 1)
}

func newLogStats(log *Log, interactions int) *logStats {
	s := &logStats{
		stride: interactions/sampleSize + 1, numbers: map[string][]float64{}, unseen: map[string]bool{},
		labels: map[string]*usage{}, exerciseIDs: newRenumbering(columnLabels, &log.labels[0]),
	}
	share := interactions / s.stride
	s.answers = make([]answer, 0, share+share/20)
	for j, name := range []string{pretrain.Exercise, pretrain.Part, pretrain.Response} {
		s.labels[name] = &usage{from: newRenumbering(columnLabels+j, &log.labels[j])}
	}
	for _, f := range builtIn {
		if s.labels[f.Name] == nil && f.Name != logs.FeatureDifficulty {
			s.unseen[f.Name] = true
		}
	}
	for j, column := range log.own {
		if column.Categorical {
			s.labels[column.Name] = &usage{from: newRenumbering(columnOwn+j, &log.own[j].Values)}
		} else {
			s.numbers[column.Name] = nil
		}
	}
	return s
}

// add takes entry i of a corpus. It reads the packed columns, since unpacking every row takes most of the time.
func (s *logStats) add(c *corpus, i int) {
	inSample := s.students%s.stride == 0
	s.students++
	for _, u := range s.labels {
		s.room[0] = c.column(s.room[0], i, u.from.column)
		u.add(s.room[0], s.students)
	}
	if len(s.unseen) > 0 {
		s.noteSeen(c.past(i, 0, c.Length(i)))
	}
	for j, own := range c.log.own {
		if !own.Categorical {
			s.room[0] = c.column(s.room[0], i, columnOwn+j)
			s.addNumbers(own.Name, s.room[0], inSample)
		}
	}
	s.room[0] = c.column(s.room[0], i, columnCorrect)
	// Positive floats sort as their bits do.
	isPartial := func(bits int64) bool { return bits > 0 && bits < floatBits(1) }
	s.partial = s.partial || slices.ContainsFunc(s.room[0], isPartial)
	if inSample {
		s.addToSample(c, i)
	}
}

func (s *logStats) noteSeen(p logs.Past) {
	for feature := range s.unseen {
		for i := 0; i < len(p) && s.unseen[feature]; i++ {
			if !math.IsNaN(new(logs.Codebook).Number(p, i, feature)) {
				delete(s.unseen, feature)
			}
		}
	}
}

func (s *logStats) addNumbers(feature string, column []int64, inSample bool) {
	values := s.numbers[feature]
	for _, bits := range column {
		if bits != store.Unknown && (inSample || len(values) < 1000) {
			values = append(values, math.Float64frombits(uint64(bits)))
		}
	}
	s.numbers[feature] = values
}

func (s *logStats) addToSample(c *corpus, i int) {
	for j, column := range []int{columnLabels, columnDurations, columnCorrect} {
		s.room[j] = c.column(s.room[j], i, column)
	}
	exercises, elapsed, credits := s.room[0], s.room[1], s.room[2]
	for row, exercise := range exercises {
		id := s.exerciseIDs.number(exercise, &s.exercises)
		if id == len(s.times) {
			s.times = append(s.times, nil)
		}
		if elapsed[row] != store.Unknown {
			s.times[id] = append(s.times[id], time.Duration(elapsed[row]).Seconds())
		}
		if credits[row] != store.Unknown {
			credit := math.Float64frombits(uint64(credits[row]))
			s.answers = append(s.answers, answer{[2]int32{int32(s.sampled), int32(id)}, credit})
		}
	}
	s.sampled++
}
