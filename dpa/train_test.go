package dpa_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/training"
)

func TestEveryPartLearns(t *testing.T) {
	t.Parallel()
	config := tiny()
	config.Model.Embedding = 16
	config.Model.Hidden = 16
	config.Pretrain[0].Steps = 150
	config.Finetune = dpa.Finetune{Steps: 80, Batch: 24, LearningRate: 0.01}
	result := train(t, students(360), config)
	for _, method := range []string{
		"model",
		"network",
		"probe",
		"ridge",
		"percent-correct",
		"rasch",
		"linear",
		"boosted",
	} {
		if got, mean := result.MAE(method), result.MAE("mean"); got > 0.8*mean {
			t.Errorf("%s misses by %.1f, and the mean by %.1f", method, got, mean)
		}
	}
	if s := result.Stages[0]; !(s.After < 0.95*s.Before) {
		t.Errorf("the held-out loss went from %g to %g", s.Before, s.After)
	}
	coverage := 0.0
	for _, p := range result.HeldOut.Cases {
		if p.Model().Low <= p.Truth.Value && p.Truth.Value <= p.Model().High {
			coverage += 1 / float64(len(result.HeldOut.Cases))
		}
	}
	if math.Abs(coverage-0.9) > 0.04 {
		t.Errorf("90%% intervals held %.3f of the scores", coverage)
	}
}

func TestEveryObjectiveTrainsEveryEncoder(t *testing.T) {
	t.Parallel()
	data := students(120)
	data.Scores = data.Scores[:10]
	for _, factory := range pretrain.Builtins() {
		for _, encoder := range []string{"performer", "transformer", "bilstm", "mlp"} {
			t.Run(factory.Name+" "+encoder, func(t *testing.T) {
				objective, err := factory.Build(nil)
				if err != nil {
					t.Fatal(err)
				}
				config := tiny()
				config.Model.Encoder, config.Finetune.Steps = encoder, 1
				config.Pretrain[0] = training.Stage{Objective: objective, Steps: 25, Batch: 8, LearningRate: 0.02}
				if s := train(t, data, config).Stages[0]; !(s.After < s.Before) {
					t.Errorf("the held-out loss went from %g to %g", s.Before, s.After)
				}
			})
		}
	}
}

func TestEveryRowOfTable4Trains(t *testing.T) {
	t.Parallel()
	data := students(240) // so that a dozen are held out
	data.Scores = data.Scores[:20]
	for _, mask := range dpa.Table4() {
		objective, err := registry.New().Build("dpa", map[string]any{"mask": mask})
		if err != nil {
			t.Fatal(err)
		}
		config := tiny()
		config.Preset = "paper"
		config.Pretrain[0].Objective = objective
		config.Pretrain[0].LearningRate = 1
		config.Finetune.Steps = 1
		s := train(t, data, config).Stages[0]
		if !(s.After < s.Before) || slices.Contains(s.Inputs, "correctness") != slices.Contains(mask, "correctness") {
			t.Errorf("%v: the loss went from %g to %g, with inputs %v", mask, s.Before, s.After, s.Inputs)
		}
	}
}

func TestCoinFlipsCannotBePredicted(t *testing.T) {
	t.Parallel()
	data := students(300)
	config := tiny()
	rng := rand.New(rand.NewPCG(1, 2))
	forEach(data, func(row *dpa.Interaction) { // nearly every exercise is met once, so its difficulty is its one answer
		row.Exercise = fmt.Sprint(rng.IntN(50000))
		row.Response = ""
		row.Correct = new(float64(rng.IntN(2)))
	})
	config.Pretrain[0] = training.Stage{Objective: pretrain.AM{}, Steps: 150, Batch: 8, LearningRate: 0.02}
	if loss := train(t, data, config).Stages[0].After; loss < math.Ln2-0.02 {
		t.Errorf("the held-out loss is %g, below a fair coin's %g", loss, math.Ln2)
	}
}

func TestPretrainingLearnsTheAnswerKey(t *testing.T) {
	t.Parallel()
	config := tiny()
	config.Model.Embedding, config.Model.Hidden = 16, 16
	config.Pretrain[0] = training.Stage{Objective: pretrain.AM{}, Steps: 150, Batch: 8, LearningRate: 0.02}
	// Two thirds of the responses are the key, so knowing it takes the loss from 1.39 (ln 4) towards 1.
	if s := train(t, students(150), config).Stages[0]; s.After > 1.2 || !slices.Contains(s.Inputs, pretrain.Exercise) {
		t.Errorf("the held-out loss is %g, with inputs %v", s.After, s.Inputs)
	}
}

func TestOneStudentsWordsStayOutOfTheModel(t *testing.T) {
	t.Parallel()
	data := students(30)
	for i := range data.Histories[0].Interactions {
		row := &data.Histories[0].Interactions[i]
		row.Response = "I am Jane"
		row.Categories = map[string]string{"name": "Jane"}
	}
	_, dir := open(t, train(t, data, tiny()))
	if manifest, err := os.ReadFile(dir + "/manifest.json"); err != nil || strings.Contains(string(manifest), "Jane") {
		t.Errorf("the manifest has a student's words (%v)", err)
	}
}

func TestTwoLabelsGiveNoWildPrediction(t *testing.T) {
	t.Parallel()
	config := tiny()
	config.Finetune.Labels = 0.01
	result := train(t, students(90), config)
	got := result.MAE("model")
	mean := result.MAE("mean")
	if got > 1.2*mean || !strings.Contains(fmt.Sprint(result.Overview.Warnings), "fewer than 10") {
		t.Errorf("the model misses by %g and the mean by %g, with warnings %q", got, mean, result.Overview.Warnings)
	}
}

func TestRowsFromTheTestOnwardChangeNothing(t *testing.T) {
	t.Parallel()
	data, later := students(45), students(45)
	for i, score := range later.Scores {
		for _, after := range []time.Duration{0, time.Hour} {
			row := dpa.Interaction{
				Time:     score.TakenAt.Add(after),
				Exercise: "on the test",
				Correct:  new(score.Value / 1000),
				Numbers:  map[string]float64{"score": score.Value},
			}
			later.Histories[i].Interactions = append([]dpa.Interaction{row}, later.Histories[i].Interactions...)
		}
	}
	want := train(t, data, tiny())
	if got := train(t, later, tiny()); !reflect.DeepEqual(got, want) {
		t.Error("training read rows from after a test")
	}
	predictor, _ := open(t, want)
	h, extended := data.Histories[0], later.Histories[0]
	h.TakenAt = data.Scores[0].TakenAt
	extended.TakenAt = data.Scores[0].TakenAt
	if got := predict(t, predictor, h, extended); !same(got[:1], got[1:]) {
		t.Errorf("prediction read rows from after the test: %v", got)
	}
	config := tiny()
	config.PretrainAfterTest = true
	o, err := dpa.Check(t.Context(), later, config)
	if err != nil || o.Interactions != want.Overview.Interactions+2*len(later.Scores) {
		t.Errorf("with PretrainAfterTest: %+v, %v", o, err)
	}
}

func TestNothingSeesItsTestFold(t *testing.T) {
	t.Parallel()
	for _, preset := range []string{"default", "paper"} {
		data, config := students(60), tiny()
		config.Preset, config.Finetune.Select = preset, 2
		for i := range data.Scores {
			data.Scores[i].Fold = fmt.Sprint(i%5 + 1)
		}
		before := train(t, data, config)
		for i := 1; i < len(data.Scores); i += 5 {
			data.Scores[i].Value = 5000 - 3*data.Scores[i].Value
		}
		for i, p := range train(t, data, config).HeldOut.Cases {
			if p.Fold != data.Scores[i].Fold {
				t.Fatalf("a score of fold %s was put in fold %s", data.Scores[i].Fold, p.Fold)
			}
			// Fold 2's labels reach every other fold, by training or by validation.
			changed := !maps.EqualFunc(p.By, before.HeldOut.Cases[i].By, func(a, b heldout.Prediction) bool {
				return a.Value == b.Value // its interval comes from the errors in the other folds
			})
			if changed && p.Fold == "2" || !changed && p.Fold > "2" {
				t.Errorf("%s: after fold 2's scores changed, a prediction in fold %s changed: %v",
					preset, p.Fold, changed)
			}
		}
	}
}

func TestFoldsAreByStudentAndLabelsAreAShare(t *testing.T) {
	t.Parallel()
	data, config := students(60), tiny()
	for _, score := range data.Scores {
		score.TakenAt = score.TakenAt.Add(time.Hour)
		data.Scores = append(data.Scores, score)
	}
	config.Finetune.Labels = 0.25
	config.Pretrain = []training.Stage{}
	result := train(t, data, config)
	foldOf := map[string]string{}
	for _, p := range result.HeldOut.Cases {
		if fold, ok := foldOf[p.Student]; ok && fold != p.Fold {
			t.Errorf("student %s is in folds %s and %s", p.Student, fold, p.Fold)
		}
		foldOf[p.Student] = p.Fold
	}
	const labels = 80 * 4 / 5 / 4 // Four of the five folds are learned from, and a quarter of their scores are used.
	if len(result.HeldOut.Targets[0].Folds) != 5 || len(result.Stages) != 0 ||
		result.HeldOut.Targets[0].Folds[0].Labels != labels {
		t.Errorf("got %d stages and folds %+v", len(result.Stages), result.HeldOut.Targets[0].Folds)
	}
}

func TestPaperPresetIsTable3(t *testing.T) {
	t.Parallel()
	got, err := dpa.Config{Preset: "paper"}.Resolve()
	want := dpa.Model{
		Encoder:        "performer",
		Window:         1024,
		Embedding:      256,
		HeadWidth:      64,
		RandomFeatures: 256,
		Redraw:         1000,
		Dropout:        new(0.1),
		Size:           dpa.Size{Layers: 4, Hidden: 256, Heads: 8, FeedForward: 1024},
		Generator:      dpa.Size{Layers: 4, Hidden: 64, Heads: 2, FeedForward: 256},
	}
	if err != nil || !reflect.DeepEqual(got.Model, want) {
		t.Errorf("got %+v, %v", got.Model, err)
	}
	if f := got.Finetune; f.Batch != 64 || f.Every != 10 || f.Patience != 30 || f.Select != 5000 || *f.Blend {
		t.Errorf("got %+v", f)
	}
	o, err := dpa.Check(t.Context(), students(30), got)
	const features = "exercise part response correctness elapsed_time timeliness exp_time inactive_time"
	if err != nil || strings.Join(o.Features, " ") != features {
		t.Errorf("features %v, %v", o.Features, err)
	}
	if steps := o.PretrainTokens / 64 / (float64(o.Interactions) / float64(o.Histories)); math.Round(steps) != 40*5000 {
		t.Errorf("%g steps of 64 histories", steps)
	}
}

func TestPaperPresetChoosesACheckpointByValidation(t *testing.T) {
	t.Parallel()
	config, best := tiny(), map[string]float64{}
	config.Preset = "paper"
	config.Finetune.Select = 2
	config.Pretrain[0].LearningRate = 10
	stages := map[string]bool{}
	result, err := dpa.Train(t.Context(), students(45), config, training.Options{Progress: func(p training.Progress) {
		stages[p.Stage] = true
		if p.Point != nil && p.Point.Validation != nil {
			if fold := strings.Split(p.Stage, "-")[1]; best[fold] == 0 || *p.Point.Validation < best[fold] {
				best[fold] = *p.Point.Validation
			}
		}
	}})
	if err != nil || len(stages) != 1+5*3 {
		t.Fatalf("stages %v, %v", stages, err)
	}
	for _, fold := range result.HeldOut.Targets[0].Folds {
		if got := fold.Validation["model"]; math.Abs(got-best[fold.Name]) > 1e-6 {
			t.Errorf("fold %s kept a network with error %g, though one had %g", fold.Name, got, best[fold.Name])
		}
	}
}

// altered changes an objective's plan or task.
type altered struct {
	pretrain.AM
	plan func(*pretrain.Plan)
	task func(*pretrain.Task)
}

func (a altered) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := a.AM.Plan(ctx, s)
	if a.plan != nil {
		a.plan(&plan)
	}
	return plan, err
}

func (a altered) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	task, err := a.AM.Prepare(ctx, s, b)
	if a.task != nil {
		a.task(&task)
	}
	return task, err
}

func TestBadInputIsRefusedBeforeAnyStep(t *testing.T) {
	t.Parallel()
	use := func(a altered) func(*dpa.Data, *dpa.Config) {
		return func(_ *dpa.Data, c *dpa.Config) { c.Pretrain[0].Objective = a }
	}
	for want, spoil := range map[string]func(*dpa.Data, *dpa.Config){
		"two histories": func(d *dpa.Data, _ *dpa.Config) {
			d.Histories[1].Student = d.Histories[0].Student
		},
		`"s1", interaction 2`: func(d *dpa.Data, _ *dpa.Config) {
			d.Histories[0].Interactions[1].Correct = new(80.0)
		},
		"has the score NaN":        func(d *dpa.Data, _ *dpa.Config) { d.Scores[0].Value = math.NaN() },
		"lies far from the others": func(d *dpa.Data, _ *dpa.Config) { d.Scores[0].Value = 9999 },
		"only 4 students":          func(d *dpa.Data, _ *dpa.Config) { d.Scores = d.Scores[:4] },
		"nothing to learn":         func(d *dpa.Data, _ *dpa.Config) { d.Scores = slices.Repeat(d.Scores[:1], 20) },
		"no scores to learn from": func(d *dpa.Data, c *dpa.Config) {
			d.Scores = nil
			c.Pretrain = []training.Stage{}
			c.NextAnswer = new(false)
		},
		"takes only 1 and 0": func(_ *dpa.Data, c *dpa.Config) { c.Outcome = dpa.KindYesNo },
		"needs the performer": func(_ *dpa.Data, c *dpa.Config) {
			c.Model.Encoder = "mlp"
			c.NextAnswer = new(true)
		},
		"ids must match":   func(d *dpa.Data, _ *dpa.Config) { d.Histories = nil },
		"give all or none": func(d *dpa.Data, _ *dpa.Config) { d.Scores[3].Fold = "1" },
		"can't be named": func(d *dpa.Data, _ *dpa.Config) {
			d.Histories[0].Interactions[0].Numbers = map[string]float64{"part": 1}
		},
		"outside interval.range": func(_ *dpa.Data, c *dpa.Config) { c.Interval.Range = []float64{0, 100} },
		"model.encoder":          func(_ *dpa.Data, c *dpa.Config) { c.Model.Encoder = "gru" },
		"model.hidden":           func(_ *dpa.Data, c *dpa.Config) { c.Model.Hidden = 7 },
		"finetune.labels":        func(_ *dpa.Data, c *dpa.Config) { c.Finetune.Labels = 50 },
		"steps or epochs":        func(_ *dpa.Data, c *dpa.Config) { c.Pretrain[0].Epochs = 1 },
		"needs causal attention": func(_ *dpa.Data, c *dpa.Config) {
			c.Model.Encoder = "bilstm"
			c.Pretrain[0].Objective = altered{plan: func(p *pretrain.Plan) { p.Causal = true }}
		},
		"shoe_size": use(altered{plan: func(p *pretrain.Plan) {
			p.Inputs = append(p.Inputs, "shoe_size")
		}}),
		"99999":                     use(altered{task: func(task *pretrain.Task) { task.Targets[0].At[0] = 99999 }}),
		"panic: a fault of its own": use(altered{task: func(*pretrain.Task) { panic("a fault of its own") }}),
		"the log has no times; add ": func(d *dpa.Data, _ *dpa.Config) {
			forEach(*d, func(row *dpa.Interaction) { row.Time = time.Time{} })
		},
	} {
		data, config := students(30), tiny()
		spoil(&data, &config)
		_, err := dpa.Train(t.Context(), data, config, training.Options{Progress: func(training.Progress) {
			t.Errorf("%s: training began", want)
		}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func forEach(data dpa.Data, f func(*dpa.Interaction)) {
	for _, h := range data.Histories {
		for i := range h.Interactions {
			f(&h.Interactions[i])
		}
	}
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	data := students(45)
	o, err := dpa.Check(t.Context(), data, tiny())
	if err != nil || len(o.Warnings) != 1 || !strings.Contains(o.Warnings[0], "too few to tell") {
		t.Fatalf("clean data gave %q, %v", o.Warnings, err)
	}
	forEach(data, func(row *dpa.Interaction) {
		row.Response = ""
		if *row.Correct == 1 {
			row.Explanation = new(time.Duration(0))
		}
	})
	absent := dpa.Score{Student: "nobody", TakenAt: data.Scores[0].TakenAt}
	beforeAnyWork := dpa.Score{Student: "s1", TakenAt: time.Unix(1, 0)}
	data.Scores = append(data.Scores, absent, beforeAnyWork)
	result := train(t, data, tiny())
	for _, want := range []string{
		"exp_time gives away correctness",
		"not in the log",
		"no earlier history",
	} {
		if !strings.Contains(strings.Join(result.Overview.Warnings, "\n"), want) {
			t.Errorf("no warning with %q in %q", want, result.Overview.Warnings)
		}
	}
	if inputs := result.Stages[0].Inputs; slices.Contains(inputs, "exp_time") {
		t.Errorf("pre-training saw %v", inputs)
	}
}

func TestScoresThatWouldLeakAreRefused(t *testing.T) {
	t.Parallel()
	undated := students(45)
	undated.Scores[3].TakenAt = time.Time{}
	twice := students(45)
	twice.Scores = append(twice.Scores, twice.Scores[2])
	for i := range twice.Scores {
		twice.Scores[i].Fold = fmt.Sprint(i % 3)
	}
	for want, data := range map[string]dpa.Data{"have no taken_at": undated, "keep a student in one fold": twice} {
		if _, err := dpa.Check(t.Context(), data, tiny()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// resident returns the process's memory in MiB, once Go's garbage is gone.
func resident(t *testing.T) float64 {
	t.Helper()
	debug.FreeOSMemory()
	var size, pages int
	text, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(text), &size, &pages)
	}
	if err != nil {
		t.Fatal(err)
	}
	return float64(pages*os.Getpagesize()) / (1 << 20)
}

func TestMemoryIsFlatOver2000Steps(t *testing.T) {
	config, at := tiny(), map[int]float64{}
	config.Pretrain[0].Steps, config.Model.Recompute = 2000, true
	_, err := dpa.Train(t.Context(), students(60), config, training.Options{Progress: func(p training.Progress) {
		if p.Step == 200 || p.Step == 2000 {
			at[p.Step] = resident(t)
		}
	}})
	t.Logf("resident memory: %.1f MiB at step 200, %.1f at step 2000", at[200], at[2000])
	if err != nil || at[200] == 0 || at[2000]-at[200] > 8 { // one leaked activation a step would be 20
		t.Errorf("memory grew, or training failed: %v", err)
	}
}
