package dpa

import (
	"math"

	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// sampleSize is about the most interactions from which difficulties and quantiles are estimated.
// A larger log gives every so-manyth student. Vocabularies always come from all of it.
const sampleSize = 8_000_000

// survey gathers, in one pass over a log, what a codebook is fitted to.
type survey struct {
	students, stride int
	// labels has the categorical features, and numbers a sample of the user's continuous ones.
	labels  map[string]*usage
	numbers map[string][]float64
	// unseen lists the built-in numeric features that no row has had yet.
	unseen  map[string]bool
	partial bool
	// The sample's answers, and each exercise's times in it:
	exercises names.Set
	sampled   int
	answers   []answer
	times     [][]float64
}

// usage counts the students who have each value of a feature.
type usage struct {
	names.Set
	students, last []int
}

func (u *usage) add(name string, student int) {
	if i := u.Add(name); i == len(u.students) {
		u.students, u.last = append(u.students, 1), append(u.last, student)
	} else if u.last[i] != student {
		u.students[i], u.last[i] = u.students[i]+1, student
	}
}

func newSurvey(own []ownColumn, interactions int) *survey {
	s := &survey{
		stride: interactions/sampleSize + 1, numbers: map[string][]float64{}, unseen: map[string]bool{},
		labels: map[string]*usage{pretrain.Exercise: {}, pretrain.Part: {}, pretrain.Response: {}},
	}
	for _, f := range builtIn {
		if s.labels[f.Name] == nil && f.Name != logs.FeatureDifficulty {
			s.unseen[f.Name] = true
		}
	}
	for _, column := range own {
		if column.Categorical {
			s.labels[column.Name] = &usage{}
		} else {
			s.numbers[column.Name] = nil
		}
	}
	return s
}

func (s *survey) add(p logs.Past) {
	inSample := s.students%s.stride == 0
	s.students++
	for feature, values := range s.labels {
		for _, row := range p {
			values.add(logs.Label(row, feature), s.students)
		}
	}
	for feature := range s.unseen {
		for i := 0; i < len(p) && s.unseen[feature]; i++ {
			if !math.IsNaN(new(logs.Codebook).Number(p, i, feature)) {
				delete(s.unseen, feature)
			}
		}
	}
	for feature, values := range s.numbers {
		for _, row := range p {
			if x, ok := row.Numbers[feature]; ok && (inSample || len(values) < 1000) {
				values = append(values, x)
			}
		}
		s.numbers[feature] = values
	}
	for _, row := range p {
		s.partial = s.partial || row.Correct != nil && *row.Correct > 0 && *row.Correct < 1
	}
	if inSample {
		s.addToSample(p)
	}
}

func (s *survey) addToSample(p logs.Past) {
	for _, row := range p {
		id := s.exercises.Add(row.Exercise)
		if id == len(s.times) {
			s.times = append(s.times, nil)
		}
		if row.Elapsed != nil {
			s.times[id] = append(s.times[id], row.Elapsed.Seconds())
		}
		if row.Correct != nil {
			s.answers = append(s.answers, answer{[2]int32{int32(s.sampled), int32(id)}, *row.Correct})
		}
	}
	s.sampled++
}
