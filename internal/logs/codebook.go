package logs

import (
	"cmp"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// Two features that the default preset adds to the paper's eight.
const (
	FeatureCredit     = "credit"     // partial credit as a number; correctness has it binned
	FeatureDifficulty = "difficulty" // the exercise's Rasch difficulty
)

// Codebook turns interactions into features. It is fitted on the pre-training log, never on scores.
type Codebook struct {
	Features  []Feature           `json:"features"`
	Exercises map[string]Exercise `json:"exercises"`
	// Rare lists the exercises that few students have. A saved codebook has no such list, and is HashesRare: it has those by a hash of their names.
	Rare       []string `json:"rare,omitempty"`
	HashesRare bool     `json:"veiled,omitempty"`
	// Anonymous is set if the model reads nothing of which exercise an interaction is with.
	Anonymous bool `json:"anonymous,omitempty"`
	// TimeLimit is that of an exercise without one of its own, in seconds.
	TimeLimit float64 `json:"time_limit"`
}

// Exercise is what training found out about one exercise.
type Exercise struct {
	Difficulty float64 `json:"difficulty"`
	// TimeLimit is a quantile of its answers' times in seconds, or zero if it had too few.
	TimeLimit float64 `json:"time_limit,omitempty"`
}

// Feature says how one feature's values become ids, or numbers from 0 to 1.
type Feature struct {
	Name string `json:"name"`
	// Values has the id of each name. Any other name is unknown.
	Values map[string]int32 `json:"values,omitempty"`
	// Bins is set if a number from 0 to 1 is rounded to one of so many ids.
	Bins int `json:"bins,omitempty"`
	// Otherwise Low to High is scaled onto 0 to 1, with Log after taking log(1+x).
	Low     float64  `json:"low,omitempty"`
	High    float64  `json:"high,omitempty"`
	Log     bool     `json:"log,omitempty"`
	Reveals []string `json:"reveals,omitempty"`
	// Usual is set if nearly every history in training had a value for it, so that one with none is worth a note.
	Usual bool `json:"usual,omitempty"`
}

func (f Feature) size() int { return len(f.Values) + f.Bins }

// Schema describes the features to an objective.
func (c *Codebook) Schema(window int) pretrain.Schema {
	s := pretrain.Schema{Modality: pretrain.Log, MaxLength: window - 1}
	for _, f := range c.Features {
		described := pretrain.Feature{Name: f.Name, Size: f.size(), Reveals: f.Reveals}
		if f.size() == 0 {
			described.Kind = pretrain.Continuous
		}
		s.Features = append(s.Features, described)
	}
	return s
}

// Label returns an interaction's value of a named feature, empty if unknown.
func Label(row *history.Interaction, name string) string {
	switch name {
	case pretrain.Exercise:
		return row.Exercise
	case pretrain.Part:
		return row.Part
	case pretrain.Response:
		return row.Response
	}
	return row.Categories[name]
}

// Number returns interaction i's value of a numeric feature, NaN if unknown.
func (c *Codebook) Number(p Past, i int, name string) float64 {
	row := p[i]
	switch name {
	case pretrain.Correctness, FeatureCredit:
		if row.Correct != nil {
			return *row.Correct
		}
	case pretrain.ElapsedTime:
		return seconds(row.Elapsed)
	case pretrain.ExpTime:
		return seconds(row.Explanation)
	case pretrain.InactiveTime:
		return p.inactive(i)
	case pretrain.Timeliness:
		return c.timely(row)
	case FeatureDifficulty:
		if e, ok := c.Exercises[c.key(row.Exercise)]; ok {
			return e.Difficulty
		}
	default:
		if x, ok := row.Numbers[name]; ok {
			return x
		}
	}
	return math.NaN()
}

func (c *Codebook) timely(row *history.Interaction) float64 {
	var timely bool
	switch {
	case row.Timely != nil:
		timely = *row.Timely
	case row.Elapsed == nil:
		return math.NaN()
	case row.TimeLimit != nil:
		timely = *row.Elapsed <= *row.TimeLimit
	default:
		timely = row.Elapsed.Seconds() <= cmp.Or(c.Exercises[c.key(row.Exercise)].TimeLimit, c.TimeLimit)
	}
	return stats.Indicator(timely)
}

// Encode adds the latest n interactions to dst as one sequence.
func (c *Codebook) Encode(dst *pretrain.Sequences, p Past, n int) {
	if len(dst.Offsets) == 0 {
		dst.Offsets, dst.Columns = []int32{0}, make([]pretrain.Column, len(c.Features))
	}
	first := max(0, len(p)-n)
	dst.Offsets = append(dst.Offsets, int32(dst.Positions()+len(p)-first))
	for j, f := range c.Features {
		column := &dst.Columns[j]
		column.States = slices.Grow(column.States, len(p)-first)
		if f.size() > 0 {
			column.IDs = slices.Grow(column.IDs, len(p)-first)
		} else {
			column.Values = slices.Grow(column.Values, len(p)-first)
		}
		for i := first; i < len(p); i++ {
			var known bool
			if len(f.Values) > 0 {
				label := Label(p[i], f.Name)
				if f.Name == pretrain.Exercise {
					label = c.key(label)
				}
				var id int32
				id, known = f.Values[label]
				column.IDs = append(column.IDs, id)
			} else {
				x := c.Number(p, i, f.Name)
				if known = !math.IsNaN(x); !known {
					x = f.Low
				}
				if f.Bins > 0 {
					column.IDs = append(column.IDs, int32(math.Round(x*float64(f.Bins-1))))
				} else {
					column.Values = append(column.Values, float32(f.scale(x)))
				}
			}
			state := pretrain.Unknown
			if known {
				state = pretrain.Present
			}
			column.States = append(column.States, state)
		}
	}
}

func (f Feature) scale(x float64) float64 {
	x, span := min(max(x, f.Low), f.High)-f.Low, f.High-f.Low
	if f.Log {
		return math.Log1p(x) / math.Log1p(span)
	}
	return x / span
}

// Has reports whether the codebook has the named feature.
func (c *Codebook) Has(name string) bool {
	return slices.ContainsFunc(c.Features, func(f Feature) bool { return f.Name == name })
}
