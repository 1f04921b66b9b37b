package train

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/torch/torchtest"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func reference(t *testing.T, name string) nn.Arrays {
	t.Helper()
	arrays, _, err := weights.Read(os.DirFS("testdata"), "reference.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	return nn.Below(arrays, name+".")
}

// everyHead is the task of testdata/make_reference.py. Its third feature numbers the
// positions, so that the table of states can be read from any part of the task.
func everyHead() (pretrain.Schema, pretrain.Plan, pretrain.Task) {
	schema := pretrain.Schema{MaxLength: 3, Features: []pretrain.Feature{
		{Name: "id", Size: 3}, {Name: "number", Kind: pretrain.Continuous}, {Name: "row", Size: 12},
	}}
	plan := pretrain.Plan{
		Inputs:    []string{"id", "number", "row"},
		Generator: &pretrain.Generator{Features: []string{"id", "number"}, Weight: 0.5, Tolerance: 0.05},
		Heads: []pretrain.Head{
			{Name: "tied", Feature: "id", Weight: 1},
			{Name: "classes", Classes: 2, Level: pretrain.PerSequence, Weight: 2},
			{Name: "regress", Kind: pretrain.Regress, Weight: 1},
			{Name: "binary", Kind: pretrain.Binary, Weight: 1},
			{Name: "originality", Kind: pretrain.Originality, Weight: 3},
			{Name: "contrast", Kind: pretrain.Contrast, Level: pretrain.PerSequence, Weight: 1, Temperature: 0.5},
		},
	}
	states, m := make([]pretrain.State, 8), pretrain.Masked
	masked := []pretrain.State{m, 0, 0, m, 0, 0, m, 0}
	return schema, plan, pretrain.Task{
		Sequences: pretrain.Sequences{Offsets: []int32{0, 3, 4, 6, 8}, Columns: []pretrain.Column{
			{IDs: make([]int32, 8), States: masked}, {Values: make([]float32, 8), States: masked},
			{IDs: []int32{1, 2, 3, 5, 7, 8, 10, 11}, States: states},
		}},
		Fill: &pretrain.Fill{At: []int32{0, 3, 6}, Count: 8, Truth: []pretrain.Column{
			{IDs: []int32{0, 2, 2}, States: states[:3]}, {Values: []float32{0.52, 0.5, 0.3}, States: states[:3]},
		}},
		Targets: []pretrain.Targets{
			{At: []int32{1, 4}, IDs: []int32{2, 0}, Weights: []float32{1, 3}, Count: 4},
			{At: []int32{3, 0}, IDs: []int32{1, 0}, Count: 2},
			{At: []int32{7, 2}, Values: []float32{0.25, -1}, Count: 2},
			{At: []int32{7, 2}, Values: []float32{1, 0.5}, Count: 2},
			{At: []int32{0, 1, 2, 3, 4, 5, 6, 7}, Count: 8},
			{At: []int32{0, 1, 2, 3}, IDs: []int32{5, 9, 5, 9}, Count: 4},
		},
	}
}

// lossAndGradients runs a task on the table model, and also returns the ids that the main tower was shown.
func lossAndGradients(t *testing.T, d torch.Device, plan pretrain.Plan, task pretrain.Task, partTokens int) (got nn.Arrays, shown []float32) {
	t.Helper()
	schema, _, _ := everyHead()
	if err := task.Check(schema, plan); err != nil {
		t.Fatal(err)
	}
	params := NewParams(d, 0)
	defer params.Free()
	root := params.Root()
	tables := []ml.Tensor{root.Weight("table.0", nn.Constant(0), 3, 4), root.Weight("table.1", nn.Constant(0), 1, 4)}
	tower := func(name string) Tower {
		table := root.Weight(name, nn.Constant(0), 12, 4)
		return Tower{
			Width: 4,
			Encode: func(_ *nn.Pass, in nn.Input, rows ml.Tensor, _ bool) (states, pooled ml.Tensor) {
				if name == "states" {
					shown = append(shown, in.Features[0].Values()...)
				}
				numbers := in.Features[2].Values()
				var index []int64
				for i, number := range numbers {
					if number >= 12 { // cls has the row before its sequence's first
						number = numbers[i+1] - 1
					}
					index = append(index, int64(number))
				}
				all := table.Rows(d.Ints(index).ML())
				return all.Rows(rows), in.Seqs.Mean(all)
			},
			Tied: func(_ nn.Path, feature int) Output {
				return func(h ml.Tensor) ml.Tensor { return h.Linear(tables[feature], nil) }
			},
		}
	}
	model := newTaskModel(params, Model{Framing: nn.Framing{Schema: schema, Inputs: plan.Inputs}, Main: tower("states"), Generator: tower("generator")}, plan)
	params.load(nn.Below(reference(t, "losses"), "weight."))
	total := d.Zeros(1)
	for _, part := range model.work(task, Rank{}, partTokens, 1).Parts {
		backend := &torch.Backend{Device: d}
		loss := part(nn.NewPass(backend, true, 1))
		backend.Backward(loss)
		total = total.Add(loss)
	}
	got = nn.Arrays{"loss": toArray(total)}
	for _, p := range params.List {
		got["grad."+p.Name] = toArray(torch.Of(p.Tensor).Grad())
	}
	return got, shown
}

func TestLossesMatchPyTorch(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		_, plan, task := everyHead()
		got, shown := lossAndGradients(t, d, plan, task, 1)
		for name, array := range got {
			mltest.Near(t, name, array.Data, reference(t, "losses")[name].Data)
		}
		// cls is 5. The samples stand where the masks were, not the truth of 0, 2 and 2.
		if want := []float32{5, 0, 0, 0, 5, 1, 5, 0, 0, 5, 2, 0}; !slices.Equal(shown, want) {
			t.Errorf("the main tower was shown %v, want %v", shown, want)
		}
	})
}

func TestPartsAddUpToTheWhole(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		_, plan, task := everyHead()
		plan.Heads, task.Targets = plan.Heads[:5], task.Targets[:5] // contrast is never cut
		whole, _ := lossAndGradients(t, d, plan, task, 100)
		for _, tokens := range []int{1, 6} {
			parts, _ := lossAndGradients(t, d, plan, task, tokens)
			for name, array := range whole {
				mltest.Near(t, fmt.Sprint(name, " in parts of ", tokens), parts[name].Data, array.Data)
			}
		}
	})
}

func TestSamplesFollowTheSoftmaxAndAreNeverSpecial(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		const n = 20000
		m := &taskModel{device: d, Model: Model{Framing: nn.Framing{Schema: pretrain.Schema{Special: []int32{1}}}}}
		var shares [4]float64
		for _, id := range m.sample(d.Zeros(n, 4).Add(d.Floats([]float32{1, 100, 3, 6}).Log()), torch.CPU.Uniform(1, n).Values()).Values() {
			shares[int(id)] += 1.0 / n
		}
		for id, want := range []float64{0.1, 0, 0.3, 0.6} {
			if math.Abs(shares[id]-want) > 0.015*math.Ceil(want) {
				t.Errorf("id %d has the share %g, want %g", id, shares[id], want)
			}
		}
	})
}

func TestAdamAndNoamMatchPyTorch(t *testing.T) {
	want := reference(t, "adam")
	err := With(training.Options{Precision: "fp32"}, func(s *Session) error {
		params := NewParams(s.Device, 0)
		defer params.Free()
		layer := nn.NewLinear(params.Root().From(nn.Below(want, "before.")), 3, 2)
		loss := func(*nn.Pass) torch.Tensor {
			return torch.Of(layer.Forward(s.Device.Floats(want["x"].Data, 6, 3).ML())).Sub(s.Device.Floats(want["y"].Data, 6, 2)).Square().Sum()
		}
		got, err := s.Run(t.Context(), Job{
			Key: "adam", Params: params, Steps: 6,
			Prepare: func(context.Context, int, int) (Work, error) {
				return Work{Parts: []func(*nn.Pass) torch.Tensor{loss}}, nil
			},
			Optimizer: Optimizer{Adam: torch.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9, Clip: 10}, Decay: 0.1, Rate: Noam(1/math.Sqrt(16*3), 3)},
		})
		for name, array := range nn.Below(want, "after.") {
			mltest.Near(t, name, got[name].Data, array.Data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
