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

// builtIn lists the features that come from an Interaction's own fields, with the features that each reveals.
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
	{
		Name:    logs.FeatureDifficulty,
		Low:     -3,
		High:    3,
		Reveals: []string{pretrain.Exercise, pretrain.Response, pretrain.Correctness, logs.FeatureCredit},
	},
}

// fit returns a codebook of the features that the log has values for.
func (s *logStats) fit(paper bool) *logs.Codebook {
	c := &logs.Codebook{Exercises: map[string]logs.Exercise{}}
	s.fitExercises(c)
	for _, f := range builtIn {
		if counts, isCategorical := s.labels[f.Name]; isCategorical {
			needed := minStudents
			if paper && f.Name == pretrain.Exercise {
				needed = 1
			}
			addCategorical(c, f, counts, needed)
		} else if s.hasUseFor(f.Name, paper) {
			c.Features = append(c.Features, s.adapt(f, paper))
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
	if len(c.Features) == 0 { // A few clicks that no two students share still make a log.
		addCategorical(c, logs.Feature{Name: pretrain.Exercise}, s.labels[pretrain.Exercise], 1)
	}
	trimReveals(c)
	return c
}

// hasUseFor reports whether a built-in numeric feature belongs in the codebook. The paper has no credit or difficulty.
func (s *logStats) hasUseFor(feature string, paper bool) bool {
	switch feature {
	case logs.FeatureCredit:
		return !paper && s.partialCredit
	case logs.FeatureDifficulty:
		return !paper && !s.unseen[pretrain.Correctness]
	}
	return !s.unseen[feature]
}

// adapt fits a built-in numeric feature to the log and the preset.
func (s *logStats) adapt(f logs.Feature, paper bool) logs.Feature {
	switch f.Name {
	case pretrain.Correctness:
		if s.partialCredit {
			f.Bins = creditBins
		}
	case pretrain.ElapsedTime, pretrain.ExpTime, pretrain.InactiveTime:
		if !paper { // A longer, logarithmic scale has room for homework as well as for drills.
			f.Log = true
			f.High *= 30
		}
	}
	return f
}

// trimReveals removes from each feature's Reveals the features that the codebook lacks.
func trimReveals(c *logs.Codebook) {
	for i := range c.Features {
		f := &c.Features[i]
		f.Reveals = slices.DeleteFunc(slices.Clone(f.Reveals), func(name string) bool { return !c.Has(name) })
	}
}

// anonymous returns a codebook that knows no exercise, so that a model can't lean on ones that won't come again.
func anonymous(c *logs.Codebook) *logs.Codebook {
	namesExercise := func(f logs.Feature) bool {
		return f.Name == pretrain.Exercise || f.Name == logs.FeatureDifficulty
	}
	unnamed := &logs.Codebook{
		Features:  slices.DeleteFunc(slices.Clone(c.Features), namesExercise),
		TimeLimit: c.TimeLimit,
		Anonymous: true,
	}
	trimReveals(unnamed)
	return unnamed
}

func isBuiltIn(name string) bool {
	return slices.ContainsFunc(builtIn, func(f logs.Feature) bool { return f.Name == name })
}

// addCategorical adds a feature with the values that at least needed students have, unless there are none.
func addCategorical(c *logs.Codebook, f logs.Feature, counts *valueCounts, needed int) {
	f.Values = map[string]int32{}
	for _, name := range slices.Sorted(slices.Values(counts.List)) {
		i, _ := counts.Find(name)
		if name != "" && counts.students[i] >= needed {
			f.Values[name] = int32(len(f.Values))
		}
	}
	if len(f.Values) > 0 {
		c.Features = append(c.Features, f)
	}
}

// addContinuous scales a feature between its 1st and 99th percentiles, so that a few outliers don't flatten the rest.
func addContinuous(c *logs.Codebook, name string, values []float64) {
	f := logs.Feature{Name: name, Low: stats.Quantile(values, 0.01), High: stats.Quantile(values, 0.99)}
	if f.Low == f.High {
		f.Low = slices.Min(values)
		f.High = slices.Max(values)
	}
	if f.Low == f.High {
		f.High = f.Low + max(1, math.Abs(f.Low))
	}
	c.Features = append(c.Features, f)
}

// fitExercises gives each exercise its difficulty and time limit. One that the sample lacks has neither.
func (s *logStats) fitExercises(c *logs.Codebook) {
	c.TimeLimit = s.timeLimit()
	exercises := s.labels[pretrain.Exercise]
	for i, name := range exercises.List {
		c.Exercises[name] = logs.Exercise{Unrated: true}
		if exercises.students[i] < minStudents {
			c.Rare = append(c.Rare, name)
		}
	}
	maps.Copy(c.Exercises, s.rateExercises())
}

// timeLimit returns that of an exercise which has too few times for its own.
func (s *logStats) timeLimit() float64 { return stats.Quantile(slices.Concat(s.times...), timelyShare) }

// rateExercises returns the difficulty and the time limit of each exercise in the sample.
func (s *logStats) rateExercises() map[string]logs.Exercise {
	firstStudent := map[int32]int32{}
	isShared := make([]bool, len(s.times))
	for _, a := range s.answers {
		if isShared[a.exercise] {
			continue
		}
		if first, seen := firstStudent[a.exercise]; !seen {
			firstStudent[a.exercise] = a.student
		} else if first != a.student {
			isShared[a.exercise] = true
		}
	}
	rated := map[string]logs.Exercise{}
	for id, easiness := range fitRasch(s.answers, s.sampled, len(s.times)) {
		e := logs.Exercise{Unrated: true}
		if isShared[id] {
			e = logs.Exercise{Difficulty: -easiness}
		}
		if len(s.times[id]) >= minStudents {
			e.TimeLimit = stats.Quantile(s.times[id], timelyShare)
		}
		rated[s.exercises.List[id]] = e
	}
	return rated
}
