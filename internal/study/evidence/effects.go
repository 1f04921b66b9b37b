package evidence

import (
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/lists"
)

// Effect is how the headline figure changes with one compared key.
type Effect struct {
	Key string
	// Values names the key's values, in the experiment's order.
	Values []string
	// Settings has an entry for each combination of the other compared keys.
	Settings []Setting
	// Mean is the mean of the Settings' figures at each value. Baseline is the same mean for each arm's best baseline.
	Mean, Baseline []float64
	// BaselineVaries is set if the Settings differ in their baselines' figures, so that the mean is none's own.
	BaselineVaries bool
}

// Setting is one combination of the other compared keys, with the figure at each value of an [Effect]'s key.
type Setting struct {
	// Name joins the other keys' values with slashes. It is empty if there are no other keys.
	Name    string
	Figures []float64
}

// Effects returns the effect of each compared key that has several values. An arm whose headline is in another metric
// than the best arm's counts as NaN.
func (c *Comparison) Effects() []Effect {
	var effects []Effect
	for axis := range c.Best.Choices {
		if effect := c.effect(axis); len(effect.Values) > 1 {
			effects = append(effects, effect)
		}
	}
	return effects
}

func (c *Comparison) effect(axis int) Effect {
	valueOf := func(a *Arm) string { return a.Choices[axis].Name }
	effect := Effect{Key: c.Best.Choices[axis].Key}
	for _, a := range c.Arms {
		effect.Values = lists.AppendNew(effect.Values, valueOf(a))
	}

	// The arms are every combination in order, so each value has the other keys' combinations in the same order.
	armsByValue := lists.GroupBy(c.Arms, valueOf)
	for _, a := range armsByValue[effect.Values[0]] {
		effect.Settings = append(effect.Settings, Setting{Name: a.nameWithout(axis)})
	}
	for _, value := range effect.Values {
		var figures, baselines []float64
		for i, a := range armsByValue[value] {
			headline := a.Headline
			if headline.Metric != c.Best.Headline.Metric {
				headline.Value = math.NaN()
				headline.BaselineValue = math.NaN()
			}
			figures = append(figures, headline.Value)
			baselines = append(baselines, headline.BaselineValue)
			effect.Settings[i].Figures = append(effect.Settings[i].Figures, headline.Value)
		}
		effect.Mean = append(effect.Mean, meanOfDefined(figures))
		effect.Baseline = append(effect.Baseline, meanOfDefined(baselines))
		if slices.Min(baselines) != slices.Max(baselines) {
			effect.BaselineVaries = true
		}
	}
	return effect
}

func (a *Arm) nameWithout(axis int) string {
	var names []string
	for i, choice := range a.Choices {
		if i != axis {
			names = append(names, choice.Name)
		}
	}
	return strings.Join(names, "/")
}
