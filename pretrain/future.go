package pretrain

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Future cuts a student's history at a moment, and forecasts what came after: how much they did at several horizons,
// how long they stayed, and how well they did. It works only on logs. Without times, it forecasts only how well.
type Future struct{}

// forecast is one thing that is asked about what follows a cut.
type forecast struct {
	name                   string
	needsTimes, needsMarks bool
	// of returns the truth, which is not known if the history's end hides it.
	of func(sequel) (value float64, known bool)
}

// Horizons are shares of the schema's Span.
var forecasts = []forecast{
	{name: "work-soon", needsTimes: true, of: work(0, 0.125)},
	{name: "work-later", needsTimes: true, of: work(0.125, 0.25)},
	{name: "work-last", needsTimes: true, of: work(0.25, 0.5)},
	{name: "stay", needsTimes: true, of: sequel.stay},
	{name: "credit-soon", needsTimes: true, needsMarks: true, of: earnings(0, 0.25)},
	{name: "credit-later", needsTimes: true, needsMarks: true, of: earnings(0.25, 0.5)},
	{name: "correct-soon", needsMarks: true, of: shareCorrect(20)},
	{name: "correct", needsMarks: true, of: shareCorrect(math.MaxInt)},
}

// forecastsFor returns those that a log allows.
func forecastsFor(s Schema) []forecast {
	return slices.DeleteFunc(slices.Clone(forecasts), func(f forecast) bool {
		return f.needsTimes && s.Span == 0 || f.needsMarks && s.Index(Correctness) < 0
	})
}

// topicOf returns the feature that says best what kind of work an interaction is, or -1.
func topicOf(s Schema) int {
	if part := s.Index(Part); part >= 0 {
		return part
	}
	return s.Index(Exercise)
}

// Plan implements Objective.
func (Future) Plan(_ context.Context, s Schema) (Plan, error) {
	if err := s.Check(); err != nil {
		return Plan{}, err
	}
	if s.Modality != Log {
		return Plan{}, errors.New("future needs a log: a text has no future")
	}
	plan := Plan{Inputs: s.Names(), Timed: s.Span > 0}
	for _, f := range forecastsFor(s) {
		head := Head{Name: f.name, Kind: Regress, Level: PerSequence, Weight: 1, Hidden: 1, Forecast: true}
		plan.Heads = append(plan.Heads, head)
	}
	if topic := topicOf(s); topic >= 0 {
		name := s.Features[topic].Name
		head := Head{Name: name, Kind: Classify, Level: PerSequence, Feature: name, Weight: 1, Hidden: 1}
		plan.Heads = append(plan.Heads, head)
	}
	if len(plan.Heads) == 0 {
		return Plan{}, errors.New("future needs a log with times, correctness, parts or exercises")
	}
	return plan, nil
}

// Prepare implements Objective.
func (Future) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	if err := b.Check(s); err != nil {
		return Task{}, err
	}
	if s.Span > 0 && len(b.Ends) < b.Len() {
		return Task{}, errors.New("batch: future needs its Times and Ends, since the schema has a Span")
	}
	asked := forecastsFor(s)
	task := Task{Sequences: s.Empty(), Targets: make([]Targets, len(asked))}
	var topics Targets
	for i := range b.Len() {
		rng := b.Rand(i)
		start, end := b.Span(i)
		kept, moment := drawCut(s, b, i, rng)
		task.Append(b.Sequences, start, start+kept)
		if s.Span > 0 {
			task.AddStamps(b.Times[start:start+kept], moment)
		}

		after := newSequel(s, b, i, start+kept, moment)
		for h, f := range asked {
			if value, known := f.of(after); known {
				task.Targets[h].At = append(task.Targets[h].At, int32(i))
				task.Targets[h].Values = append(task.Targets[h].Values, float32(value))
			}
		}
		if topic := topicOf(s); topic >= 0 {
			addTopics(&topics, i, b.Columns[topic], start+kept, end, rng)
		}
	}
	for h := range task.Targets {
		task.Targets[h].Count = float64(b.Len())
	}
	if topicOf(s) >= 0 {
		topics.Count = float64(topicDraws * b.Len())
		task.Targets = append(task.Targets, topics)
	}
	return task, nil
}

// drawCut returns how many of sequence i's positions come before a random moment, and that moment. As when a model is
// used, the moment is most often on some day, whether or not the student is still there, and otherwise just after an
// interaction.
func drawCut(s Schema, b Batch, i int, rng *rand.Rand) (kept int, moment float64) {
	const (
		shareByClock = 0.75
		// A moment may be this share of the span before the first interaction, so that empty histories are learned.
		lead = 0.05
	)
	start, end := b.Span(i)
	if start == end {
		return 0, 0
	}
	kept = 1 + rng.IntN(end-start)
	if s.Span == 0 || b.Ends[i] == 0 {
		return kept, 0
	}

	times := b.Times[start:end]
	moment = times[kept-1]
	if rng.Float64() < shareByClock {
		earliest := times[0] - lead*s.Span
		latest := min(b.Ends[i], times[0]+s.Span)
		moment = earliest + rng.Float64()*(latest-earliest)
	}
	return sort.Search(len(times), func(at int) bool { return times[at] > moment }), moment
}

// topicDraws is the number of later interactions whose topic is asked.
const topicDraws = 4

// addTopics asks sequence i for the values at random positions from start up to end.
func addTopics(t *Targets, i int, topics Column, start, end int, rng *rand.Rand) {
	for draw := 0; draw < topicDraws && start < end; draw++ {
		if at := start + rng.IntN(end-start); topics.States[at] == Present {
			t.At = append(t.At, int32(i))
			t.IDs = append(t.IDs, topics.IDs[at])
		}
	}
}
