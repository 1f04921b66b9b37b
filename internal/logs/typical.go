package logs

import (
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// Usual describes a typical student of training at the time of the test, by medians and commonest values.
type Usual struct {
	Length int `json:"length"`
	// Credit is the mean credit, and Gap the seconds from the last interaction to the test.
	Credit float64 `json:"credit,omitempty"`
	Gap    float64 `json:"gap,omitempty"`
	// Clicks follows those of the [Extras].
	Clicks []int `json:"clicks,omitempty"`
	// Numbers and Categories have features of an interaction.
	Numbers    map[string]float64 `json:"numbers,omitempty"`
	Categories map[string]string  `json:"categories,omitempty"`
	Profile    history.Profile    `json:"profile,omitzero"`
}

// NewTypicalStudent describes the students of some scores, given the past of each.
func NewTypicalStudent(c *Codebook, x *Extras, scores []history.Score, pastOf func(i int) Past) *Usual {
	var lengths, credits, gaps []float64
	clicks := make([][]float64, len(x.Clicks))
	numbers, categories := map[string][]float64{}, map[string][]string{}
	for i, score := range scores {
		p := pastOf(i)
		lengths = append(lengths, float64(len(p)))
		for j, kind := range x.Clicks {
			clicks[j] = append(clicks[j], float64(kind.Count(p)))
		}
		if len(p) > 0 && !score.TakenAt.IsZero() {
			gaps = append(gaps, score.TakenAt.Sub(p[len(p)-1].Time).Seconds())
		}
		if marked := p.marked(); len(marked) > 0 {
			credits = append(credits, meanCredit(marked))
		}
		for _, f := range c.Features {
			if !isExplained(f.Name) {
				continue
			}
			if len(f.Values) > 0 {
				categories[f.Name] = append(categories[f.Name], c.typicalLabel(p, f.Name))
			} else if value, known := c.typicalNumber(p, f.Name); known {
				numbers[f.Name] = append(numbers[f.Name], value)
			}
		}
	}
	u := &Usual{
		Length:     int(stats.Median(lengths)),
		Credit:     stats.Median(credits),
		Gap:        stats.Median(gaps),
		Numbers:    summariseEach(numbers, stats.Median),
		Categories: summariseEach(categories, commonest),
		Profile:    usualProfile(x, scores),
	}
	for _, counts := range clicks {
		u.Clicks = append(u.Clicks, int(stats.Median(counts)))
	}
	return u
}

// isExplained is false for the features that only name the exercise, or that follow from the others.
func isExplained(feature string) bool {
	return !slices.Contains([]string{
		pretrain.Exercise, pretrain.Part, pretrain.Response, pretrain.Correctness,
		pretrain.Timeliness, pretrain.InactiveTime, FeatureCredit, FeatureDifficulty,
	}, feature)
}

// usualProfile has only values that the extras name, so it gives away no more than they do.
func usualProfile(x *Extras, scores []history.Score) history.Profile {
	numbers, categories := map[string][]float64{}, map[string][]string{}
	for _, score := range scores {
		if score.Profile == nil {
			continue
		}
		for name, value := range score.Profile.Numbers {
			numbers[name] = append(numbers[name], value)
		}
		for name, value := range score.Profile.Categories {
			if slices.Contains(x.Levels, Level{Feature: name, Value: value}) {
				categories[name] = append(categories[name], value)
			}
		}
	}
	return history.Profile{Numbers: summariseEach(numbers, stats.Median), Categories: summariseEach(categories, commonest)}
}

// typicalNumber returns the median of a feature in one history, if it has any value.
func (c *Codebook) typicalNumber(p Past, feature string) (value float64, known bool) {
	var values []float64
	for i := range p {
		if x := c.Number(p, i, feature); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return stats.Median(values), len(values) > 0
}

// typicalLabel returns the commonest value of a feature in one history, of those that the codebook has.
func (c *Codebook) typicalLabel(p Past, feature string) string {
	var labels []string
	known := c.ValuesOf(feature)
	for _, row := range p {
		if _, ok := known[Label(row, feature)]; ok {
			labels = append(labels, Label(row, feature))
		}
	}
	return commonest(labels)
}

func summariseEach[Value any](lists map[string][]Value, summarise func([]Value) Value) map[string]Value {
	summaries := map[string]Value{}
	for name, values := range lists {
		summaries[name] = summarise(values)
	}
	return summaries
}

// commonest passes over the empty string, and returns it if there is nothing else.
func commonest(labels []string) (best string) {
	counts := map[string]int{}
	for _, label := range labels {
		if label != "" {
			counts[label]++
		}
	}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		if counts[label] > counts[best] {
			best = label
		}
	}
	return best
}
