package sciedbert

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/devices/devicetest"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func TestTinyMatchesTransformers(t *testing.T) {
	want := readArrays(t, "testdata/tiny.safetensors")
	b := load(t, tinyBase)
	devicetest.OnEveryPath(t, "", func(t *testing.T, d devices.Processor) {
		compareOutputs(t, d.NewDevice(ml.Options{}), b, want)
		compareLosses(t, d, b, want, "paper")
		compareLosses(t, d, b, want, "default")
	})
}

func TestRealWeightsMatchTransformers(t *testing.T) {
	t.Parallel()
	for name, presets := range map[string][]string{
		miniLM:                             {"paper", "default"},
		"google-bert/bert-base-uncased":    {"paper"},
		"google-bert/bert-base-cased":      nil,
		"allenai/scibert_scivocab_uncased": nil,
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := realCheckpoint(t, name)
			want := reference(t, dir, presets...)
			b := load(t, dir)
			compareOutputs(t, devices.CPU.NewDevice(ml.Options{}), b, want)
			for _, preset := range presets {
				compareLosses(t, devices.CPU, b, want, preset)
			}
		})
	}
}

func TestRealExportLoadsInTransformers(t *testing.T) {
	t.Parallel()
	config := Config{
		Base:     realCheckpoint(t, miniLM),
		Finetune: Finetune{Steps: 1},
		Pretrain: []Stage{{Stage: training.Stage{Objective: pretrain.MLM{}, Steps: 3, Batch: 4}, Corpus: corpusOf(40)}},
	}
	result := mustTrain(t, Data{Train: generate("spoon", 20, 1)}, config)
	dir := t.TempDir()
	must(t, result.SavePretrained(dir))
	want := reference(t, filepath.Join(dir, "pretrain-1"))
	compareOutputs(t, devices.CPU.NewDevice(ml.Options{}), result.pretrained[0], want)
}

func TestRealSciBERTLayout(t *testing.T) {
	t.Parallel()
	source := "../../shared/data/vocab/scibert_scivocab_uncased"
	dir := t.TempDir()
	if _, err := os.Stat(source); err != nil {
		t.Skip("SciBERT's vocabulary is not beside the repository")
	}
	python(t, "testdata/checkpoint.py", "legacy", source, dir)
	b := load(t, dir)
	if lowercase, _ := b.Tokenizer.Casing(); !lowercase || b.Tokenizer.Special().CLS != 102 {
		t.Errorf("lower-casing is %v and [CLS] is %d, want true and 102", lowercase, b.Tokenizer.Special().CLS)
	}
	compareOutputs(t, devices.CPU.NewDevice(ml.Options{}), b, reference(t, dir))
}

// compareLosses takes the ten steps of reference.py, with each batch in several parts.
func compareLosses(t *testing.T, d devices.Processor, b *checkpoint, want nn.Arrays, preset string) {
	t.Helper()
	var losses []float32
	options := training.Options{
		Device:    d.String(),
		Precision: "fp32",
		Progress: func(p training.Progress) {
			if p.Point != nil {
				losses = append(losses, float32(p.Point.Loss))
			}
		},
	}
	params := train.NewParams(d, 0)
	defer params.Close()
	must(t, train.With(options, func(s *train.Session) (err error) {
		r := &plan{Notes: s.Notes, base: b}
		r.Config, err = Config{Preset: preset, Model: Model{MaxLength: 64}}.Resolve()
		must(t, err)
		m, err := r.newModel(fold{train: cases(t)})
		must(t, err)
		start := answers.SourcesUnder(params.Root())
		start.BERT = start.BERT.From(b.Weights.Encoder)
		start.Heads = start.Heads.From(nn.Below(want, preset+".classifier."))
		if r.Preset == PresetPaper {
			start.Pooler = start.Pooler.From(b.Weights.Pooler)
			start.WordRate = 1
		}
		n := network{Network: m.NewNetwork(0, start), runner: params}
		must(t, params.Err())
		work := n.work(r.examples(m, cases(t), scoreDeviations(m, cases(t))), train.Rank{}, 45)
		if len(work.Parts) < 2 {
			t.Error("the batch is in one part, so gradients don't accumulate")
		}
		_, err = s.Run(t.Context(), train.Job{
			Key:       preset,
			Params:    params,
			Steps:     10,
			Optimizer: optimizer(0.02/float64(b.Config.Hidden), 0, 10),
			Heads:     finetuneHeads,
			Prepare:   func(context.Context, int, int) (train.Work, error) { return work, nil },
		})
		return err
	}))
	within(t, preset+" losses", losses, want[preset+".losses"].Data, 1e-3)
	if losses[9] > losses[0]-0.02 {
		t.Errorf("the loss hardly moved: %v", losses)
	}
}

func TestTinyArchitecturesMatchTransformers(t *testing.T) {
	forEachArchitecture(t, func(t *testing.T, dir string) {
		devicetest.OnEveryPath(t, "", func(t *testing.T, d devices.Processor) {
			compareOutputs(t, d.NewDevice(ml.Options{}), load(t, dir), readArrays(t, dir+".safetensors"))
		})
	})
}

func TestEveryArchitectureLearnsAndShips(t *testing.T) {
	t.Parallel()
	forEachArchitecture(t, func(t *testing.T, dir string) {
		answers := generate("spoon", 300, 1)
		for i := range answers {
			answers[i].Question = "why is it hot?"
			answers[i].Reference = "heat moves"
		}
		r := mustTrain(t, Data{Train: answers}, Config{
			Base:     dir,
			Pretrain: stages(20, pretrain.MLM{}, pretrain.RTD{}),
			Finetune: Finetune{Epochs: 20, Patience: 20, Blend: new(false)},
		})
		if qwk := r.Mean("model", "qwk"); !(qwk > 0.6) || !(r.Stages[0].After < r.Stages[0].Before) {
			t.Errorf("QWK is %.2f after the stages %+v", qwk, r.Stages)
		}
		sameAsTested(t, r)
	})
}

// Each export is made after some training, so that whatever an architecture lacks has moved from zero.
func TestRealTransformersLoadsEveryArchitecturesExport(t *testing.T) {
	t.Parallel()
	interpreter(t)
	forEachArchitecture(t, func(t *testing.T, base string) {
		config := Config{Base: base, Pretrain: stages(10, pretrain.MLM{}), Finetune: Finetune{Steps: 1}}
		result := mustTrain(t, Data{Train: generate("spoon", 20, 1)}, config)
		dir := t.TempDir()
		must(t, result.SavePretrained(dir))
		compareNative(t, result.pretrained[0], reference(t, filepath.Join(dir, "pretrain-1")))
	})
}

func TestRealEncodersMatchTransformers(t *testing.T) {
	t.Parallel()
	for _, name := range otherEncoders {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := realCheckpoint(t, name)
			exported := filepath.Join(t.TempDir(), "out")
			want, b := reference(t, dir), load(t, dir)
			must(t, b.save(exported))
			fromExport := reference(t, exported)
			for name, array := range want {
				within(t, "exported "+name, fromExport[name].Data, array.Data, 1e-4)
			}
			b.Weights.Head = nil // its logits are too large for this tolerance
			delete(want, "logits")
			compareOutputs(t, devices.CPU.NewDevice(ml.Options{}), b, want)
		})
	}
}
