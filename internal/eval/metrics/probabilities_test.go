package metrics

import (
	"math"
	"testing"
)

func TestRankingByHand(t *testing.T) {
	r := Rank([]float64{1, 0, 1, 0, 0}, []float64{0.9, 0.6, 0.6, 0.2, 0.1})
	precision, recall := r.Flagging(0.4) // This flags the first case, and half of the tie.
	near(t, "AUC", r.AUC(), 5.5/6)
	near(t, "precision", precision, 1.5/2)
	near(t, "recall", recall, 1.5/2)
	near(t, "log loss", LogLoss(0, 0.5), math.Ln2)
	near(t, "AUC when every outcome is a yes", Rank([]float64{1, 1}, []float64{0.9, 0.6}).AUC(), nan)
}
