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
// A larger log is sampled by student, at even intervals. Vocabularies always come from all of it.
const sampleSize = 8_000_000

// logStats gathers, in one pass over a log, what a codebook is fitted to.
type logStats struct {
	// students is the number added so far. One of every stride of them is in the sample.
	students, stride int
	// labels counts the values of each categorical feature.
	labels map[string]*valueCounts
	// numbers has a sample of the values of each continuous feature of the user's own.
	numbers map[string][]float64
	// unseen lists the built-in numeric features that no row has had yet.
	unseen map[string]bool
	// partialCredit is set once a row has earned more than nothing and less than full credit.
	partialCredit bool

	// sampled is the number of students in the sample, and answers has their marked interactions.
	sampled int
	answers []answer
	// exercises numbers the sample's exercises, and times has the seconds spent on each.
	exercises   names.Set
	exerciseIDs renumbering
	times       [][]float64

	// buffers are used again for each student's columns.
	buffers [3][]int64
}

// valueCounts counts the students who have each value of a feature.
type valueCounts struct {
	names.Set
	students []int
	// lastStudent has the latest student to be counted for each value.
	lastStudent []int
	ids         renumbering
}

// add counts one student's values.
func (v *valueCounts) add(values []int64, student int) {
	for _, value := range values {
		i := v.ids.number(value, &v.Set)
		if i == len(v.students) {
			v.students = append(v.students, 1)
			v.lastStudent = append(v.lastStudent, student)
		} else if v.lastStudent[i] != student {
			v.students[i]++
			v.lastStudent[i] = student
		}
	}
}

// renumbering takes the values of one of a log's columns to their numbers in another set. It looks up each name once.
type renumbering struct {
	column int
	// names has the empty name, which stands for an unknown value, and then those of the column's values.
	names []string
	// numbers has the new number of each name, or −1 until that is looked up.
	numbers []int32
}

func newRenumbering(column int, values *names.Set) renumbering {
	return renumbering{
		column:  column,
		names:   append([]string{""}, values.List...),
		numbers: slices.Repeat([]int32{-1}, len(values.List)+1),
	}
}

// number returns a packed value's number in a set, to which it adds the value's name if need be.
func (r *renumbering) number(value int64, to *names.Set) int {
	at := int64(0)
	if value != store.Unknown {
		at = value + 1
	}
	if r.numbers[at] < 0 {
		r.numbers[at] = int32(to.Add(r.names[at]))
	}
	return int(r.numbers[at])
}

// newLogStats prepares for a pass over the given number of a log's interactions.
func newLogStats(log *Log, interactions int) *logStats {
	s := &logStats{
		stride:      interactions/sampleSize + 1,
		labels:      map[string]*valueCounts{},
		numbers:     map[string][]float64{},
		unseen:      map[string]bool{},
		exerciseIDs: newRenumbering(columnExercise, &log.labels[0]),
	}
	expected := interactions / s.stride
	s.answers = make([]answer, 0, expected+expected/20)
	for j, name := range []string{pretrain.Exercise, pretrain.Part, pretrain.Response} {
		s.labels[name] = &valueCounts{ids: newRenumbering(columnLabels+j, &log.labels[j])}
	}
	for _, f := range builtIn {
		if s.labels[f.Name] == nil && f.Name != logs.FeatureDifficulty {
			s.unseen[f.Name] = true
		}
	}
	for j, column := range log.own {
		if column.Categorical {
			s.labels[column.Name] = &valueCounts{ids: newRenumbering(columnOwn+j, &log.own[j].Values)}
		} else {
			s.numbers[column.Name] = nil
		}
	}
	return s
}

// add takes history i of a corpus. It reads the packed columns, since unpacking every row takes most of the time.
func (s *logStats) add(c *corpus, i int) {
	inSample := s.students%s.stride == 0
	s.students++
	for _, counts := range s.labels {
		counts.add(s.read(0, c, i, counts.ids.column), s.students)
	}
	if len(s.unseen) > 0 {
		s.noteSeen(c.past(i, 0, c.Length(i)))
	}
	for j, own := range c.log.own {
		if !own.Categorical {
			s.addNumbers(own.Name, s.read(0, c, i, columnOwn+j), inSample)
		}
	}
	// Positive floats sort as their bits do.
	isPartial := func(bits int64) bool { return bits > 0 && bits < floatBits(1) }
	if slices.ContainsFunc(s.read(0, c, i, columnCorrect), isPartial) {
		s.partialCredit = true
	}
	if inSample {
		s.addToSample(c, i)
	}
}

// read returns a column of history i. The result holds until the same buffer is used again.
func (s *logStats) read(buffer int, c *corpus, i, column int) []int64 {
	s.buffers[buffer] = c.column(s.buffers[buffer], i, column)
	return s.buffers[buffer]
}

// noteSeen removes from the unseen features those that a history has a value for.
func (s *logStats) noteSeen(p logs.Past) {
	var empty logs.Codebook
	for feature := range s.unseen {
		for i := range p {
			if !math.IsNaN(empty.Number(p, i, feature)) {
				delete(s.unseen, feature)
				break
			}
		}
	}
}

// addNumbers keeps the values of a student in the sample. It keeps those of others until a feature has enough.
func (s *logStats) addNumbers(feature string, column []int64, inSample bool) {
	const enough = 1000
	values := s.numbers[feature]
	for _, bits := range column {
		if bits != store.Unknown && (inSample || len(values) < enough) {
			values = append(values, floatOf(bits))
		}
	}
	s.numbers[feature] = values
}

// addToSample keeps the answers and the times of history i.
func (s *logStats) addToSample(c *corpus, i int) {
	exercises := s.read(0, c, i, columnExercise)
	elapsed := s.read(1, c, i, columnElapsed)
	credits := s.read(2, c, i, columnCorrect)
	for row, exercise := range exercises {
		id := s.exerciseIDs.number(exercise, &s.exercises)
		if id == len(s.times) {
			s.times = append(s.times, nil)
		}
		if elapsed[row] != store.Unknown {
			s.times[id] = append(s.times[id], time.Duration(elapsed[row]).Seconds())
		}
		if credits[row] != store.Unknown {
			a := answer{student: int32(s.sampled), exercise: int32(id), credit: floatOf(credits[row])}
			s.answers = append(s.answers, a)
		}
	}
	s.sampled++
}
