package train

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/devices/devicetest"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/nn"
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

// tableSchema is that of the tasks in testdata/make_reference.py. Its third feature numbers the
// positions, so that the table of states can be read from any part of a task.
var tableSchema = pretrain.Schema{MaxLength: 3, Features: []pretrain.Feature{
	{Name: "id", Size: 3},
	{Name: "number", Kind: pretrain.Continuous},
	{Name: "row", Size: 12},
}}

func tableSequences() pretrain.Sequences {
	const m = pretrain.Masked
	masked := []pretrain.State{m, 0, 0, m, 0, 0, m, 0}
	return pretrain.Sequences{Offsets: []int32{0, 3, 4, 6, 8}, Columns: []pretrain.Column{
		{IDs: make([]int32, 8), States: masked},
		{Values: make([]float32, 8), States: masked},
		{IDs: []int32{1, 2, 3, 5, 7, 8, 10, 11}, States: make([]pretrain.State, 8)},
	}}
}

// generatorCase is the reference's "losses": a generator, and every head that predicts a class, a number or a group.
func generatorCase() (pretrain.Plan, pretrain.Task) {
	plan := pretrain.Plan{
		Inputs:    tableSchema.Names(),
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
	present := make([]pretrain.State, 3)
	return plan, pretrain.Task{
		Sequences: tableSequences(),
		Fill: &pretrain.Fill{At: []int32{0, 3, 6}, Count: 8, Truth: []pretrain.Column{
			{IDs: []int32{0, 2, 2}, States: present},
			{Values: []float32{0.52, 0.5, 0.3}, States: present},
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

// softAndRankCase is the reference's "soft_and_rank".
func softAndRankCase() (pretrain.Plan, pretrain.Task) {
	plan := pretrain.Plan{
		Inputs: tableSchema.Names(),
		Heads: []pretrain.Head{
			{Name: "tied", Kind: pretrain.SoftClassify, Feature: "id", Weight: 1},
			{Name: "sparse", Kind: pretrain.SoftClassify, Classes: 5, Level: pretrain.PerSequence, Weight: 2},
			{Name: "rank", Kind: pretrain.Rank, Level: pretrain.PerSequence, Weight: 0.5},
		},
	}
	return plan, pretrain.Task{
		Sequences: tableSequences(),
		Targets: []pretrain.Targets{
			{
				At:      []int32{1, 4},
				IDs:     []int32{0, 1, 2, 0, 1, 2},
				Values:  []float32{0.2, 0.3, 0.5, 0.9, 0.1, 0},
				Weights: []float32{1, 3},
				Count:   4,
			},
			{At: []int32{3, 0}, IDs: []int32{4, 1, 2, 2}, Values: []float32{0.75, 0.25, 1, 0}, Count: 2},
			{At: []int32{0, 3, 3}, IDs: []int32{2, 0, 2}, Weights: []float32{1, 2, 1}, Count: 3},
		},
	}
}

// tableRun runs one task on a model that looks up its states in a table.
type tableRun struct {
	device devices.Processor
	// weights names the case of the reference to take them from.
	weights         string
	partSize, ranks int
}

// tableResult adds up the parts of every rank.
type tableResult struct {
	// arrays has the whole "loss", each head's "losses", and "grad.NAME" for each weight that has one.
	arrays  nn.Arrays
	tallies []Tally
	parts   int
	// shown has the ids that the main tower was shown.
	shown []float32
}

func (r tableRun) tower(root nn.Path, name string, tables []ml.Tensor, shown *[]float32) Tower {
	table := root.Weight(name, nn.Constant(0), 12, 4)
	return Tower{
		Width: 4,
		Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, _ bool) (states, pooled ml.Tensor) {
			*shown = append(*shown, in.Features[0].Values()...)
			numbers := in.Features[2].Values()
			var index []int64
			for i, number := range numbers {
				if number >= 12 { // cls has the row before its sequence's first
					number = numbers[i+1] - 1
				}
				index = append(index, int64(number))
			}
			all := table.Rows(pass.Ints(index))
			if rows != nil {
				states = all.Rows(rows)
			}
			return states, in.Seqs.Mean(all)
		},
		Tied: func(_ nn.Path, feature int) Output {
			return func(h ml.Tensor) ml.Tensor { return h.Linear(tables[feature], nil) }
		},
	}
}

func (r tableRun) run(t *testing.T, plan pretrain.Plan, task pretrain.Task) (result tableResult) {
	t.Helper()
	if err := task.Check(tableSchema, plan); err != nil {
		t.Fatal(err)
	}
	params := NewParams(r.device, 0)
	defer params.Close()
	root := params.Root()
	tables := []ml.Tensor{
		root.Weight("table.0", nn.Constant(0), 3, 4),
		root.Weight("table.1", nn.Constant(0), 1, 4),
	}
	model := newTaskModel(params, Model{
		Framing:   nn.Framing{Schema: tableSchema},
		Main:      r.tower(root, "states", tables, &result.shown),
		Generator: r.tower(root, "generator", tables, new([]float32)),
	}, plan)
	params.load(nn.Below(reference(t, r.weights), "weight."))

	var parts []Part
	for index := range max(1, r.ranks) {
		parts = append(
			parts,
			model.work(t.Context(), task, Rank{Index: index, WorldSize: r.ranks}, r.partSize, 1).Parts...)
	}
	result.parts = len(parts)
	result.arrays, result.tallies = takeStep(t, params, model.heads, parts)
	params.Step(ml.Adam{}, nil)
	losses := params.Outcomes()[0].Losses
	var loss float32
	for _, headLoss := range losses {
		loss += headLoss
	}
	result.arrays["losses"] = weights.Array{Data: losses}
	result.arrays["loss"] = weights.Array{Data: []float32{loss}}
	return result
}

// takeStep runs some parts as the loop does. It returns "grad.NAME" for each weight that has a gradient.
func takeStep(t *testing.T, params Params, heads []Head, parts []Part) (nn.Arrays, []Tally) {
	t.Helper()
	loop := &trainer{Job: Job{Params: params, Heads: heads}, session: &Session{precision: training.PrecisionFP32}}
	if err := loop.backward(Work{Parts: parts}, alone{}); err != nil {
		t.Fatal(err)
	}
	gradients := nn.Arrays{}
	for _, p := range params.List {
		if params.HasGradient(p.Tensor) {
			gradients["grad."+p.Name] = nn.NewArray(params.Gradient(p.Tensor), p.Shape)
		}
	}
	return gradients, loop.tallies
}

// matchReference holds the result to every loss and gradient that a case of the reference has.
func (r tableResult) matchReference(t *testing.T, name string) {
	t.Helper()
	for key, want := range reference(t, name) {
		if strings.HasPrefix(key, "grad.") || strings.HasPrefix(key, "loss") {
			mltest.Near(t, key, r.arrays[key].Data, want.Data)
		}
	}
}

func TestLossesMatchPyTorch(t *testing.T) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, d devices.Processor) {
		plan, task := generatorCase()
		got := tableRun{device: d, weights: "losses", partSize: 1}.run(t, plan, task)
		got.matchReference(t, "losses")
		// cls is 5. The samples stand where the masks were, not the truth of 0, 2 and 2.
		if want := []float32{5, 0, 0, 0, 5, 1, 5, 0, 0, 5, 2, 0}; !slices.Equal(got.shown, want) {
			t.Errorf("the main tower was shown %v, want %v", got.shown, want)
		}
		// So the generator is right about two of its three ids. A number and a binary truth of 0.5 aren't counted.
		targets := []int{3, 0, 2, 2, 0, 1, 8, 4}
		for h, tally := range got.tallies {
			if tally.Targets != targets[h] || got.tallies[0].Right != 2 {
				t.Fatalf("the tallies are %v", got.tallies)
			}
		}
	})
}

func TestSoftTargetsAndRankingMatchPyTorch(t *testing.T) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, d devices.Processor) {
		plan, task := softAndRankCase()
		// The pairs link three of the four sequences, so there are two parts at the most.
		for run, parts := range map[tableRun]int{
			{partSize: 100}:           1,
			{partSize: 1}:             2,
			{partSize: 100, ranks: 3}: 2,
		} {
			run.device = d
			run.weights = "soft_and_rank"
			got := run.run(t, plan, task)
			got.matchReference(t, "soft_and_rank")
			if got.parts != parts {
				t.Errorf("%+v: %d parts, want %d", run, got.parts, parts)
			}
			for h, right := range reference(t, "soft_and_rank")["right"].Data {
				if want := (Tally{Right: int(right), Targets: len(task.Targets[h].At)}); got.tallies[h] != want {
					t.Errorf("%+v: head %d has the tally %v, want %v", run, h, got.tallies[h], want)
				}
			}
		}
	})
}

func TestContrastCountsNearestNeighbours(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b ml.Backend) {
		// The first two are each other's nearest. The third is nearest to the fifth, which is alone in its group,
		// and the fourth to the third.
		vectors := b.Floats([]float32{1, 0, 1, 0.1, 0, 1, -1, 1, 0.1, 1}, 5, 2)
		_, accuracy := contrastive(b, vectors, []int64{7, 7, 8, 8, 9}, 0.1)
		if got := accuracy(); got != (Tally{Right: 3, Targets: 4}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestPartsAddUpToTheWhole(t *testing.T) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, d devices.Processor) {
		plan, task := generatorCase()
		plan.Heads = plan.Heads[:5] // contrast is never cut
		task.Targets = task.Targets[:5]
		whole := tableRun{device: d, weights: "losses", partSize: 100}.run(t, plan, task)
		for _, size := range []int{1, 6} {
			parts := tableRun{device: d, weights: "losses", partSize: size}.run(t, plan, task)
			for name, array := range whole.arrays {
				mltest.Near(t, fmt.Sprint(name, " in parts of ", size), parts.arrays[name].Data, array.Data)
			}
			if !slices.Equal(parts.tallies, whole.tallies) {
				t.Errorf("in parts of %d the tallies are %v, want %v", size, parts.tallies, whole.tallies)
			}
		}
	})
}

func TestSamplesFollowTheSoftmaxAndAreNeverSpecial(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b ml.Backend) {
		const n = 20000
		ln3 := float32(math.Log(3))
		logits := b.Full(0, n, 4).Add(b.Floats([]float32{0, 100, ln3, ln3 + math.Ln2}, 1, 4))
		var shares [4]float64
		for _, id := range logits.Sample(uniform(1, n), []int32{1}).Values() {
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
		defer params.Close()
		layer := nn.NewLinear(params.Root().From(nn.Below(want, "before.")), 3, 2)
		part := func(pass *nn.Pass) []Loss {
			x, y := pass.Floats(want["x"].Data, 6, 3), pass.Floats(want["y"].Data, 6, 2)
			return []Loss{{Value: SquaredError(layer.Forward(x), y).Sum()}}
		}
		got, err := s.Run(t.Context(), Job{
			Key:     "adam",
			Params:  params,
			Steps:   6,
			Heads:   soleHead,
			Prepare: func(context.Context, int, int) (Work, error) { return Work{Parts: []Part{part}}, nil },
			Optimizer: Optimizer{
				Adam:  ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9, Clip: 10},
				Decay: 0.1,
				Rate:  Noam(1/math.Sqrt(16*3), 3),
			},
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
