package answers

import (
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/method"
)

func TestARubricsTotalObeysTheThreshold(t *testing.T) {
	rubric := slices.Repeat([]*Item{{Scale: method.Scale{Levels: []string{"0", "1"}, Values: []float64{0, 1}}}}, 3)
	likely := Score{Value: 1, Confidence: 0.7, Probabilities: []Probability{{P: 0.3}, {P: 0.7}}}
	criteria := []Score{likely, likely, likely} // The total has a confidence of 0.343.
	for threshold, want := range map[*float64]bool{nil: true, new(0.6): true, new(0.3): false} {
		total := (&Model{reviewBelow: threshold}).total(rubric, criteria)
		if total.Review != want || total.Reasons.Has(ReasonLowConfidence) != want {
			t.Errorf("got %+v, want a review: %t", total, want)
		}
	}
}
