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
	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// changes gathers copies of a history, in each of which one thing is as it is for the usual student.
type changes struct {
	codebook *Codebook
	usual    Usual
	original history.History
	past     Past

	factors   []Factor
	histories []history.History
}

// counterfactuals returns the factors of a history, without their effects, and a changed history for each.
func (m *Model) counterfactuals(h history.History) ([]Factor, []history.History) {
	i, _ := m.findOutcome(h.Outcome)
	o := m.Outcomes()[i]
	c := &changes{codebook: m.Codebook, original: h}
	c.past, _ = Before(h.Interactions, h.TakenAt)
	if o.Usual != nil {
		c.usual = *o.Usual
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
	return c.factors, c.histories
}

// add returns a copy of the history, for the caller to change before it adds another.
func (c *changes) add(name, value, usual string) *history.History {
	h := c.original
	h.Interactions = make([]history.Interaction, len(c.past))
	for i, row := range c.past {
		h.Interactions[i] = *row
	}
	c.factors = append(c.factors, Factor{Name: name, Value: value, Usual: usual})
	c.histories = append(c.histories, h)
	return &c.histories[len(c.histories)-1]
}

// changeEmptiness gives a student who has done nothing the usual number of usual interactions.
func (c *changes) changeEmptiness() {
	if c.usual.Length == 0 {
		return
	}
	var at time.Time
	if !c.original.TakenAt.IsZero() {
		at = c.original.TakenAt.Add(-max(time.Second, duration(c.usual.Gap)))
	}
	h := c.add("interactions", "0", strconv.Itoa(c.usual.Length))
	h.Interactions = slices.Repeat([]history.Interaction{{Time: at}}, c.usual.Length)
	for i := range h.Interactions {
		row := &h.Interactions[i]
		for name, value := range c.usual.Numbers {
			setNumber(row, name, value)
		}
		row.Categories = c.usual.Categories
	}
	if c.codebook.Has(pretrain.Correctness) {
		c.makeCreditUsual(h.Interactions, func(*history.Interaction) bool { return true })
	}
}

// usualCredit is what the usual student earns on an interaction's exercise.
func (c *changes) usualCredit(row *history.Interaction) float64 {
	if exercise, known := c.codebook.Exercises[c.codebook.key(row.Exercise)]; known {
		return logistic.Sigmoid(-exercise.Difficulty)
	}
	return cmp.Or(c.usual.Credit, 0.5)
}

// changeCredit makes the answers as good as usual: all of them, and those of the parts where they are furthest from it.
func (c *changes) changeCredit() {
	const maxParts = 2
	excess := map[string]float64{}
	for _, row := range c.past {
		if _, named := c.codebook.ValuesOf(pretrain.Part)[row.Part]; named && row.Correct != nil {
			excess[row.Part] += *row.Correct - c.usualCredit(row)
		}
	}
	c.changeCreditOf("correct", func(*history.Interaction) bool { return true })
	if len(excess) < 2 {
		return
	}
	parts := slices.SortedFunc(maps.Keys(excess), func(a, b string) int {
		return cmp.Or(cmp.Compare(math.Abs(excess[b]), math.Abs(excess[a])), cmp.Compare(a, b))
	})
	for _, part := range parts[:maxParts] {
		c.changeCreditOf("correct in part "+part, func(row *history.Interaction) bool { return row.Part == part })
	}
}

func (c *changes) changeCreditOf(name string, among func(*history.Interaction) bool) {
	chosen := func(row *history.Interaction) bool { return row.Correct != nil && among(row) }
	var count, earned, usual float64
	for _, row := range c.past {
		if chosen(row) {
			count++
			earned += *row.Correct
			usual += c.usualCredit(row)
		}
	}
	if count > 0 {
		h := c.add(name, fmt.Sprintf("%.0f%%", 100*earned/count), fmt.Sprintf("%.0f%%", 100*usual/count))
		c.makeCreditUsual(h.Interactions, chosen)
	}
}

// makeCreditUsual carries each rounding over to the next answer where there is no partial credit, so the total holds.
func (c *changes) makeCreditUsual(rows []history.Interaction, chosen func(*history.Interaction) bool) {
	owed, isPartial := 0.0, c.codebook.Has(FeatureCredit)
	for i := range rows {
		row := &rows[i]
		if !chosen(row) {
			continue
		}
		credit := c.usualCredit(row)
		if !isPartial {
			owed += credit
			credit = stats.Indicator(owed >= 0.5)
			owed -= credit
		}
		if row.Correct == nil || *row.Correct != credit {
			row.Correct, row.Response = &credit, ""
		}
	}
}

// changeFeatures gives every interaction the usual value of one time, or of one of the user's own features.
func (c *changes) changeFeatures() {
	for _, name := range slices.Sorted(maps.Keys(c.usual.Numbers)) {
		own, known := c.codebook.typicalNumber(c.past, name)
		if !known {
			continue
		}
		h := c.add(name, formatNumber(name, own), formatNumber(name, c.usual.Numbers[name]))
		for i := range h.Interactions {
			if !math.IsNaN(c.codebook.Number(c.past, i, name)) {
				setNumber(&h.Interactions[i], name, c.usual.Numbers[name])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.usual.Categories)) {
		h := c.add(name, c.codebook.typicalLabel(c.past, name), c.usual.Categories[name])
		for i := range h.Interactions {
			row := &h.Interactions[i]
			row.Categories = with(row.Categories, name, c.usual.Categories[name])
		}
	}
}

// changeAmounts makes the number of interactions usual: in all, and of each kind of click that is counted.
func (c *changes) changeAmounts(x *Extras) {
	c.changeAmount("interactions", c.usual.Length, func(*history.Interaction) bool { return true })
	if x == nil || len(x.Clicks) != len(c.usual.Clicks) {
		return
	}
	for i, kind := range x.Clicks {
		isOfKind := func(row *history.Interaction) bool { return Label(row, kind.Feature) == kind.Value }
		c.changeAmount(fmt.Sprintf("interactions with %s %s", kind.Feature, kind.Value), c.usual.Clicks[i], isOfKind)
	}
}

// changeAmount thins out or repeats the chosen interactions evenly, until there are so many.
func (c *changes) changeAmount(name string, usual int, chosen func(*history.Interaction) bool) {
	own := len(slices.DeleteFunc(slices.Clone(c.past), func(row *history.Interaction) bool { return !chosen(row) }))
	if own == 0 || c.usual.Length == 0 {
		return
	}
	h, met := c.add(name, strconv.Itoa(own), strconv.Itoa(usual)), 0
	h.Interactions = nil
	for _, row := range c.past {
		copies := 1
		if chosen(row) {
			copies = (met+1)*usual/own - met*usual/own
			met++
		}
		h.Interactions = append(h.Interactions, slices.Repeat([]history.Interaction{*row}, copies)...)
	}
}

// changeGap moves the history in time, so that it ends as long before the moment of asking as is usual.
func (c *changes) changeGap() {
	if c.original.TakenAt.IsZero() || c.usual.Gap <= 0 {
		return
	}
	gap := c.original.TakenAt.Sub(c.past[len(c.past)-1].Time)
	h := c.add("time since the last interaction", formatSeconds(gap.Seconds()), formatSeconds(c.usual.Gap))
	for i := range h.Interactions {
		h.Interactions[i].Time = h.Interactions[i].Time.Add(gap - duration(c.usual.Gap))
	}
}

func (c *changes) changeProfile() {
	own, usual := c.original.Profile, c.usual.Profile
	if own == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(usual.Categories)) {
		if value := own.Categories[name]; value != "" {
			changed := &history.Profile{Categories: with(own.Categories, name, usual.Categories[name]), Numbers: own.Numbers}
			c.add(name, value, usual.Categories[name]).Profile = changed
		}
	}
	for _, name := range slices.Sorted(maps.Keys(usual.Numbers)) {
		if value, known := own.Numbers[name]; known {
			changed := &history.Profile{Categories: own.Categories, Numbers: with(own.Numbers, name, usual.Numbers[name])}
			c.add(name, formatNumber("", value), formatNumber("", usual.Numbers[name])).Profile = changed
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
