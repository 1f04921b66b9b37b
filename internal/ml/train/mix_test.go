package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/devices/devicetest"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/training"
)

var logSchema = pretraintest.LogSchema()

// causal is an objective that asks for causal attention.
type causal struct{ pretrain.Objective }

func (c causal) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := c.Objective.Plan(ctx, s)
	plan.Causal = true
	return plan, err
}

// logModel makes a small model of logs, with a generator.
func logModel(root nn.Path, encoder string, causal bool, dropout float64) Model {
	const width = 8
	embedding := nn.NewInteractionEmbedding(root.Sub("embedding"), logSchema.Features, logSchema.MaxLength+1, width)
	newTower := func(name string, causal bool) Tower {
		tower := nn.NewTower(root.Sub(name), nn.TowerSpec{
			Encoder:        encoder,
			Embedding:      width,
			Layers:         1,
			Hidden:         width,
			Heads:          1,
			HeadWidth:      4,
			FeedForward:    8,
			RandomFeatures: 4,
			Dropout:        dropout,
			Causal:         causal,
		})
		return Tower{
			Width: width,
			Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, _ bool) (ml.Tensor, ml.Tensor) {
				states, pooled := tower(pass, embedding.Forward(pass, in), in.Seqs)
				return states().Rows(rows), pooled()
			},
			Tied: func(_ nn.Path, feature int) Output {
				return func(states ml.Tensor) ml.Tensor { return embedding.Logits(feature, states) }
			},
		}
	}
	return Model{
		Framing:   nn.Framing{Schema: logSchema},
		Main:      newTower("main", causal),
		Generator: newTower("generator", false),
	}
}

// stepGradients returns the gradients of one step from the starting weights, added up over some ranks. The tower is
// built causal only if the whole plan is. The weights of the heads are all set to one value, because where they start
// depends on their names.
func stepGradients(t *testing.T, d devices.Processor, encoder string, o pretrain.Objective, ranks int) nn.Arrays {
	t.Helper()
	plan, planErr := o.Plan(t.Context(), logSchema)
	task, taskErr := o.Prepare(t.Context(), logSchema, pretraintest.NewBatch(logSchema, 1, 9, 14, 5, 11))
	if err := errors.Join(planErr, taskErr, task.Check(logSchema, plan)); err != nil {
		t.Fatal(err)
	}
	params := NewParams(d, 1)
	defer params.Close()
	model := newTaskModel(params, logModel(params.Root(), encoder, plan.Causal, 0), plan)
	arrays := params.Arrays()
	for name, array := range arrays {
		if strings.HasPrefix(name, "heads.") {
			nn.Constant(0.1)(nil, array.Data)
		}
	}
	params.load(arrays)
	var parts []Part
	for index := range ranks {
		parts = append(parts, model.work(t.Context(), task, Rank{Index: index, WorldSize: ranks}, 20, 7).Parts...)
	}
	gradients, _ := takeStep(t, params, model.heads, parts)
	return gradients
}

func TestAMixGivesTheWeightedSumOfItsTermsGradients(t *testing.T) {
	// The terms differ in their inputs and their attention, two have a generator, and one objective is there twice.
	// Each has one head.
	mix := pretrain.Mix{
		{Objective: pretrain.DPA{}, Weight: 0.7},
		{Objective: causal{pretrain.AM{Mask: []string{pretrain.ElapsedTime}}}, Weight: 20},
		{Objective: pretrain.DPA{Mask: []string{pretrain.Part}}, Weight: 1.5},
	}
	for _, encoder := range []string{nn.EncoderPerformer, nn.EncoderTransformer} {
		devicetest.OnEveryPath(t, encoder, func(t *testing.T, d devices.Processor) {
			want := map[string][]float32{}
			for i, term := range mix {
				for name, gradient := range stepGradients(t, d, encoder, term.Objective, 1) {
					name = strings.Replace(name, "heads.0.", fmt.Sprintf("heads.%d.", i), 1)
					if want[name] == nil {
						want[name] = make([]float32, len(gradient.Data))
					}
					for j, x := range gradient.Data {
						want[name][j] += float32(term.Weight) * x
					}
				}
			}
			for _, ranks := range []int{1, 3} {
				got := stepGradients(t, d, encoder, mix, ranks)
				if len(got) != len(want) {
					t.Fatalf("gradients of %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
				}
				for name, gradient := range want {
					mltest.Near(t, fmt.Sprintf("%s on %d ranks", name, ranks), got[name].Data, gradient)
				}
			}
		})
	}
}

// memoryCorpus is a corpus of sequences in memory.
type memoryCorpus struct{ pretrain.Sequences }

func (c memoryCorpus) Length(i int) int { return int(c.Offsets[i+1] - c.Offsets[i]) }
func (c memoryCorpus) Key() string      { return "memory" }

func (c memoryCorpus) AppendTo(dst *pretrain.Batch, i, start, end int) {
	offset := int(c.Offsets[i])
	dst.Append(c.Sequences, offset+start, offset+end)
}

// stageRun is a stage of pre-training with dropout, on a made-up log.
type stageRun struct {
	objective pretrain.Objective
	steps     int
	dir       string
	// stopAt cancels the run after that step.
	stopAt int
	// partSize is 1000 if it is zero. The dropout depends on it, unless there is none.
	partSize  int
	noDropout bool

	curve   []training.Point
	metrics []training.Metrics
}

func (r *stageRun) run(t *testing.T) (out Pretrained, err error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.curve, r.metrics = nil, nil
	options := training.Options{Device: training.DeviceCPU, Precision: training.PrecisionFP32, Dir: r.dir}
	options.Progress = func(p training.Progress) {
		if p.Point != nil {
			r.curve = append(r.curve, *p.Point)
			r.metrics = append(r.metrics, training.Metrics{
				LearningRate: p.Metrics.LearningRate,
				GradientNorm: p.Metrics.GradientNorm,
				Heads:        p.Metrics.Heads,
			})
		}
		if p.Step == r.stopAt && !p.Replayed {
			cancel()
		}
	}
	stage := training.Stage{Name: "stage", Objective: r.objective, Steps: r.steps, Batch: 3}
	plan, err := schedule.Plan(ctx, stage, logSchema)
	if err != nil {
		t.Fatal(err)
	}
	dropout := 0.2
	if r.noDropout {
		dropout = 0
	}
	pretraining := Pretraining{
		Stage:        stage,
		Schema:       logSchema,
		Plan:         plan,
		Corpus:       memoryCorpus{pretraintest.NewBatch(logSchema, 1, slices.Repeat([]int{7, 12}, 20)...).Sequences},
		Seed:         5,
		TokensPerGiB: cmp.Or(r.partSize, 1000),
		Build:        func(root nn.Path) Model { return logModel(root, nn.EncoderPerformer, plan.Causal, dropout) },
		Configure: func(job *Job) {
			job.Optimizer = Optimizer{Adam: ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9}, Rate: Noam(0.01, 4)}
		},
	}
	err = With(options, func(s *Session) error {
		out, err = s.Pretrain(ctx, pretraining)
		return err
	})
	return out, err
}

func (r *stageRun) finish(t *testing.T) Pretrained {
	t.Helper()
	r.stopAt = 0
	out, err := r.run(t)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestAMixOfOneIsThatObjectiveExactly(t *testing.T) {
	for _, objective := range []pretrain.Objective{pretrain.DPA{}, causal{pretrain.AE{}}} {
		alone := &stageRun{objective: objective, steps: 12}
		mixed := &stageRun{objective: pretrain.Mix{{Objective: objective, Weight: 1}}, steps: 12}
		want, got := alone.finish(t), mixed.finish(t)
		if len(alone.curve) != 12 || !slices.Equal(mixed.curve, alone.curve) {
			t.Errorf("%T: the losses are %v, and alone %v", objective, mixed.curve, alone.curve)
		}
		if got.Before != want.Before || got.After != want.After || !reflect.DeepEqual(got.Weights, want.Weights) {
			t.Errorf("%T: the held-out losses or the weights differ", objective)
		}
	}
}

func twoTerms(secondWeight float64) pretrain.Mix {
	return pretrain.Mix{
		{Name: "dpa", Objective: pretrain.DPA{Lambda: 3}, Weight: 1},
		{Name: "am", Objective: pretrain.AM{Mask: []string{pretrain.ExpTime}}, Weight: secondWeight},
	}
}

// A job of 600 steps logs every third, so it is stopped both at a point and between two.
func TestAMixResumesByteForByte(t *testing.T) {
	straight := &stageRun{objective: twoTerms(0.5), steps: 600}
	want := straight.finish(t)

	resumed := &stageRun{objective: twoTerms(0.5), steps: 600, dir: t.TempDir()}
	for _, step := range []int{6, 10, 11} {
		resumed.stopAt = step
		if _, err := resumed.run(t); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopping at %d: %v", step, err)
		}
	}
	got := resumed.finish(t)
	if !reflect.DeepEqual(got, want) || !slices.Equal(resumed.curve, straight.curve) {
		t.Error("the weights or the curve differ from those of a run left alone")
	}
	if !reflect.DeepEqual(resumed.metrics, straight.metrics) {
		t.Error("the metrics differ from those of a run left alone")
	}
}

func TestAMixWithAnotherWeightIsAnotherStage(t *testing.T) {
	first := &stageRun{objective: twoTerms(0.5), steps: 1}
	second := &stageRun{objective: twoTerms(0.6), steps: 1}
	if key := first.finish(t).Key; key == second.finish(t).Key {
		t.Errorf("both have the key %s", key)
	}
}

func TestTheHeadsOfAMixAddUpToItsLoss(t *testing.T) {
	run := &stageRun{objective: twoTerms(0.5), steps: 5}
	run.finish(t)
	for i, metrics := range run.metrics {
		var described []string
		sum := 0.0
		for _, head := range metrics.Heads {
			described = append(described, fmt.Sprint(head.Name, " ", head.Weight, " ", head.Accuracy != nil))
			sum += head.Weight * head.Loss
		}
		want := []string{"dpa/generator/response 1 true", "dpa/original 3 true", "am/exp_time 0.5 false"}
		if !slices.Equal(described, want) {
			t.Errorf("the heads are %q, want %q", described, want)
		}
		if loss := run.curve[i].Loss; math.Abs(sum-loss) > 1e-6*loss {
			t.Errorf("the heads add up to %g, and the loss is %g", sum, loss)
		}
	}
}
