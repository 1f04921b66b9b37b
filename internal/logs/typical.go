package logs

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// maxTypicalLength bounds the interactions that an explanation makes up.
const maxTypicalLength = MaxWindow

// TypicalStudent describes the students of training at one point, by medians and commonest values.
// An explanation compares a student with it.
type TypicalStudent struct {
	// Elapsed is the seconds from [Start] to that point. It is zero for the time of the test.
	Elapsed float64 `json:"elapsed,omitempty"`
	Length  int     `json:"length"`
	// Credit is the mean credit, and Gap the seconds since the last interaction.
	Credit float64 `json:"credit,omitempty"`
	Gap    float64 `json:"gap,omitempty"`
	// Clicks has a count for each of the Clicks of the outcome's [Extras].
	Clicks []int `json:"clicks,omitempty"`
	// Numbers and Categories have features of an interaction.
	Numbers    map[string]float64 `json:"numbers,omitempty"`
	Categories map[string]string  `json:"categories,omitempty"`
	Profile    history.Profile    `json:"profile,omitzero"`
}

// NewTypicalStudent describes the students of some scores, given what each did before the test.
func NewTypicalStudent(
	c *Codebook, x *Extras, scores []history.Score, pastOf func(history.Score) Past,
) *TypicalStudent {
	var lengths, credits, gaps []float64
	clicks := make([][]float64, len(x.Clicks))
	features := newFeatureValues()
	for _, score := range scores {
		p := pastOf(score)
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
		features.addPast(c, p)
	}
	typical := &TypicalStudent{
		Length:  min(int(stats.Median(lengths)), maxTypicalLength),
		Credit:  stats.Median(credits),
		Gap:     stats.Median(gaps),
		Profile: typicalProfile(x, scores),
	}
	typical.Numbers, typical.Categories = features.typical()
	for _, counts := range clicks {
		typical.Clicks = append(typical.Clicks, min(int(stats.Median(counts)), maxTypicalLength))
	}
	return typical
}

// typicalFor returns the typical student at the point that a history has reached. whole is the probability that this
// is the test.
func (o *Outcome) typicalFor(r reading, whole float64) TypicalStudent {
	if o.Typical == nil {
		return TypicalStudent{}
	}
	// Only the day of a course says by itself how far along a student is.
	dayIsKnown := history.InCourseTime(r.at) || o.Early == nil && !r.at.IsZero()
	if whole >= 0.5 && (!dayIsKnown || len(o.Earlier) == 0) {
		return *o.Typical
	}
	at := r.at
	if at.IsZero() && r.past.IsTimed() {
		at = r.past[len(r.past)-1].Time
	}
	if at.IsZero() || len(o.Earlier) == 0 { // The point is unknown, so there is no usual amount of work.
		typical := *o.Typical
		typical.Length = 0
		typical.Gap = 0
		return typical
	}
	return o.typicalAfter(at.Sub(Start(r.past, at)).Seconds())
}

// typicalAfter returns the typical student so many seconds from [Start]. Between two points, the amounts of work are
// interpolated.
func (o *Outcome) typicalAfter(elapsed float64) TypicalStudent {
	i := slices.IndexFunc(o.Earlier, func(t TypicalStudent) bool { return t.Elapsed >= elapsed })
	if i < 0 {
		return *o.Typical
	}
	typical := o.Earlier[i]
	if i == 0 {
		return typical
	}
	before := o.Earlier[i-1]
	share := (elapsed - before.Elapsed) / (typical.Elapsed - before.Elapsed)
	between := func(from, to int) int { return from + int(math.Round(share*float64(to-from))) }
	typical.Length = between(before.Length, typical.Length)
	typical.Gap = before.Gap + share*(typical.Gap-before.Gap)
	typical.Clicks = slices.Clone(typical.Clicks)
	for j := range min(len(before.Clicks), len(typical.Clicks)) {
		typical.Clicks[j] = between(before.Clicks[j], typical.Clicks[j])
	}
	return typical
}

// featureValues gathers, by the name of a feature, a value from each student.
type featureValues struct {
	numbers    map[string][]float64
	categories map[string][]string
}

func newFeatureValues() featureValues {
	return featureValues{numbers: map[string][]float64{}, categories: map[string][]string{}}
}

// addPast adds a student's own typical value of each feature that explanations cover.
func (v featureValues) addPast(c *Codebook, p Past) {
	for _, f := range c.Features {
		if !isExplained(f.Name) {
			continue
		}
		if len(f.Values) > 0 {
			v.categories[f.Name] = append(v.categories[f.Name], c.typicalLabel(p, f.Name))
		} else if value, known := c.typicalNumber(p, f.Name); known {
			v.numbers[f.Name] = append(v.numbers[f.Name], value)
		}
	}
}

// typical returns the median of each number, and the commonest value of each category.
func (v featureValues) typical() (numbers map[string]float64, categories map[string]string) {
	numbers = map[string]float64{}
	for name, values := range v.numbers {
		numbers[name] = stats.Median(values)
	}
	categories = map[string]string{}
	for name, labels := range v.categories {
		categories[name] = commonestLabel(labels)
	}
	return numbers, categories
}

// isExplained is false for the features that only name the exercise, or that follow from the others.
func isExplained(feature string) bool {
	return !slices.Contains([]string{
		pretrain.Exercise, pretrain.Part, pretrain.Response, pretrain.Correctness,
		pretrain.Timeliness, pretrain.InactiveTime, FeatureCredit, FeatureDifficulty,
	}, feature)
}

// typicalProfile takes only the categories that the extras name, so it gives away no more than they do.
func typicalProfile(x *Extras, scores []history.Score) (typical history.Profile) {
	all := newFeatureValues()
	for _, score := range scores {
		if score.Profile == nil {
			continue
		}
		for name, value := range score.Profile.Numbers {
			all.numbers[name] = append(all.numbers[name], value)
		}
		for name, value := range score.Profile.Categories {
			if slices.Contains(x.Levels, Level{Feature: name, Value: value}) {
				all.categories[name] = append(all.categories[name], value)
			}
		}
	}
	typical.Numbers, typical.Categories = all.typical()
	return typical
}

// commonestLabel passes over the empty string, and returns it only if there is nothing else.
func commonestLabel(labels []string) string {
	counts := map[string]int{}
	for _, label := range labels {
		if label != "" {
			counts[label]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return stats.Commonest(counts, 1)[0]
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
	return commonestLabel(labels)
}
