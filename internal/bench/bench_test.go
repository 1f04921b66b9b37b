package bench

import (
	"math"
	"testing"
	"time"
)

func TestTimingIsTheMedianAfterWarmingUp(t *testing.T) {
	w := stopwatch{counts: []int64{7, 107, 207, 307, 407}}
	for _, second := range []int64{0, 50, 52, 62, 66} {
		w.times = append(w.times, time.Unix(second, 0))
	}
	if got, want := w.timing(8), (Timing{PerSecond: 25, Step: 500, Warmup: 50}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDPACountsOnlyRealInteractions(t *testing.T) {
	settings := Settings{Batch: 2, Steps: 2, Passes: 1}
	got, err := DPA{Settings: settings, Lengths: "full", Window: 33, Layers: 1}.Run(t.Context())
	if perStep := got.PerSecond * got.Step / 1000; err != nil || math.Abs(perStep-2*32) > 2 {
		t.Errorf("%g interactions a step, %v", perStep, err)
	}
}

func TestBERTRunsEveryJob(t *testing.T) {
	const base = `{"vocab_size": 99, "hidden_size": 16, "num_hidden_layers": 1,
		"num_attention_heads": 2, "intermediate_size": 32}`
	for _, job := range []string{"mlm", "finetune", "score"} {
		settings := Settings{Precision: "fp32", Batch: 16, Steps: 4, Passes: 1}
		got, err := BERT{Settings: settings, Job: job, Base: base}.Run(t.Context())
		if length := got.PerSecond * got.Step / 1000 / 16; err != nil || length < 40 || length > 70 { // the mean is 54
			t.Errorf("%s: %g pieces an answer, %v", job, length, err)
		}
	}
}
