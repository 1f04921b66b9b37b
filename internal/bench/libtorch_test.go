//go:build libtorch

package bench

import (
	"math"
	"testing"
)

// The counts depend on BERT-base's depth and on the lengths, and not on its widths.
func TestABERTStepUploadsLittleAndNeverWaits(t *testing.T) {
	const base = `{"vocab_size": 99, "hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}`
	for _, job := range []string{"mlm", "finetune"} {
		for _, precision := range []string{"bf16", "fp32"} {
			var operators []float64
			for _, batch := range []int{2, 32} {
				settings := Settings{Precision: precision, Batch: batch, Steps: 2, Passes: 1, Count: true}
				got, err := BERT{Settings: settings, Job: job, Base: base}.Run(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				if got.Work.Uploads < 1 || got.Work.Uploads > 10 || got.Work.Waits != 0 {
					t.Errorf("%s in %s, at batch %d: %+v", job, precision, batch, *got.Work)
				}
				operators = append(operators, got.Work.Operators)
			}
			if operators[0] < 12 || math.Abs(operators[0]-operators[1]) > 0.05*operators[0] {
				t.Errorf("%s in %s: the operators grow with the batch: %v", job, precision, operators)
			}
		}
	}
}
