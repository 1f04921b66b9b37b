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
	// Rare lists the exercises that few students have. It is empty in a saved codebook.
	Rare []string `json:"rare,omitempty"`
	// HashesRare is set in a saved codebook that knows its rare exercises only by hashes of their names.
	HashesRare bool `json:"veiled,omitempty"`
	// Anonymous is set if the model reads nothing of which exercise an interaction is with.
	Anonymous bool `json:"anonymous,omitempty"`
	// TimeLimit is the time limit, in seconds, of an exercise that has none of its own.
	TimeLimit float64 `json:"time_limit"`
}

// Exercise is what training found out about one exercise.
type Exercise struct {
	Difficulty float64 `json:"difficulty"`
	// Unrated is set unless several students answered it. Its difficulty would otherwise be one student's own answers.
	Unrated bool `json:"unrated,omitempty"`
	// TimeLimit is a quantile of its answers' times in seconds, or zero if it had too few.
	TimeLimit float64 `json:"time_limit,omitempty"`
}

// Feature says how one feature's values become ids, or numbers from 0 to 1.
type Feature struct {
	Name string `json:"name"`
	// Values has the id of each value of a categorical feature. Any other value is unknown.
	Values map[string]int32 `json:"values,omitempty"`
	// Bins is set if a number from 0 to 1 is rounded to one of that many ids.
	Bins int `json:"bins,omitempty"`
	// Any other number is scaled from between Low and High onto 0 to 1. If Log is set, the scale is logarithmic.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
	Log  bool    `json:"log,omitempty"`
	// Reveals names the features whose values can be told from this one's.
	Reveals []string `json:"reveals,omitempty"`
	// Expected is set if nearly every history in training had a value for it. A history with none then gets a note.
	Expected bool `json:"usual,omitempty"`
}

// size is the number of the feature's ids. It is 0 for a feature that is encoded as a number.
func (f *Feature) size() int { return len(f.Values) + f.Bins }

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
		return history.PartLabel(row)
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
		return Credit(row)
	case pretrain.ElapsedTime:
		return seconds(row.Elapsed)
	case pretrain.ExpTime:
		return seconds(row.Explanation)
	case pretrain.InactiveTime:
		return p.inactive(i)
	case pretrain.Timeliness:
		return c.timely(row)
	case FeatureDifficulty:
		if e, ok := c.Exercises[c.Key(row.Exercise)]; ok && !e.Unrated {
			return e.Difficulty
		}
	default:
		if x, ok := row.Numbers[name]; ok {
			return x
		}
	}
	return math.NaN()
}

// timely returns 1 if an answer came in time, 0 if it didn't, and NaN if that is unknown.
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
		timely = row.Elapsed.Seconds() <= cmp.Or(c.Exercises[c.Key(row.Exercise)].TimeLimit, c.TimeLimit)
	}
	return stats.Indicator(timely)
}

// Encode adds the latest n interactions to dst as one sequence.
func (c *Codebook) Encode(dst *pretrain.Sequences, p Past, n int) {
	if len(dst.Offsets) == 0 {
		dst.Offsets = []int32{0}
		dst.Columns = make([]pretrain.Column, len(c.Features))
	}
	first := max(0, len(p)-n)
	count := len(p) - first
	dst.Offsets = append(dst.Offsets, int32(dst.Positions()+count))
	for j := range c.Features {
		f, column := &c.Features[j], &dst.Columns[j]
		column.States = slices.Grow(column.States, count)
		if f.size() > 0 {
			column.IDs = slices.Grow(column.IDs, count)
		} else {
			column.Values = slices.Grow(column.Values, count)
		}
		for i := first; i < len(p); i++ {
			if len(f.Values) > 0 {
				f.appendLabel(column, c.labelKey(p[i], f))
			} else {
				f.appendNumber(column, c.Number(p, i, f.Name))
			}
		}
	}
}

// labelKey is [Label] as the codebook spells it. A set of parts that it lacks stands as the first of them that it has.
func (c *Codebook) labelKey(row *history.Interaction, f *Feature) string {
	if f.Name == pretrain.Exercise {
		return c.Key(row.Exercise)
	}
	label := Label(row, f.Name)
	if f.Name != pretrain.Part || len(row.Parts) == 0 {
		return label
	}
	for _, key := range append([]string{label}, history.PartsOf(row)...) {
		if _, known := f.Values[key]; known {
			return key
		}
	}
	return label
}

func (f *Feature) appendLabel(column *pretrain.Column, label string) {
	id, known := f.Values[label]
	column.IDs = append(column.IDs, id)
	column.States = append(column.States, stateOf(known))
}

func (f *Feature) appendNumber(column *pretrain.Column, x float64) {
	known := !math.IsNaN(x)
	if !known {
		x = f.Low
	}
	if f.Bins > 0 {
		column.IDs = append(column.IDs, int32(math.Round(x*float64(f.Bins-1))))
	} else {
		column.Values = append(column.Values, float32(f.scale(x)))
	}
	column.States = append(column.States, stateOf(known))
}

func stateOf(known bool) pretrain.State {
	if known {
		return pretrain.Present
	}
	return pretrain.Unknown
}

// scale maps a number onto 0 to 1.
func (f *Feature) scale(x float64) float64 {
	aboveLow := min(max(x, f.Low), f.High) - f.Low
	span := f.High - f.Low
	if f.Log {
		return math.Log1p(aboveLow) / math.Log1p(span)
	}
	return aboveLow / span
}

// Has reports whether the codebook has the named feature.
func (c *Codebook) Has(name string) bool { return c.indexOf(name) >= 0 }

// indexOf returns the place of the named feature, or −1.
func (c *Codebook) indexOf(name string) int {
	return slices.IndexFunc(c.Features, func(f Feature) bool { return f.Name == name })
}

// ValuesOf returns the ids of a feature's values. It is empty if the codebook has no such categorical feature.
func (c *Codebook) ValuesOf(name string) map[string]int32 {
	for _, f := range c.Features {
		if f.Name == name {
			return f.Values
		}
	}
	return nil
}

// Knows reports whether the codebook has an exercise.
func (c *Codebook) Knows(exercise string) bool {
	_, known := c.Exercises[c.Key(exercise)]
	return known
}

// countUnseen returns the number of interactions whose exercise the codebook doesn't know.
func (c *Codebook) countUnseen(p Past) (unseen int) {
	if c.Anonymous {
		return 0
	}
	for _, row := range p {
		if !c.Knows(row.Exercise) {
			unseen++
		}
	}
	return unseen
}
