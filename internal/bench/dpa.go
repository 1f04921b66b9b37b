package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/internal/simulate"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// DPA is pre-training at the sizes of the paper's Table 3, on random interactions.
type DPA struct {
	Settings
	// Lengths is "full" for histories that fill the window, or "santa" for the paper's median 50 and mean 311.
	Lengths   string `json:"lengths"`
	Window    int    `json:"window"`
	Layers    int    `json:"layers"`
	Recompute bool   `json:"recompute"`
}

// Run times it.
func (b DPA) Run(ctx context.Context) (Timing, error) {
	return b.measure(func() (Timing, error) { return b.run(ctx) })
}

func (b DPA) run(ctx context.Context) (Timing, error) {
	rng := seed.Rand(1, "bench")
	var data dpa.Data
	add := func(exercises []int) {
		h := dpa.History{Student: fmt.Sprint(len(data.Histories))}
		for _, exercise := range exercises {
			h.Interactions = append(h.Interactions, randomInteraction(rng, exercise))
		}
		data.Histories = append(data.Histories, h)
	}
	// The paper's preset leaves these short histories out of pre-training. They fill the
	// table of exercises to the paper's size, and carry the scores that Train asks for.
	for exercise := range simulate.PaperExercises {
		add([]int{exercise})
		if exercise < 10 {
			data.Scores = append(data.Scores, dpa.Score{Student: fmt.Sprint(exercise), Value: rng.Float64()})
		}
	}
	for range withHeldOut(b.Batch * b.Steps) {
		length := b.Window - 1
		if b.Lengths == "santa" {
			length = logNormal(rng, 50, math.Sqrt(2*math.Log(311.0/50)), 15, length)
		}
		exercises := make([]int, length)
		for i := range exercises {
			exercises[i] = rng.IntN(simulate.PaperExercises)
		}
		add(exercises)
	}
	config := dpa.Config{
		Preset:   "paper",
		Model:    dpa.Model{Window: b.Window, Size: dpa.Size{Layers: b.Layers}, Recompute: b.Recompute},
		Pretrain: []training.Stage{{Objective: pretrain.DPA{}, Steps: b.stageSteps(), Batch: b.Batch}},
	}
	return b.timeTraining(ctx, func(ctx context.Context, o training.Options) error {
		_, err := dpa.Train(ctx, data, config, o)
		return err
	})
}

// withHeldOut returns the size of a corpus that has n sequences left once pre-training has held some out.
func withHeldOut(n int) int {
	size := n
	for size-schedule.HeldOut(size) < n {
		size++
	}
	return size
}

func randomInteraction(rng *rand.Rand, exercise int) dpa.Interaction {
	lasting := func(seconds float64) *time.Duration { return new(time.Duration(rng.Float64() * seconds * 1e9)) }
	return dpa.Interaction{
		Exercise:    fmt.Sprint(exercise),
		Part:        fmt.Sprint(rng.IntN(7)),
		Response:    fmt.Sprint(rng.IntN(4)),
		Correct:     new(float64(rng.IntN(2))),
		Timely:      new(rng.IntN(2) == 0),
		Elapsed:     lasting(300),
		Explanation: lasting(300),
		Inactive:    lasting(86400),
	}
}
