package pretrain

import "math"

// sequel is what a student did after a cut. Its times count from the cut, in spans.
//
// What is forecast of it is scaled to vary by about 1, so that no head outweighs the others.
type sequel struct {
	// times has an entry for each interaction, if the log has times.
	times []float64
	// credits has an entry for each interaction, if the log has marks. It is NaN for one that wasn't marked.
	credits []float64
	// end is the time up to which it is complete.
	end float64
}

// newSequel takes the positions of sequence i from a cut onward.
func newSequel(s Schema, b Batch, i, cut int, moment float64) (after sequel) {
	_, end := b.Span(i)
	if s.Span > 0 {
		after.end = (b.Ends[i] - moment) / s.Span
		for _, time := range b.Times[cut:end] {
			after.times = append(after.times, (time-moment)/s.Span)
		}
	}
	marks := s.Index(Correctness)
	for at := cut; at < end && marks >= 0; at++ {
		credit := math.NaN()
		if column := b.Columns[marks]; column.States[at] == Present {
			credit = float64(column.IDs[at]) / float64(max(1, s.Features[marks].Size-1))
		}
		after.credits = append(after.credits, credit)
	}
	return after
}

// work is the logarithm of the number of interactions between two horizons.
func work(from, to float64) func(sequel) (float64, bool) {
	return func(s sequel) (float64, bool) {
		count := 0.0
		for _, time := range s.times {
			if from < time && time <= to {
				count++
			}
		}
		return math.Log1p(count) / 2, to <= s.end
	}
}

// earnings is the logarithm of the credit that was earned between two horizons.
func earnings(from, to float64) func(sequel) (float64, bool) {
	return func(s sequel) (float64, bool) {
		total := 0.0
		for at, time := range s.times {
			if from < time && time <= to && !math.IsNaN(s.credits[at]) {
				total += s.credits[at]
			}
		}
		return math.Log1p(total), to <= s.end
	}
}

// stay is the share of the time that remains, up to a span, for which the student went on working.
func (s sequel) stay() (float64, bool) {
	const leastRemaining = 0.125
	if s.end < leastRemaining {
		return 0, false
	}
	last := 0.0
	if len(s.times) > 0 {
		last = s.times[len(s.times)-1]
	}
	return 2 * min(1, last/min(1, s.end)), true
}

// shareCorrect is the mean credit of the next marked interactions, up to so many.
func shareCorrect(most int) func(sequel) (float64, bool) {
	return func(s sequel) (float64, bool) {
		total, count := 0.0, 0
		for _, credit := range s.credits {
			if count < most && !math.IsNaN(credit) {
				total += credit
				count++
			}
		}
		return 4 * (total/float64(count) - 0.5), count > 0
	}
}
