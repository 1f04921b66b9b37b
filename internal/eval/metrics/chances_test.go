package metrics

import (
	"math"
	"testing"
)

func TestRankingByHand(t *testing.T) {
	r := Rank([]float64{1, 0, 1, 0, 0}, []float64{0.9, 0.6, 0.6, 0.2, 0.1})
	precision, recall := r.Flagging(0.4) // the first case, and half of the tie
	for name, pair := range map[string][2]float64{
		"AUC":               {r.AUC(nil), 5.5 / 6},
		"AUC of a resample": {r.AUC([]int{2, 2, 1, 3}), 3.0 / 4},
		"precision":         {precision, 1.5 / 2},
		"recall":            {recall, 1.5 / 2},
		"log loss":          {LogLoss(0, 0.5), math.Ln2},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if got := r.AUC([]int{0, 2}); !math.IsNaN(got) {
		t.Errorf("with no no, the AUC is %v", got)
	}
}
