package dpa

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/pretrain"
)

const (
	// timelyShare is the quantile of an exercise's times that stands in for a time limit:
	// the share of timely responses in the paper's Table 1.
	timelyShare = 0.72
	// rare is the number of students below which a value is treated as unknown. An embedding
	// can't be learned from fewer, and a value that few have may be a student's own words or name.
	rare = 5
	// creditBins is the number of values of correctness when there is partial credit.
	creditBins = 11
)

// builtIn lists the features that come from an Interaction's own fields, with what each gives away.
var builtIn = []feature{
	{Name: pretrain.Exercise},
	{Name: pretrain.Part},
	{Name: pretrain.Response, Reveals: []string{pretrain.Correctness, featureCredit}},
	{Name: pretrain.Correctness, Bins: 2, Reveals: []string{pretrain.Response, featureCredit}},
	{Name: pretrain.ElapsedTime, High: 300, Reveals: []string{pretrain.Timeliness}},
	{Name: pretrain.Timeliness, Bins: 2, Reveals: []string{pretrain.ElapsedTime}},
	{Name: pretrain.ExpTime, High: 300},
	// The gap between two rows contains the time spent on the first.
	{Name: pretrain.InactiveTime, High: 86400, Reveals: []string{pretrain.ElapsedTime, pretrain.ExpTime}},
	{Name: featureCredit, High: 1, Reveals: []string{pretrain.Response, pretrain.Correctness}},
	// The difficulty of an exercise that few have answered is little more than their answers.
	{Name: featureDifficulty, Low: -3, High: 3, Reveals: []string{pretrain.Exercise, pretrain.Response, pretrain.Correctness, featureCredit}},
}

// fitCodebook keeps the features that the log has values for.
func fitCodebook(log []past, paper bool) (*codebook, error) {
	c := &codebook{Exercises: map[string]exercise{}}
	c.fitExercises(log)
	categories, numbers, err := ownFeatures(log)
	if err != nil {
		return nil, err
	}
	partial := slices.ContainsFunc(c.numbers(log, featureCredit, math.MaxInt), func(x float64) bool { return x > 0 && x < 1 })
	for _, f := range builtIn {
		switch f.Name {
		case pretrain.Exercise, pretrain.Part, pretrain.Response:
			least := rare
			if paper && f.Name == pretrain.Exercise {
				least = 1
			}
			c.addCategorical(f, log, least)
			continue
		case pretrain.Correctness:
			if partial {
				f.Bins = creditBins
			}
		case pretrain.ElapsedTime, pretrain.ExpTime, pretrain.InactiveTime:
			if !paper { // a log scale has room for homework as well as for drills
				f.Log, f.High = true, f.High*30
			}
		case featureCredit, featureDifficulty:
			if paper || f.Name == featureCredit && !partial {
				continue
			}
		}
		if len(c.numbers(log, f.Name, 1)) > 0 {
			c.Features = append(c.Features, f)
		}
	}
	for _, name := range categories {
		c.addCategorical(feature{Name: name}, log, rare)
	}
	for _, name := range numbers {
		c.addContinuous(name, log)
	}
	for i := range c.Features {
		f := &c.Features[i]
		f.Reveals = slices.DeleteFunc(slices.Clone(f.Reveals), func(name string) bool { return !c.has(name) })
	}
	return c, nil
}

func (c *codebook) has(name string) bool {
	return slices.ContainsFunc(c.Features, func(f feature) bool { return f.Name == name })
}

// ownFeatures names the user's own features.
func ownFeatures(log []past) (categories, numbers []string, err error) {
	categorical, continuous := map[string]bool{}, map[string]bool{}
	for _, p := range log {
		for _, row := range p {
			for name := range row.Categories {
				categorical[name] = true
			}
			for name := range row.Numbers {
				continuous[name] = true
			}
		}
	}
	categories, numbers = slices.Sorted(maps.Keys(categorical)), slices.Sorted(maps.Keys(continuous))
	for _, name := range slices.Concat(categories, numbers) {
		if name == "" || slices.ContainsFunc(builtIn, func(f feature) bool { return f.Name == name }) {
			return nil, nil, fmt.Errorf("a feature of your own can't be named %q, which is taken; rename it", name)
		}
		if categorical[name] && continuous[name] {
			return nil, nil, fmt.Errorf("feature %q is among both Categories and Numbers", name)
		}
	}
	return categories, numbers, nil
}

// numbers returns up to limit known values of a numeric feature.
func (c *codebook) numbers(log []past, name string, limit int) (values []float64) {
	for _, p := range log {
		for i := range p {
			if x := c.number(p, i, name); !math.IsNaN(x) {
				if values = append(values, x); len(values) == limit {
					return values
				}
			}
		}
	}
	return values
}

func (c *codebook) addCategorical(f feature, log []past, least int) {
	counts, lastSeen := map[string]int{}, map[string]int{}
	for student, p := range log {
		for _, row := range p {
			if name := label(row, f.Name); lastSeen[name] <= student {
				counts[name], lastSeen[name] = counts[name]+1, student+1
			}
		}
	}
	f.Values = map[string]int32{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if name != "" && counts[name] >= least {
			f.Values[name] = int32(len(f.Values))
		}
	}
	if len(f.Values) > 0 {
		c.Features = append(c.Features, f)
	}
}

// addContinuous scales a feature between its 1st and 99th percentiles, so that a few wild values don't flatten the rest.
func (c *codebook) addContinuous(name string, log []past) {
	values := c.numbers(log, name, math.MaxInt)
	f := feature{Name: name, Low: quantile(values, 0.01), High: quantile(values, 0.99)}
	if f.Low == f.High {
		f.Low, f.High = values[0], values[len(values)-1]
	}
	if f.Low == f.High {
		f.High = f.Low + max(1, math.Abs(f.Low))
	}
	c.Features = append(c.Features, f)
}

// quantile sorts values, of which there must be some.
func quantile(values []float64, p float64) float64 {
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}

func (c *codebook) fitExercises(log []past) {
	times, all := map[string][]float64{}, []float64(nil)
	for _, p := range log {
		for _, row := range p {
			if row.Elapsed != nil {
				times[row.Exercise], all = append(times[row.Exercise], row.Elapsed.Seconds()), append(all, row.Elapsed.Seconds())
			}
		}
	}
	if len(all) > 0 {
		c.TimeLimit = quantile(all, timelyShare)
	}
	for name, difficulty := range difficulties(log) {
		e := exercise{Difficulty: difficulty}
		if len(times[name]) >= rare {
			e.TimeLimit = quantile(times[name], timelyShare)
		}
		c.Exercises[name] = e
	}
}
