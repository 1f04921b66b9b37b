// Package mltest helps to test networks on any back end.
package mltest

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
)

// Do runs f, and fails if that fails.
func Do(t *testing.T, r ml.Runner, f func(ml.Backend)) {
	t.Helper()
	if err := r.Do(t.Context(), f); err != nil {
		t.Fatal(err)
	}
}

// Near fails unless every value is within 1e-4 of the wanted one, or of its size if that is above 1.
func Near(t *testing.T, name string, got, want []float32) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: %d values, want %d", name, len(got), len(want))
	}
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= 1e-4*max(1, math.Abs(float64(w)))) {
			t.Errorf("%s: element %d is %g, want %g", name, i, got[i], w)
			return
		}
	}
}

// Backward takes a step's gradients of one loss, and returns that loss.
func Backward(t *testing.T, l ml.Learner, precision ml.Precision, f func(ml.Backend) ml.Tensor) (loss float32) {
	t.Helper()
	l.Begin(1)
	err := l.Backward(precision, func(b ml.Backend) ml.Tensor {
		total := f(b)
		loss = total.Values()[0]
		return total
	})
	if err != nil {
		t.Fatal(err)
	}
	return loss
}

// SameGradients fails unless the same weights have gradients, and each value is within 1e-4 of the largest in its
// wanted gradient. A gradient that should vanish is held to a thousandth of the largest of all.
func SameGradients(t *testing.T, name string, got, want map[string][]float32) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: gradients of %v, want %v", name, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	size := func(values []float32) float32 { return max(slices.Max(values), -slices.Min(values)) }
	var largest float32
	for _, values := range want {
		largest = max(largest, size(values))
	}
	for weight, values := range want {
		tolerance := 1e-4 * max(size(values), largest/1000)
		for i, w := range values {
			if g := got[weight][i]; !(max(g-w, w-g) <= tolerance) {
				t.Errorf("%s: element %d of %s is %g, want %g to within %g", name, i, weight, g, w, tolerance)
				break
			}
		}
	}
}
