package method

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var unbounded = Bounded{Scalar: Number{}, Bounds: Limits{-100, 100}}

func TestWeightsFollowTheEvidence(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var trials []Trial[float64]
	for i := range 1000 {
		y := rng.NormFloat64()
		outputs := []float64{y + rng.NormFloat64(), y + 0.5*rng.NormFloat64(), y}
		trials = append(trials, Trial[float64]{Label: y, Unit: fmt.Sprint(i), Outputs: outputs})
	}
	shareOfSecond := func(trials []Trial[float64]) float64 {
		weights := Weigh(unbounded, trials, []float64{0.7, 0.3, 0})
		if weights[2] != 0 {
			t.Errorf("a part with no prior has the weight %v", weights[2])
		}
		return weights[1] / floats.Sum(weights)
	}
	// The best weights are in inverse proportion to the variances of the errors.
	if share := shareOfSecond(trials); math.Abs(share-0.8) > 0.05 {
		t.Errorf("1000 students gave %.2f", share)
	}
	for i := range trials {
		trials[i].Unit = fmt.Sprint(i % 4)
	}
	if share := shareOfSecond(trials); share > 0.5 {
		t.Errorf("4 students gave %.2f", share)
	}
}

// memory gives a case that it has learned its label, and any other zero.
type memory map[float64]float64

func (m memory) Predict(x float64) float64 { return m[x] }

func (memory) Fit(_ context.Context, train Set[float64]) (Fitted[float64, float64], error) {
	learned := memory{}
	for _, c := range train.Cases {
		learned[c.Input] = c.Label
	}
	return learned, nil
}

// times multiplies its input.
type times float64

func (k times) Predict(x float64) float64 { return float64(k) * x }

func TestAStackIsNotFooledByAMethodThatLearnsByHeart(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var train Set[float64]
	for i := range 1000 {
		x := rng.NormFloat64()
		c := Case[float64]{Input: x, Label: x + 0.3*rng.NormFloat64(), Unit: fmt.Sprint(i)}
		train.Cases = append(train.Cases, c)
	}
	baseline := func(name string, m Method[float64, float64]) Part[float64, float64] {
		return Part[float64, float64]{Info: Info{Name: name, Baseline: true}, Method: m, Prior: 0.5}
	}
	inner := Stack[float64, float64]{Target: unbounded, Error: unbounded.Error, Parts: []Part[float64, float64]{
		baseline("by heart", memory{}),
		baseline("right", Given[float64, float64](times(1))),
		baseline("wrong", Given[float64, float64](times(-1))),
	}}
	outer := Stack[float64, float64]{Target: unbounded, Parts: []Part[float64, float64]{
		{Method: memory{}, Prior: 0.5}, {Method: inner, Prior: 0.5},
	}}
	for name, stack := range map[string]Stack[float64, float64]{"baselines": inner, "a stack of a stack": outer} {
		fitted, err := stack.Fit(t.Context(), train)
		if err != nil {
			t.Fatal(err)
		}
		if got := fitted.Predict(2); math.Abs(got-2) > 0.06 {
			t.Errorf("%s: got %.3f, want 2", name, got)
		}
	}
}

func TestDealKeepsAUnitTogether(t *testing.T) {
	got := Deal(strings.Split("abacdefa", ""))
	if want := [][]int{{0, 2, 6, 7}, {1}, {3}, {4}, {5}}; !reflect.DeepEqual(got, want) || Deal([]int{1, 1}) != nil {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIntervalsAreWiderForShortHistories(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var held []Forecast
	for i := range 4000 {
		n := []int{4, 100}[i%2]
		label := 50 + rng.NormFloat64()*(2+20/math.Sqrt(float64(n)))
		held = append(held, Forecast{Label: label, Value: 50, Length: n, Unit: fmt.Sprint(i)})
	}
	target := Number{Interval{Level: 0.8, Range: []float64{0, 100}}}
	c := target.Calibrate(held)
	for n, deviation := range map[int]float64{4: 12, 100: 4} {
		const ninetieth = 1.2816 // percentile of the normal distribution
		if got := target.Estimate(c, 50, n).High - 50; math.Abs(got/deviation-ninetieth) > 0.08 {
			t.Errorf("%d interactions: ±%g for errors of deviation %g", n, got, deviation)
		}
	}
	if e := target.Estimate(
		c,
		140,
		4,
	); e.Value != 100 || e.High != 100 || e != target.Estimate(c, 100, 4) ||
		e.Low > 90 {
		t.Errorf("outside the range: %+v", e)
	}
}

// The network is right about the cases that it learned from, and no better than noise on the others.
func TestANetworkIsWeighedOnlyByTheCasesThatItSpared(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	members := Members[float64, float64]{{Info: Info{Needs: Network}}, {}, {}}
	var trials []Trial[float64]
	for i := range 2000 {
		y := rng.NormFloat64()
		trial := Trial[float64]{Label: y, Unit: fmt.Sprint(i), Validates: i < 20}
		trial.Outputs = []float64{y, y + rng.NormFloat64(), y + 0.25*rng.NormFloat64()}
		if trial.Validates {
			trial.Outputs[0] = 3 * rng.NormFloat64()
		}
		trials = append(trials, trial)
	}
	weights := members.Likeliest(unbounded, trials, []float64{0.3, 0.35, 0.35})
	if network, better := weights[0]/floats.Sum(
		weights,
	), weights[2]/(weights[1]+weights[2]); network > 0.1 ||
		better < 0.85 {
		t.Errorf("the weights are %.2f", weights)
	}
}

func TestALowerRungHasSomeOfAHigherOnesUnits(t *testing.T) {
	units := strings.Split("abcdefghijklmnopqrstuvwxaaaa", "")
	half := Rung{Share: 0.5}.Keep(Splitter{}, units)
	quarter := Rung{Share: 0.25}.Keep(Splitter{}, units)
	for unit := range quarter {
		if !half[unit] {
			t.Errorf("only the lower rung has %s", unit)
		}
	}
	if other := (Rung{Share: 0.5, Draw: 1}).Keep(
		Splitter{},
		units,
	); len(half) != 12 || len(quarter) != 6 ||
		maps.Equal(half, other) {
		t.Errorf("the rungs have %v and %v, and another draw %v", half, quarter, other)
	}
}
