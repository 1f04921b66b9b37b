package calibrate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method"
)

// simulated draws answers whose network is twice too sure of itself, and whose n-grams are noise.
func simulated(n int, seed uint64) (all []rated) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		ability := 1.2 + 0.8*rng.NormFloat64()
		outputs := make([][]float64, 2)
		for level := range 4 {
			outputs[0] = append(outputs[0], -2*math.Pow(float64(level)-ability, 2))
			outputs[1] = append(outputs[1], rng.NormFloat64())
		}
		cumulative := floats.CumSum(make([]float64, 4), method.Labels{}.Blend(outputs, []float64{0.5, 0}))
		human, _ := slices.BinarySearch(cumulative[:3], rng.Float64())
		all = append(all, rated{Label: float64(human), Unit: fmt.Sprint(i), Outputs: outputs})
	}
	return all
}

func TestCalibration(t *testing.T) {
	t.Parallel()
	it := &answers.Item{Scale: method.Scale{Levels: []string{"0", "1", "2", "3"}, Values: []float64{0, 1, 2, 3}}}
	c := calibrator{
		items:   []*answers.Item{it},
		rated:   map[*answers.Item][]rated{it: simulated(2000, 1)},
		scores:  map[*answers.Item]spread{it: {count: 2000, mean: 1.25, deviation: 0.9}},
		members: make(answers.Members, 2),
		ordinal: true,
	}
	fresh := simulated(20000, 2)
	measure := func(d decision) (confidence, accuracy, reviewed, keptAccuracy float64) {
		n := float64(len(fresh))
		for _, o := range decideAll(it, d, fresh) {
			right := stats.Indicator(o.right)
			confidence += o.confidence / n
			accuracy += right / n
			if o.confidence < d.threshold {
				reviewed += 1 / n
			} else {
				keptAccuracy += right / n
			}
		}
		return confidence, accuracy, reviewed, keptAccuracy / (1 - reviewed)
	}

	c.review = Review{Share: 0.3}
	decisions, expected := c.fit([]float64{0.6, 0.4})
	d := decisions[it]
	if math.Abs(d.weights[0]-0.5) > 0.05 || d.weights[1] > 0.08 {
		t.Errorf("the weights are %.2f, want 0.5 and 0", d.weights)
	}
	confidence, accuracy, reviewed, _ := measure(d)
	if math.Abs(confidence-accuracy) > 0.02 || math.Abs(reviewed-0.3) > 0.03 {
		t.Errorf("confidence %.3f, accuracy %.3f, reviewed %.3f", confidence, accuracy, reviewed)
	}
	rounded, likeliest := d, d
	rounded.Slope, likeliest.Slope = 1, 0
	qwk := func(d decision) float64 { return agreementOf(it, decideAll(it, d, fresh)) }
	if ours := qwk(d); ours <= qwk(rounded) || ours <= qwk(likeliest) || math.Abs(ours-expected) > 0.03 {
		t.Errorf("QWK is %.3f and was expected to be %.3f; rounding has %.3f and the likeliest level %.3f",
			ours, expected, qwk(rounded), qwk(likeliest))
	}

	c.review = Review{Agreement: 0.58}
	decisions, _ = c.fit([]float64{0.6, 0.4})
	if _, _, reviewed, kept := measure(decisions[it]); math.Abs(kept-0.58) > 0.03 || reviewed == 0 {
		t.Errorf("with %.2f reviewed, the rest have agreement %.3f, want 0.58", reviewed, kept)
	}
}

func TestEverythingIsReviewedWithoutEvidence(t *testing.T) {
	t.Parallel()
	for r, list := range map[Review][]scorePair{
		{Share: 0.1}:     nil,
		{Agreement: 0.9}: {{confidence: 0.99}, {confidence: 0.8, right: true}},
	} {
		if threshold := r.threshold(list); threshold <= 1 {
			t.Errorf("%+v: the threshold is %v", r, threshold)
		}
	}
}

func TestUnscoredAnswersSetTheSpread(t *testing.T) {
	t.Parallel()
	it := &answers.Item{Scale: method.Scale{Levels: []string{"0", "1", "2", "3"}, Values: []float64{0, 1, 2, 3}}}
	// This network is far too unsure and leans to one level, and 4 scores are too few to find that out.
	timid := func(n int, seed uint64) []rated {
		list := simulated(n, seed)
		for _, a := range list {
			floats.Scale(0.05, a.Outputs[0])
			a.Outputs[0][1] += 0.2
		}
		return list
	}
	c := calibrator{items: []*answers.Item{it}, rated: map[*answers.Item][]rated{it: timid(4, 1)}, ordinal: true}
	c.members = make(answers.Members, 2)
	c.scores = map[*answers.Item]spread{it: {mean: 1.25, deviation: 0.9}}
	c.unscored = map[*answers.Item][][][]float64{}
	without := c.weigh(c.rated, []float64{1, 0})[it]
	fresh := timid(5000, 2)
	for _, a := range timid(400, 3) {
		c.unscored[it] = append(c.unscored[it], a.Outputs)
	}
	with := c.weigh(c.rated, []float64{1, 0})[it]
	a := agreementOf(it, decideAll(it, with, fresh))
	b := agreementOf(it, decideAll(it, without, fresh))
	if !(a > b+0.05) {
		t.Errorf("QWK is %.3f with unscored answers, and %.3f without", a, b)
	}
}

func TestAFewValidationAnswersSetTheSpread(t *testing.T) {
	t.Parallel()
	it := &answers.Item{Scale: method.Scale{Levels: []string{"0", "1", "2", "3"}, Values: []float64{0, 1, 2, 3}}}
	few := simulated(12, 1)
	fresh := simulated(5000, 2)
	for _, a := range slices.Concat(few, fresh) {
		floats.Scale(0.08, a.Outputs[0])
	}
	c := calibrator{items: []*answers.Item{it}, rated: map[*answers.Item][]rated{it: few}, ordinal: true}
	c.members = make(answers.Members, 2)
	c.scores = map[*answers.Item]spread{it: {mean: 1.3, deviation: 0.9}}
	stretched := c.weigh(c.rated, []float64{1, 0})[it]
	rounded := stretched
	rounded.Slope = 1
	qwk := func(d decision) float64 { return agreementOf(it, decideAll(it, d, fresh)) }
	if a, b := qwk(stretched), qwk(rounded); !(a > b+0.05) {
		t.Errorf("QWK is %.3f, and %.3f with no stretch", a, b)
	}
}
