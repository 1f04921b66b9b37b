package dpa

import (
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

const (
	// timelyShare is the quantile of an exercise's times that stands in for a time limit:
	// the share of timely responses in the paper's Table 1.
	timelyShare = 0.72
	// minStudents is the number of students below which a value is treated as unknown. An embedding
	// can't be learned from fewer, and a value that few have may be a student's own words or name.
	minStudents = 5
	// creditBins is the number of values of correctness when there is partial credit.
	creditBins = 11
)

// builtIn lists the features that come from an Interaction's own fields, with what each gives away.
var builtIn = []logs.Feature{
	{Name: pretrain.Exercise},
	{Name: pretrain.Part},
	{Name: pretrain.Response, Reveals: []string{pretrain.Correctness, logs.FeatureCredit}},
	{Name: pretrain.Correctness, Bins: 2, Reveals: []string{pretrain.Response, logs.FeatureCredit}},
	{Name: pretrain.ElapsedTime, High: 300, Reveals: []string{pretrain.Timeliness}},
	{Name: pretrain.Timeliness, Bins: 2, Reveals: []string{pretrain.ElapsedTime}},
	{Name: pretrain.ExpTime, High: 300},
	// The gap between two rows contains the time spent on the first.
	{Name: pretrain.InactiveTime, High: 86400, Reveals: []string{pretrain.ElapsedTime, pretrain.ExpTime}},
	{Name: logs.FeatureCredit, High: 1, Reveals: []string{pretrain.Response, pretrain.Correctness}},
	// The difficulty of an exercise that few have answered is little more than their answers.
	{Name: logs.FeatureDifficulty, Low: -3, High: 3, Reveals: []string{pretrain.Exercise, pretrain.Response, pretrain.Correctness, logs.FeatureCredit}},
}

// fit returns a codebook of the features that the log has values for.
func (s *logStats) fit(paper bool) *logs.Codebook {
	c := &logs.Codebook{Exercises: map[string]logs.Exercise{}}
	s.fitExercises(c)
	for _, f := range builtIn {
		switch f.Name {
		case pretrain.Exercise, pretrain.Part, pretrain.Response:
			least := minStudents
			if paper && f.Name == pretrain.Exercise {
				least = 1
			}
			addCategorical(c, f, s.labels[f.Name], least)
			continue
		case pretrain.Correctness:
			if s.partial {
				f.Bins = creditBins
			}
		case pretrain.ElapsedTime, pretrain.ExpTime, pretrain.InactiveTime:
			if !paper { // a log scale has room for homework as well as for drills
				f.Log, f.High = true, f.High*30
			}
		case logs.FeatureCredit, logs.FeatureDifficulty:
			if paper || f.Name == logs.FeatureCredit && !s.partial || s.unseen[pretrain.Correctness] {
				continue
			}
		}
		if !s.unseen[f.Name] {
			c.Features = append(c.Features, f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.labels)) {
		if !isBuiltIn(name) {
			addCategorical(c, logs.Feature{Name: name}, s.labels[name], minStudents)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.numbers)) {
		if len(s.numbers[name]) > 0 {
			addContinuous(c, name, s.numbers[name])
		}
	}
	trimReveals(c)
	return c
}

// trimReveals leaves each feature giving away only those that the codebook has.
func trimReveals(c *logs.Codebook) {
	for i := range c.Features {
		f := &c.Features[i]
		f.Reveals = slices.DeleteFunc(slices.Clone(f.Reveals), func(name string) bool { return !c.Has(name) })
	}
}

// anonymous returns a codebook that knows no exercise, so that a model can't lean on ones that won't come again.
func anonymous(c *logs.Codebook) *logs.Codebook {
	namesExercise := func(f logs.Feature) bool { return f.Name == pretrain.Exercise || f.Name == logs.FeatureDifficulty }
	c = &logs.Codebook{
		Features:  slices.DeleteFunc(slices.Clone(c.Features), namesExercise),
		TimeLimit: c.TimeLimit,
		Anonymous: true,
	}
	trimReveals(c)
	return c
}

func isBuiltIn(name string) bool {
	return slices.ContainsFunc(builtIn, func(f logs.Feature) bool { return f.Name == name })
}

func addCategorical(c *logs.Codebook, f logs.Feature, u *usage, least int) {
	f.Values = map[string]int32{}
	for _, name := range slices.Sorted(slices.Values(u.List)) {
		if i, _ := u.Find(name); name != "" && u.students[i] >= least {
			f.Values[name] = int32(len(f.Values))
		}
	}
	if len(f.Values) > 0 {
		c.Features = append(c.Features, f)
	}
}

// addContinuous scales a feature between its 1st and 99th percentiles, so that a few wild values don't flatten the rest.
func addContinuous(c *logs.Codebook, name string, values []float64) {
	f := logs.Feature{Name: name, Low: stats.Quantile(values, 0.01), High: stats.Quantile(values, 0.99)}
	if f.Low == f.High {
		f.Low, f.High = values[0], values[len(values)-1]
	}
	if f.Low == f.High {
		f.High = f.Low + max(1, math.Abs(f.Low))
	}
	c.Features = append(c.Features, f)
}

func (s *logStats) fitExercises(c *logs.Codebook) {
	if all := slices.Concat(s.times...); len(all) > 0 {
		c.TimeLimit = stats.Quantile(all, timelyShare)
	}
	for i, name := range s.labels[pretrain.Exercise].List {
		c.Exercises[name] = logs.Exercise{} // one that the sample lacks is taken as average
		if s.labels[pretrain.Exercise].students[i] < minStudents {
			c.Rare = append(c.Rare, name)
		}
	}
	for id, easiness := range fitRasch(s.answers, s.sampled, len(s.times)) {
		e := logs.Exercise{Difficulty: -easiness}
		if len(s.times[id]) >= minStudents {
			e.TimeLimit = stats.Quantile(s.times[id], timelyShare)
		}
		c.Exercises[s.exercises.List[id]] = e
	}
}
