package evidence

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// The values follow from the method's definition: the k-th smallest of m is multiplied by m-k+1, and no value is
// below the one before it or above 1.
func TestHolm(t *testing.T) {
	for _, c := range []struct{ given, want []float64 }{
		{[]float64{0.01, 0.04, 0.03, 0.005}, []float64{0.03, 0.06, 0.06, 0.02}},
		{[]float64{0.01, 0.02, 0.03, 0.04, 0.05}, []float64{0.05, 0.08, 0.09, 0.09, 0.09}},
		{[]float64{0.6, 0.02, 0.02, 0.7}, []float64{1, 0.08, 0.08, 1}},
		{[]float64{0.04}, []float64{0.04}},
	} {
		if got := holm(c.given); !floats.EqualApprox(got, c.want, 1e-12) {
			t.Errorf("%v gave %v, want %v", c.given, got, c.want)
		}
	}
}

// between returns an estimate from very many cases.
func between(low, value, high float64) Estimate {
	return Estimate{Value: value, Interval: metrics.Interval{Low: low, High: high}}
}

// normal returns the estimate of a figure that is z standard errors from zero.
func normal(z float64) Estimate {
	const margin = 1.959963985
	return between(z-margin, z, z+margin)
}

func TestPIsThatOfTheNormalTable(t *testing.T) {
	for z, want := range map[float64]float64{0: 1, 1: 0.3173105, -2: 0.0455003, 2.5758293: 0.01, 4: 0.0000633} {
		if got := (Difference{Estimate: normal(z)}).P(); math.Abs(got-want) > 1e-7 {
			t.Errorf("z = %v gave %v, want %v", z, got, want)
		}
	}
	for estimate, want := range map[Estimate]float64{
		between(0, 1, 50):                  0.05, // only the side that faces zero counts
		between(1, 1, 1):                   0,
		between(math.NaN(), 1, math.NaN()): 1,
	} {
		if got := (Difference{Estimate: estimate}).P(); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("%v gave %v, want %v", estimate, got, want)
		}
	}
}

// With ten degrees of freedom, the table has 2.228 for 5% and 3.169 for 1%.
func TestPIsThatOfStudentsTableForFewCases(t *testing.T) {
	for value, want := range map[float64]float64{2.228: 0.05, -3.169: 0.01} {
		d := Difference{Estimate: between(value-2.228, value, value+2.228)}
		d.Clusters = 11
		if got := d.P(); !(math.Abs(got-want) < 1e-4) {
			t.Errorf("t = %v gave %v, want %v", value, got, want)
		}
	}
}

// With no variance between cases it is Welch's test alone. Two arms of two repeats with equal deviations have two
// degrees of freedom, for which the two-sided p-value is 1 - t/sqrt(2+t*t).
func TestPAllowsForTheSeeds(t *testing.T) {
	twice := &Arm{Repeats: 2, Deviation: 1}
	once := &Arm{Repeats: 1, Deviation: math.NaN()}
	often := &Arm{Repeats: 1e6, Deviation: 1e3}
	for _, c := range []struct {
		estimate Estimate
		arms     []*Arm
		want     float64
	}{
		{between(3, 3, 3), []*Arm{twice, twice}, 1 - 3/math.Sqrt(11)},
		{normal(2), []*Arm{once, once}, 0.0455003},
		{normal(math.Sqrt2), []*Arm{once, often}, 0.3173105}, // the two variances of 1 add up
	} {
		d := Difference{Estimate: c.estimate, seeds: seedNoiseOf(c.arms...)}
		if got := d.P(); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%+v gave %v, want %v", d, got, c.want)
		}
	}
}

func TestTheCorrectionTakesAwayWinsButNoLossFromAVerdict(t *testing.T) {
	differences := []Difference{
		newDifference("tfidf", QWK, normal(2.1)),
		newDifference("tfidf", QWK, normal(-2.1)),
		newDifference("tfidf", QWK, normal(4)),
		newDifference("majority", QWK, normal(2.1)), // which is alone in its family
		newDifference("linear", MAE, normal(-2.1)),
	}
	correct(differences)
	for i, want := range [][3]Standing{
		{Better, Tie, Tie},
		{Worse, Tie, Worse},
		{Better, Better, Better},
		{Better, Better, Better},
		{Better, Better, Better},
	} {
		d := differences[i]
		if got := [3]Standing{d.Standing(), d.CorrectedStanding(), d.CautiousStanding()}; got != want {
			t.Errorf("%+v: the plain, corrected and cautious standings are %v, want %v", d, got, want)
		}
	}
}
