package drift

import "slices"

// A Distribution has the share of cases in each bin of one measure.
type Distribution struct {
	Measure  string    `json:"measure"`
	Bins     []string  `json:"bins"`
	Observed []float64 `json:"observed"`
	// Expected is nil if there are no earlier cases. Each group weighs in it as much as it does among the new cases.
	Expected []float64 `json:"expected"`
}

// Pool takes several pairs together, and returns a distribution for each measure of their new cases.
// A measure that some pairs can compare leaves out those that can't.
func Pool(pairs []Pair) []Distribution {
	distributions := []Distribution{}
	shared := sharedMeasures(pairs)
	var done []string
	for _, pair := range pairs {
		for _, h := range pair.New.Histograms {
			if !slices.Contains(done, h.Measure) {
				done = append(done, h.Measure)
				distributions = append(distributions, pool(pairs, h.Measure, slices.Contains(shared, h.Measure)))
			}
		}
	}
	return distributions
}

func pool(pairs []Pair, measure string, compared bool) Distribution {
	d := Distribution{Measure: measure}
	observed := map[string]float64{}
	expected := map[string]float64{}
	cases := 0.0
	for _, pair := range pairs {
		now := pair.New.Find(measure)
		earlier := pair.Earlier.Find(measure)
		if now == nil || compared && !now.matches(earlier) {
			continue
		}
		cases += float64(now.Total())
		for i, bin := range now.Bins {
			if !slices.Contains(d.Bins, bin) {
				d.Bins = append(d.Bins, bin)
			}
			observed[bin] += float64(now.Counts[i])
			if compared {
				expected[bin] += float64(now.Total()) * float64(earlier.Counts[i]) / float64(earlier.Total())
			}
		}
	}
	for _, bin := range d.Bins {
		d.Observed = append(d.Observed, observed[bin]/cases)
		if compared {
			d.Expected = append(d.Expected, expected[bin]/cases)
		}
	}
	return d
}
