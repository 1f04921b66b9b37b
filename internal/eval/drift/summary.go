// Package drift summarises cases as histograms, and tests whether new cases are like earlier ones.
// A case is an answer or a student. A summary holds only counts, and so no id and no text.
package drift

import (
	"slices"
	"strconv"
)

// A Summary has a histogram for each measure of some cases. The zero value has no cases.
type Summary struct {
	Cases      int         `json:"cases"`
	Histograms []Histogram `json:"histograms"`
}

// A Histogram counts the cases by one measure. A case for which the measure is unknown is not counted.
type Histogram struct {
	Measure string `json:"measure"`
	// Bins has the name of each bin. That of a range of numbers is its start.
	Bins    []string `json:"bins"`
	Ordered bool     `json:"ordered,omitempty"`
	Counts  []int    `json:"counts"`
}

// Tenths has the starts of the bins for a share or a probability.
var Tenths = []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

// AddLevel counts a case in one of some named bins.
func (s *Summary) AddLevel(measure string, bins []string, ordered bool, bin int) {
	if s.Find(measure) == nil {
		s.Histograms = append(s.Histograms, Histogram{
			Measure: measure,
			Bins:    bins,
			Ordered: ordered,
			Counts:  make([]int, len(bins)),
		})
	}
	s.Find(measure).Counts[bin]++
}

// AddNumber counts a case in the last bin that starts at or below its value, or else in the first.
func (s *Summary) AddNumber(measure string, starts []float64, value float64) {
	const slack = 1e-9 // 1 − 0.9 belongs in the bin that starts at 0.1
	bins := make([]string, len(starts))
	bin := 0
	for i, start := range starts {
		bins[i] = strconv.FormatFloat(start, 'f', -1, 64)
		if value+slack >= start {
			bin = i
		}
	}
	s.AddLevel(measure, bins, true, bin)
}

// AddFlag counts a case as "no" or "yes".
func (s *Summary) AddFlag(measure string, set bool) {
	bin := 0
	if set {
		bin = 1
	}
	s.AddLevel(measure, []string{"no", "yes"}, false, bin)
}

// Find returns a measure's histogram, or nil. The summary may be nil.
func (s *Summary) Find(measure string) *Histogram {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.Histograms, func(h Histogram) bool { return h.Measure == measure })
	if i < 0 {
		return nil
	}
	return &s.Histograms[i]
}

// Total returns the number of cases that were counted.
func (h *Histogram) Total() int { return sum(h.Counts) }

// matches reports whether another histogram, which may be nil or come from a file, is sound and has the same bins.
func (h *Histogram) matches(other *Histogram) bool {
	if other == nil || len(other.Counts) != len(h.Counts) {
		return false
	}
	sameBins := other.Ordered == h.Ordered && slices.Equal(other.Bins, h.Bins)
	return sameBins && slices.Min(other.Counts) >= 0 && other.Total() > 0
}

// A split is a way to divide a histogram's cases in two. It counts those that meet the condition.
type split struct {
	condition string
	count     int
}

// splits divides ordered bins at each boundary, and sets each other bin against the rest.
func (h *Histogram) splits() (splits []split) {
	for i, bin := range h.Bins {
		switch {
		case i == 0 && (h.Ordered || len(h.Bins) == 2):
			// Every case is at least in the first of ordered bins, and one of two bins says all that the other does.
		case h.Ordered:
			splits = append(splits, split{condition: "at least " + bin, count: sum(h.Counts[i:])})
		default:
			splits = append(splits, split{condition: bin, count: h.Counts[i]})
		}
	}
	return splits
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
