package trait

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// Answer is one that a model is fitted to. Its Exercise is an index, and it has at least one trait.
type Answer struct {
	Exercise     int
	Traits       []string
	Credit, Time float64
}

// Fit returns the model and the items that best explain some students' answers, which are in order of time.
//
// It is expectation-maximisation, with levels from a Rauch-Tung-Striebel smoother. How levels change is instead chosen
// by the likelihood of each next answer, since that converges much sooner.
func Fit(ctx context.Context, students [][]Answer, exercises int) (*Model, []Item, error) {
	const rounds, tuneEvery = 14, 4
	f := &fitter{Model: Model{Spread: 1, Drift: 0.01}, items: slices.Repeat([]Item{Usual}, exercises)}
	for round := 1; round <= rounds; round++ {
		f.itemSums = make([]itemSums, exercises)
		f.startSums = map[string]mean{}
		for _, answers := range students {
			if err := ctx.Err(); err != nil {
				return nil, nil, err
			}
			f.smooth(answers)
		}
		f.improve()
		if round%tuneEvery == 0 {
			f.tune(sampleOf(students))
		}
	}
	return &f.Model, f.items, nil
}

type fitter struct {
	Model
	items    []Item
	itemSums []itemSums
	// startSums has the students' levels at their first answer in each trait. traits lists those as they were met.
	startSums map[string]mean
	traits    []string
	steps     []step
}

type mean struct{ sum, count float64 }

// step is the belief in one trait, just before an answer and just after it.
type step struct{ before, after Belief }

func (f *fitter) question(a Answer) Question {
	return Question{Item: f.items[a.Exercise], Traits: a.Traits}
}

// smooth estimates a student's level at each answer from all their answers, and adds that to the sums.
func (f *fitter) smooth(answers []Answer) {
	student := Student{}
	f.steps = f.steps[:0]
	record := func(before, after Belief) { f.steps = append(f.steps, step{before, after}) }
	for _, a := range answers {
		f.observe(student, f.question(a), a.Credit, a.Time, record)
	}

	// later has the next step in each trait, whose belief after the answer has been smoothed.
	later := map[string]step{}
	steps := f.steps
	for _, a := range slices.Backward(answers) {
		own := steps[len(steps)-len(a.Traits):]
		steps = steps[:len(steps)-len(a.Traits)]
		var level, variance float64
		for i, trait := range a.Traits {
			s := own[i]
			if next, ok := later[trait]; ok {
				gain := min(1, s.after.Variance/next.before.Variance)
				s.after.Mean += gain * (next.after.Mean - next.before.Mean)
				s.after.Variance += gain * gain * (next.after.Variance - next.before.Variance)
			}
			later[trait] = s
			if s.before.Answers == 0 {
				f.addStart(trait, s.after.Mean)
			}
			share := 1 / float64(len(own))
			level += share * (s.after.Mean - s.before.faded)
			variance += share * share * s.after.Variance
		}
		f.itemSums[a.Exercise].add(f.items[a.Exercise], level, variance, a.Credit)
	}
}

func (f *fitter) addStart(trait string, level float64) {
	m, isMet := f.startSums[trait]
	if !isMet {
		f.traits = append(f.traits, trait)
	}
	f.startSums[trait] = mean{sum: m.sum + level, count: m.count + 1}
}

// improve sets the items and the starts from the sums.
func (f *fitter) improve() {
	for i, sums := range f.itemSums {
		f.items[i] = sums.step(f.items[i])
	}
	f.Start = 0
	for _, trait := range f.traits {
		f.Start += f.startSums[trait].sum / f.startSums[trait].count / float64(len(f.traits))
	}
	f.Starts = map[string]float64{}
	for trait, m := range f.startSums {
		f.Starts[trait] = (m.sum + f.Start) / (m.count + 1)
	}
	f.traits = nil
}

// itemSums is the gradient and the curvature of an item's expected log likelihood.
type itemSums struct {
	bySlope, byDifficulty         float64
	ofSlope, ofBoth, ofDifficulty float64
}

func (s *itemSums) add(item Item, level, variance, credit float64) {
	deviation := math.Sqrt(max(0, variance))
	for _, n := range coarse {
		x := level + deviation*n.at
		p := linear.Sigmoid(item.logit(x))
		residual := n.weight * (credit - p)
		curvature := n.weight * p * (1 - p)
		s.bySlope += residual * x
		s.byDifficulty -= residual
		s.ofSlope += curvature * x * x
		s.ofBoth -= curvature * x
		s.ofDifficulty += curvature
	}
}

// step adds normal priors about the [Usual] item, and takes a step of Newton's method.
func (s itemSums) step(item Item) Item {
	const (
		slopePrecision        = 1 / (0.3 * 0.3)
		difficultyPrecision   = 1 / (1.2 * 1.2)
		leastSlope, mostSlope = 0.1, 3
	)
	slope := float64(item.Slope)
	difficulty := float64(item.Difficulty)
	s.bySlope -= slopePrecision * (slope - 1)
	s.byDifficulty -= difficultyPrecision * difficulty
	s.ofSlope += slopePrecision
	s.ofDifficulty += difficultyPrecision
	determinant := s.ofSlope*s.ofDifficulty - s.ofBoth*s.ofBoth
	slopeStep := (s.ofDifficulty*s.bySlope - s.ofBoth*s.byDifficulty) / determinant
	difficultyStep := (s.ofSlope*s.byDifficulty - s.ofBoth*s.bySlope) / determinant
	damping := 1 / max(1, 2*math.Abs(slopeStep), math.Abs(difficultyStep)/1.5)
	return Item{
		Slope:      float32(min(max(slope+damping*slopeStep, leastSlope), mostSlope)),
		Difficulty: float32(difficulty + damping*difficultyStep),
	}
}
