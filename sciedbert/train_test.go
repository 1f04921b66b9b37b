package sciedbert

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

func TestLearnsTheRubric(t *testing.T) {
	t.Parallel()
	r := trained(t)
	for _, method := range []string{"model", "network", "tfidf"} {
		if qwk := r.Mean(method, "qwk"); !(qwk > 0.9) {
			t.Errorf("%s has a QWK of %.3f", method, qwk)
		}
	}
	qwk := r.Mean("majority", "qwk")
	accuracy := r.Mean("majority", "accuracy")
	if math.Abs(qwk) > 1e-9 || math.Abs(accuracy-1.0/3) > 1e-9 {
		t.Errorf("one score for all has QWK %v and accuracy %v, want 0 and a third", qwk, accuracy)
	}
	degradation := r.Mean("model", "degradation")
	gap := r.Mean("model", "qwk") - r.Mean("model", "human_qwk")
	if !(math.Abs(degradation-gap) < 1e-9) || math.IsNaN(r.Mean("model", "prmse")) {
		t.Error("the second rater was not measured")
	}
	if r.Overview.Encoders != 2 {
		t.Errorf("two items have %d encoders", r.Overview.Encoders)
	}
}

func TestSharedEncoderKeepsEachScale(t *testing.T) {
	t.Parallel()
	var data Data
	want := []Item{
		{Name: "halves", Levels: []string{"-0.5", "0", "0.5"}, Ordered: true},
		{Name: "named", Levels: []string{"fair", "good", "poor"}, Ordered: false},
		{Name: "tens", Levels: []string{"10", "20", "100"}, Ordered: true},
	}
	for i, names := range [][]string{{"-0.5", "0.0", ".5"}, {"poor", "fair", "good"}, {"10", "20", "1e2"}} {
		data.Train = append(data.Train, relabel(generate(want[i].Name, 150, uint64(i)), names...)...)
	}
	r := mustTrain(t, data, Config{Finetune: Finetune{Encoder: "shared", Epochs: 12, Blend: new(false)}})
	if diff := cmp.Diff(want, r.Overview.Items); diff != "" {
		t.Error(diff)
	}
	if !slices.Equal(r.model.Outputs, []int{9}) {
		t.Errorf("outputs are %v, want one encoder with three heads of three", r.model.Outputs)
	}
	for _, item := range r.Overview.Items {
		accuracy, qwk := figureOf(t, r, item.Name, "accuracy"), figureOf(t, r, item.Name, "qwk")
		if !(accuracy >= 0.8) || math.IsNaN(qwk) != (item.Name == "named") {
			t.Errorf("item %s has an accuracy of %v and a QWK of %v", item.Name, accuracy, qwk)
		}
	}
}

func TestItemsWithTheSameLabelsShareAHead(t *testing.T) {
	t.Parallel()
	answers := relabel(generate("a", 30, 1), "no", "half", "yes")
	answers = append(answers, relabel(generate("b", 30, 2), "no", "no", "yes")...)
	for i := range answers {
		answers[i].Reference = "heat moves"
	}
	for head, want := range map[string]int{"": 3, "shared": 3, "per-item": 5} {
		r := mustTrain(t, Data{Train: answers}, Config{Finetune: Finetune{Encoder: "shared", Head: head, Steps: 1}})
		if !slices.Equal(r.model.Outputs, []int{want, 0}) { // The second is the frozen encoder.
			t.Errorf("head %q: outputs are %v, want %d", head, r.model.Outputs, want)
		}
	}
}

func TestTheReferenceIsRead(t *testing.T) {
	t.Parallel()
	// One item whose score depends on the reference alone.
	answers := generate("", 240, 1)
	for i := range answers {
		answers[i].Reference = []string{"fox", "grass"}[i%2]
		answers[i].Score = []string{"right", "wrong"}[i%2]
	}
	r := mustTrain(t, Data{Train: answers}, Config{Finetune: Finetune{Epochs: 10}})
	if accuracy := r.Mean("model", "accuracy"); accuracy < 0.95 {
		t.Errorf("accuracy is %.2f", accuracy)
	}
	s := mustScore(t, open(t, save(t, r)), Answer{Text: "cold"})[0]
	if !s.Review || !strings.Contains(s.Note, "has neither") {
		t.Errorf("an answer without its reference got %+v", s)
	}
}

func TestPaperPreset(t *testing.T) {
	t.Parallel()
	r := mustTrain(t, Data{Train: generate("", 240, 1)}, Config{
		Preset:   "paper",
		Finetune: Finetune{Epochs: 15, LearningRate: 2e-3},
	})
	scores := mustScore(t, open(t, save(t, r)), lists.Map(r.HeldOut.Cases, answerOf)...)
	for i, p := range r.HeldOut.Cases {
		likeliest := slices.MaxFunc(scores[i].Probabilities, func(a, b score.Probability) int {
			return int(math.Copysign(1, a.P-b.P))
		})
		if p.Model().Level != likeliest.Level || p.By["network"].Level != p.Model().Level {
			t.Fatalf("the prediction is not the network's likeliest level: %+v", p)
		}
	}
	if qwk := r.Mean("model", "qwk"); !(qwk > 0.8) {
		t.Errorf("QWK is %.2f", qwk)
	}
	sameAsTested(t, r)
}

func TestOrderedLabelsHaveAQWK(t *testing.T) {
	t.Parallel()
	order := []string{"poor", "fair", "good"}
	data := Data{Train: relabel(generate("", 150, 1), order...)}
	r := mustTrain(t, data, Config{Finetune: Finetune{Order: order, Steps: 5}})
	if qwk := r.Mean("tfidf", "qwk"); !slices.Equal(r.Overview.Items[0].Levels, order) || !(qwk > 0.9) {
		t.Errorf("the levels are %v and the QWK %.2f", r.Overview.Items[0].Levels, qwk)
	}
}

func TestThinItemsWarnAndDoNotSinkTheRun(t *testing.T) {
	t.Parallel()
	data := Data{
		Train: slices.Concat(
			generate("full", 60, 1),
			relabel(generate("same", 30, 2), "1", "1", "1"),
			generate("few", 3, 3),
			generate("one", 1, 4),
		),
		Test: slices.Concat(
			generate("full", 9, 5),
			generate("same", 3, 6),
			generate("few", 3, 7),
			generate("one", 3, 8),
			generate("new", 2, 9),
		),
	}
	data.Train[0].Text = strings.Repeat("heat ", 200)
	data.Train[1].Text = "Cold  soup"
	data.Train[2].Text = "cold soup"
	data.Test[0].Text = "cold soup"
	data.Train[3].Text = ""
	for _, encoder := range []string{"per-item", "shared"} {
		r := mustTrain(t, data, Config{Finetune: Finetune{Encoder: encoder, Steps: 3}})
		warnings := strings.Join(r.Overview.Warnings, "\n")
		for _, want := range []string{
			`same score, so there is nothing to learn, for item "one", item "same"`,
			`item "few" (3)`,
			`no results, for item "new"`,
			"max_length",
			"different scores",
			"same text",
			"to calibrate",
		} {
			if !strings.Contains(warnings, want) {
				t.Errorf("no warning has %q:\n%s", want, warnings)
			}
		}
		for _, p := range r.HeldOut.Cases {
			item := p.Target
			if (item == "new") != (p.Model().Level == "") {
				t.Errorf("item %s has the prediction %q", item, p.Model().Level)
			}
			if item == "same" && (p.Model().Level != "1" || !p.Model().Review) {
				t.Errorf("item %s: %+v", item, p.Model())
			}
		}
		sameAsTested(t, r)
	}
}

func TestCrossValidationTestsEachAnswerOnce(t *testing.T) {
	t.Parallel()
	answers := generate("", 60, 1)
	r := mustTrain(t, Data{Train: answers}, Config{
		Split:    Split{Folds: 3},
		Finetune: Finetune{Steps: 2},
		Pretrain: stages(2, pretrain.MLM{}),
	})
	tested := map[string]bool{}
	sizes := map[string]int{}
	for _, p := range r.HeldOut.Cases {
		tested[p.ID] = true
		sizes[p.Fold]++
	}
	if len(sizes) != 3 || len(r.HeldOut.Cases) != 60 || len(tested) != 60 || len(r.Stages) != 3 {
		t.Errorf("%d answers were tested after %d stages, in folds of %v", len(tested), len(r.Stages), sizes)
	}
}

func TestTestScoresChangeNothingThatIsLearned(t *testing.T) {
	t.Parallel()
	config := Config{Finetune: Finetune{Steps: 10}}
	first := mustTrain(t, Data{generate("", 90, 1), generate("", 30, 2)}, config)
	second := mustTrain(t, Data{generate("", 90, 1), relabel(generate("", 30, 3), "2", "7", "0")}, config)
	sameLearning(t, first, second)
}

// sameLearning compares two models, but for what they record of their tests. That decides no score.
func sameLearning(t *testing.T, a, b *Result) {
	t.Helper()
	for _, it := range slices.Concat(a.model.Items, b.model.Items, []*answers.Item{a.model.NewItem, b.model.NewItem}) {
		if it != nil {
			it.Tested = nil
			it.Held = false
		}
	}
	sameFiles(t, save(t, a), save(t, b))
}

func stages(steps int, objectives ...pretrain.Objective) (list []Stage) {
	for _, objective := range objectives {
		list = append(list, Stage{
			Stage:  training.Stage{Objective: objective, Steps: steps, Batch: 16},
			Corpus: corpusOf(400),
		})
	}
	return list
}

func sameFiles(t *testing.T, a, b string) {
	t.Helper()
	entries, err := os.ReadDir(a)
	must(t, err)
	for _, entry := range entries {
		ours, err := os.ReadFile(filepath.Join(a, entry.Name()))
		theirs, otherErr := os.ReadFile(filepath.Join(b, entry.Name()))
		must(t, errors.Join(err, otherErr))
		if !bytes.Equal(ours, theirs) {
			t.Errorf("%s differs", entry.Name())
		}
	}
}

func TestResumingGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	data := Data{Train: append(generate("a", 240, 1), generate("b", 60, 2)...)}
	config := Config{
		Base:     headless(t),
		Pretrain: stages(15, pretrain.MLM{}, pretrain.RTD{}),
		Finetune: Finetune{Steps: 25},
	}
	want := save(t, mustTrain(t, data, config))

	var log bytes.Buffer
	options := training.Options{Device: "cpu", Dir: t.TempDir(), Logger: slog.New(slog.NewTextHandler(&log, nil))}
	steps := 0
	for attempt := 0; ; attempt++ {
		ctx, cancel := context.WithCancel(t.Context())
		left := min(2+attempt*9, 11) // first while the encoder is frozen
		options.Progress = func(p training.Progress) {
			if p.Replayed || p.Done {
				return
			}
			steps++
			left--
			if left == 0 {
				cancel()
			}
		}
		r, err := Train(ctx, data, config, options)
		cancel()
		if err == nil {
			sameFiles(t, want, save(t, r))
			break
		} else if !errors.Is(err, context.Canceled) || attempt > 20 {
			t.Fatal(err)
		}
	}
	if steps != 80 {
		t.Errorf("%d steps were taken in all, want each of 80 once", steps)
	}
	for _, line := range []string{
		"resuming pretrain-1 at step 2",
		"resuming pretrain-2 at step 9",
		"resuming finetune-a at step 16",
	} {
		if !strings.Contains(log.String(), line) {
			t.Errorf("the log lacks %q:\n%s", line, &log)
		}
	}

	// Another arm trains only what differs.
	var trained []string
	config.Finetune.LearningRate = 1e-4
	options.Progress = func(p training.Progress) {
		if p.Done && !p.Replayed {
			trained = append(trained, p.Stage)
		}
	}
	_, err := Train(t.Context(), data, config, options)
	must(t, err)
	if !slices.Equal(trained, []string{"finetune-a", "finetune-b"}) {
		t.Errorf("a new learning rate trained %v", trained)
	}
}

// causal is MLM that asks for what a BERT can't do.
type causal struct{ pretrain.MLM }

func (o causal) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := o.MLM.Plan(ctx, s)
	plan.Causal = true
	return plan, err
}

func TestBadInputIsRefusedBeforeTraining(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*Data, *Config){
		"no scored answers":        func(d *Data, _ *Config) { d.Train = nil },
		"too few to hold some out": func(d *Data, _ *Config) { d.Train = d.Train[:2] },
		"training answer 3 has no": func(d *Data, _ *Config) { d.Train[2].Score = " " },
		`mix numbers, such as 0, and`: func(d *Data, _ *Config) {
			d.Train[2].Score = "NaN"
			d.Test = generate("", 3, 2)
		},
		`test answer has the score "a`: func(d *Data, _ *Config) {
			d.Test = relabel(generate("", 3, 2), "a", "b", "c")
		},
		"no test answer is to an item": func(d *Data, _ *Config) {
			d.Train = generate("a", 9, 1)
			d.Test = generate("b", 3, 2)
		},
		"since there is test data": func(d *Data, c *Config) {
			d.Test = generate("", 3, 2)
			c.Split.Folds = 3
		},
		`"c" is not in finetune.order`: func(d *Data, c *Config) {
			relabel(d.Train, "a", "b", "c")
			c.Finetune.Order = []string{"a", "b"}
		},
		"preset:":           func(_ *Data, c *Config) { c.Preset = "best" },
		"finetune.encoder:": func(_ *Data, c *Config) { c.Finetune.Encoder = "one" },
		"finetune.head:": func(_ *Data, c *Config) {
			c.Finetune.Head, c.Finetune.Encoder = "shared", "per-item"
		},
		"finetune.labels:":        func(_ *Data, c *Config) { c.Finetune.Labels = 50 },
		"finetune.epochs:":        func(_ *Data, c *Config) { c.Finetune.Epochs = math.NaN() },
		"finetune.batch:":         func(_ *Data, c *Config) { c.Finetune.Batch = -1 },
		"answers have no student": func(_ *Data, c *Config) { c.Split.By = "student" },
		"what all items share": func(_ *Data, c *Config) {
			c.Split.By, c.Finetune.Encoder = "item", "per-item"
		},
		"data.scales.a:":          func(_ *Data, c *Config) { c.Scales = map[string][]float64{"a": {5, 0}} },
		"off the scale of 0 to 1": func(_ *Data, c *Config) { c.Scale = []float64{0, 1} },
		"split.folds:":            func(_ *Data, c *Config) { c.Split.Folds = 1 },
		"review.agreement:":       func(_ *Data, c *Config) { c.Review = Review{Share: 0.1, Agreement: 0.9} },
		"the base's 96 positions": func(_ *Data, c *Config) { c.Model.MaxLength = 512 },
		"it has no objective":     func(_ *Data, c *Config) { c.Pretrain = stages(1, nil) },
		"causal attention":        func(_ *Data, c *Config) { c.Pretrain = stages(1, causal{}) },
		"pretrain-2: the corpus has no": func(_ *Data, c *Config) {
			c.Pretrain = stages(1, pretrain.MLM{}, pretrain.MLM{})
			c.Pretrain[1].Corpus = []string{" ", "∑"}
		},
	} {
		data := Data{Train: generate("", 30, 1)}
		config := Config{Base: tinyBase}
		change(&data, &config)
		_, err := Check(t.Context(), data, config)
		wantError(t, err, want)
		_, err = Train(t.Context(), data, config, training.Options{Progress: func(training.Progress) {
			t.Errorf("%s: training began", want)
		}})
		wantError(t, err, want)
	}
}
