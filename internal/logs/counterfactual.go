package logs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/pretrain"
)

// counterfactuals gathers copies of a history, in each of which one thing is as it is for the typical student.
type counterfactuals struct {
	codebook *Codebook
	typical  TypicalStudent
	original history.History
	past     Past

	// factors names what is changed in each of the histories.
	factors   []Factor
	histories []history.History
}

// counterfactuals returns the factors of a history, without their effects, and a changed history for each.
// whole is the probability that the history runs up to the test.
func (m *Model) counterfactuals(r reading, whole float64) ([]Factor, []reading) {
	o := m.Outcomes[r.outcome]
	c := &counterfactuals{
		codebook: m.Codebook,
		typical:  o.typicalFor(r, whole),
		original: history.History{TakenAt: r.at, Profile: r.profile},
		past:     r.past,
	}
	if len(c.past) == 0 {
		c.changeEmptiness()
	} else {
		c.changeCredit()
		c.changeFeatures()
		c.changeAmounts(o.Extras)
		c.changeGap()
	}
	c.changeProfile()
	changed := make([]reading, len(c.histories))
	for i, h := range c.histories {
		changed[i] = reading{outcome: r.outcome, at: r.at, profile: h.Profile}
		changed[i].past, _ = Before(h.Interactions, r.at)
	}
	return c.factors, changed
}

// add returns a copy of the history, for the caller to change before it adds another.
func (c *counterfactuals) add(name, value, usual string) *history.History {
	h := c.original
	h.Interactions = make([]history.Interaction, len(c.past))
	for i, row := range c.past {
		h.Interactions[i] = *row
	}
	c.factors = append(c.factors, Factor{Name: name, Value: value, Usual: usual})
	c.histories = append(c.histories, h)
	return &c.histories[len(c.histories)-1]
}

// changeEmptiness gives a student who has done nothing the typical number of typical interactions.
func (c *counterfactuals) changeEmptiness() {
	if c.typical.Length == 0 {
		return
	}
	var at time.Time
	if !c.original.TakenAt.IsZero() {
		at = c.original.TakenAt.Add(-max(time.Second, duration(c.typical.Gap)))
	}
	h := c.add("interactions", "0", strconv.Itoa(c.typical.Length))
	h.Interactions = slices.Repeat([]history.Interaction{{Time: at}}, c.typical.Length)
	for i := range h.Interactions {
		row := &h.Interactions[i]
		for name, value := range c.typical.Numbers {
			setNumber(row, name, value)
		}
		row.Categories = c.typical.Categories
	}
	if c.codebook.Has(pretrain.Correctness) {
		c.makeCreditTypical(h.Interactions, everyRow)
	}
}

// A rowFilter chooses the interactions that a change applies to.
type rowFilter func(*history.Interaction) bool

func everyRow(*history.Interaction) bool { return true }

// typicalCredit is what the typical student earns on an interaction's exercise.
func (c *counterfactuals) typicalCredit(row *history.Interaction) float64 {
	if exercise, known := c.codebook.Exercises[c.codebook.Key(row.Exercise)]; known {
		return linear.Sigmoid(-exercise.Difficulty)
	}
	return cmp.Or(c.typical.Credit, 0.5)
}

// changeCredit makes the answers as good as is typical: first all of them, and then those of each of the parts in
// which the student differs most.
func (c *counterfactuals) changeCredit() {
	const maxParts = 2
	excess := map[string]float64{}
	for _, row := range c.past {
		if _, named := c.codebook.ValuesOf(pretrain.Part)[history.PartLabel(row)]; !named || row.Correct == nil {
			continue
		}
		for _, part := range history.PartsOf(row) {
			excess[part] += *row.Correct - c.typicalCredit(row)
		}
	}
	c.changeCreditOf("correct", everyRow)
	if len(excess) < 2 {
		return
	}
	parts := slices.SortedFunc(maps.Keys(excess), func(a, b string) int {
		return cmp.Or(cmp.Compare(math.Abs(excess[b]), math.Abs(excess[a])), cmp.Compare(a, b))
	})
	for _, part := range parts[:maxParts] {
		c.changeCreditOf("correct in part "+part, func(row *history.Interaction) bool {
			return slices.Contains(history.PartsOf(row), part)
		})
	}
}

// changeCreditOf makes some of the marked answers as good as is typical.
func (c *counterfactuals) changeCreditOf(name string, among rowFilter) {
	chosen := func(row *history.Interaction) bool { return row.Correct != nil && among(row) }
	var count, earned, usual float64
	for _, row := range c.past {
		if chosen(row) {
			count++
			earned += *row.Correct
			usual += c.typicalCredit(row)
		}
	}
	if count > 0 {
		h := c.add(name, fmt.Sprintf("%.0f%%", 100*earned/count), fmt.Sprintf("%.0f%%", 100*usual/count))
		c.makeCreditTypical(h.Interactions, chosen)
	}
}

// makeCreditTypical gives the chosen rows the typical student's credit. In a log without partial credit each is rounded
// to right or wrong, and the rounding error is carried over to the next row, so that the total holds.
func (c *counterfactuals) makeCreditTypical(rows []history.Interaction, chosen rowFilter) {
	hasPartialCredit := c.codebook.Has(FeatureCredit)
	owed := 0.0
	for i := range rows {
		row := &rows[i]
		if !chosen(row) {
			continue
		}
		credit := c.typicalCredit(row)
		if !hasPartialCredit {
			owed += credit
			credit = stats.Indicator(owed >= 0.5)
			owed -= credit
		}
		if row.Correct == nil || *row.Correct != credit {
			row.Correct = &credit
			row.Response = ""
		}
	}
}

// changeFeatures gives every interaction the typical value of one feature at a time: a
// duration, or one of the user's own.
func (c *counterfactuals) changeFeatures() {
	for _, name := range slices.Sorted(maps.Keys(c.typical.Numbers)) {
		own, known := c.codebook.typicalNumber(c.past, name)
		if !known {
			continue
		}
		h := c.add(name, formatNumber(name, own), formatNumber(name, c.typical.Numbers[name]))
		for i := range h.Interactions {
			if !math.IsNaN(c.codebook.Number(c.past, i, name)) {
				setNumber(&h.Interactions[i], name, c.typical.Numbers[name])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.typical.Categories)) {
		h := c.add(name, c.codebook.typicalLabel(c.past, name), c.typical.Categories[name])
		for i := range h.Interactions {
			row := &h.Interactions[i]
			row.Categories = with(row.Categories, name, c.typical.Categories[name])
		}
	}
}

// changeAmounts makes the number of interactions typical: in all, and of each kind of click that is counted.
func (c *counterfactuals) changeAmounts(x *Extras) {
	c.changeAmount("interactions", c.typical.Length, everyRow)
	if x == nil || len(x.Clicks) != len(c.typical.Clicks) {
		return
	}
	for i, kind := range x.Clicks {
		isOfKind := func(row *history.Interaction) bool { return Label(row, kind.Feature) == kind.Value }
		name := fmt.Sprintf("interactions with %s %s", kind.Feature, history.ShowParts(kind.Value))
		c.changeAmount(name, c.typical.Clicks[i], isOfKind)
	}
}

// changeAmount thins out or repeats the chosen interactions evenly, until there are as many as is typical.
func (c *counterfactuals) changeAmount(name string, typical int, chosen rowFilter) {
	own := 0
	for _, row := range c.past {
		if chosen(row) {
			own++
		}
	}
	if own == 0 || c.typical.Length == 0 {
		return
	}
	h := c.add(name, strconv.Itoa(own), strconv.Itoa(typical))
	h.Interactions = nil
	seen := 0
	for _, row := range c.past {
		copies := 1
		if chosen(row) {
			copies = (seen+1)*typical/own - seen*typical/own
			seen++
		}
		h.Interactions = append(h.Interactions, slices.Repeat([]history.Interaction{*row}, copies)...)
	}
}

// changeGap moves the history in time, so that it ends as long before the moment of asking as is typical.
func (c *counterfactuals) changeGap() {
	if c.original.TakenAt.IsZero() || c.typical.Gap <= 0 {
		return
	}
	gap := c.original.TakenAt.Sub(c.past[len(c.past)-1].Time)
	h := c.add("time since the last interaction", formatSeconds(gap.Seconds()), formatSeconds(c.typical.Gap))
	for i := range h.Interactions {
		h.Interactions[i].Time = h.Interactions[i].Time.Add(gap - duration(c.typical.Gap))
	}
}

// changeProfile gives the student the typical value of one thing in their profile at a time.
func (c *counterfactuals) changeProfile() {
	own, typical := c.original.Profile, c.typical.Profile
	if own == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(typical.Categories)) {
		if value := own.Categories[name]; value != "" {
			changed := *own
			changed.Categories = with(own.Categories, name, typical.Categories[name])
			h := c.add(name, value, typical.Categories[name])
			h.Profile = &changed
		}
	}
	for _, name := range slices.Sorted(maps.Keys(typical.Numbers)) {
		if value, known := own.Numbers[name]; known {
			changed := *own
			changed.Numbers = with(own.Numbers, name, typical.Numbers[name])
			h := c.add(name, formatNumber("", value), formatNumber("", typical.Numbers[name]))
			h.Profile = &changed
		}
	}
}

// with returns a copy of a map in which one key has another value.
func with[Value any](original map[string]Value, key string, value Value) map[string]Value {
	changed := map[string]Value{}
	maps.Copy(changed, original)
	changed[key] = value
	return changed
}

func setNumber(row *history.Interaction, name string, value float64) {
	switch name {
	case pretrain.ElapsedTime:
		row.Elapsed = new(duration(value))
	case pretrain.ExpTime:
		row.Explanation = new(duration(value))
	default:
		row.Numbers = with(row.Numbers, name, value)
	}
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func formatNumber(feature string, x float64) string {
	if feature == pretrain.ElapsedTime || feature == pretrain.ExpTime {
		return formatSeconds(x)
	}
	return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64)
}

func formatSeconds(seconds float64) string {
	const hour, day = 3600, 24 * 3600
	switch {
	case seconds >= 2*day:
		return fmt.Sprintf("%.0f days", seconds/day)
	case seconds >= 2*hour:
		return fmt.Sprintf("%.0f hours", seconds/hour)
	case seconds >= 120:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.0f s", seconds)
}
