package trait

import (
	"math"
	"slices"
)

// sampleOf returns the starts of enough students' answers to tune on.
func sampleOf(students [][]Answer) (sample [][]Answer) {
	const enough, mostEach = 40_000, 1000
	count := 0
	for _, answers := range students {
		own := answers[:min(len(answers), mostEach)]
		sample = append(sample, own)
		if count += len(own); count >= enough {
			break
		}
	}
	return sample
}

// tune moves each number that says how levels change along its ladder of values, while the answers grow likelier.
func (f *fitter) tune(students [][]Answer) {
	const worthwhile = 1.5 // A smaller gain in log likelihood is noise.
	ladders := []struct {
		value *float64
		rungs []float64
	}{
		{&f.Spread, []float64{0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.4, 1.6, 1.8, 2, 2.3, 2.6, 3}},
		{&f.Drift, []float64{0, 0.0003, 0.001, 0.003, 0.006, 0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.35, 0.6}},
		{&f.Learning, []float64{0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1, 1.3, 1.6, 2}},
		{&f.Forgetting, []float64{0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5}},
		{&f.Wander, []float64{0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6}},
	}
	best := f.logLikelihood(students)
	for _, ladder := range ladders {
		start := slices.Index(ladder.rungs, *ladder.value)
		at := start
		for _, direction := range []int{1, -1} {
			for next := start + direction; next >= 0 && next < len(ladder.rungs) && next == at+direction; next += direction {
				*ladder.value = ladder.rungs[next]
				if tried := f.logLikelihood(students); tried > best+worthwhile {
					best = tried
					at = next
				}
			}
		}
		*ladder.value = ladder.rungs[at]
	}
}

func (f *fitter) logLikelihood(students [][]Answer) (total float64) {
	for _, answers := range students {
		student := Student{}
		for _, a := range answers {
			total += math.Log(f.Observe(student, f.question(a), a.Credit, a.Time))
		}
	}
	return total
}
