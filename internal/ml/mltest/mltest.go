// Package mltest helps to test networks on any back end.
package mltest

import (
	"math"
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
