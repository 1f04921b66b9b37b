package sciedbert

import (
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

// trainOn learns enough that a broken device or precision would show.
func trainOn(t *testing.T, options training.Options) *Result {
	t.Helper()
	data := Data{Train: generate("", 300, 1), Test: generate("", 60, 2)}
	config := Config{Base: tinyBase, Pretrain: stages(60, pretrain.MLM{}), Finetune: Finetune{Epochs: 8}}
	result, err := Train(t.Context(), data, config, options)
	must(t, err)
	return result
}

// convergesAlike leaves room for other dropout masks, which differ between devices.
func convergesAlike(t *testing.T, got, want *Result) {
	t.Helper()
	g, w := got.Stages[0], want.Stages[0]
	if g.After == w.After || !(math.Abs(g.After-w.After) < 0.05*(w.Before-w.After)) {
		t.Errorf("the held-out loss went from %g to %g, and on the CPU in fp32 from %g to %g",
			g.Before, g.After, w.Before, w.After)
	}
	wrong := slices.DeleteFunc(slices.Clone(got.HeldOut.Cases), func(p heldout.Case) bool {
		return p.By["network"].Level == p.Truth.Level
	})
	if len(wrong) > len(got.HeldOut.Cases)/10 {
		t.Errorf("the network is wrong on %d of %d answers", len(wrong), len(got.HeldOut.Cases))
	}
}

func TestBFloat16Converges(t *testing.T) {
	t.Parallel()
	want := trainOn(t, training.Options{Device: "cpu", Precision: "fp32"})
	convergesAlike(t, trainOn(t, training.Options{Precision: "bf16"}), want)
}

// chances returns the probability of the lowest level for each answer.
func chances(t *testing.T, s *score.Scorer, answers ...Answer) (all []float64) {
	t.Helper()
	for _, score := range mustScore(t, s, answers...) {
		all = append(all, score.Probabilities[0].P)
	}
	return all
}

func TestRoundedScoresAreCloseAndIndependentOfTheBatch(t *testing.T) {
	t.Parallel()
	answers := []Answer{
		{Item: "glass", Text: "heat moves to the cup"},
		{Item: "glass", Text: "cold"},
		{Item: "glass", Text: "the water is hot because heat moves"},
	}
	exact := chances(t, open(t, format1), answers...)
	// Sums of whole numbers are exact. In bf16, a GPU may add in another order for another batch.
	for precision, betweenBatches := range map[string]float64{"int8": 1e-6, "bf16": 2e-3} {
		s := open(t, format1, score.WithPrecision(precision), WithDevice("auto"))
		for i, together := range chances(t, s, answers...) {
			alone := chances(t, s, answers[i])[0]
			if alone == exact[i] || !(math.Abs(alone-exact[i]) < 0.02 && math.Abs(alone-together) < betweenBatches) {
				t.Errorf("answer %d: %g in fp32; in %s %g alone and %g in a batch",
					i, exact[i], precision, alone, together)
			}
		}
	}
	_, err := Open(format1, score.WithPrecision("fp8"))
	wantError(t, err, "not fp32, bf16 or int8")
}
