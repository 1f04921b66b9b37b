package sciedbert

import (
	"bytes"
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// halves is a user's objective with a head on whole sequences: the two halves of a text attract.
type halves struct{}

func (halves) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	return pretrain.Plan{
		Inputs: s.Names(),
		Heads:  []pretrain.Head{{Name: "same", Kind: pretrain.Contrast, Level: pretrain.PerSequence, Weight: 1}},
	}, nil
}

func (halves) Prepare(_ context.Context, _ pretrain.Schema, b pretrain.Batch) (task pretrain.Task, err error) {
	targets := pretrain.Targets{Count: float64(2 * b.Len())}
	for i := range b.Len() {
		start, end := b.Span(i)
		task.Append(b.Sequences, start, end-(end-start)/4)
		task.Append(b.Sequences, start+(end-start)/4, end)
		targets.At = append(targets.At, int32(2*i), int32(2*i+1))
		targets.IDs = append(targets.IDs, int32(i), int32(i))
	}
	task.Targets = []pretrain.Targets{targets}
	return task, nil
}

func TestEveryObjectiveLowersItsHeldOutLoss(t *testing.T) {
	t.Parallel()
	for name, objective := range map[string]pretrain.Objective{
		"mlm": pretrain.MLM{},
		"rtd": pretrain.RTD{},
		"ae":  pretrain.AE{},
		"am":  pretrain.AM{},
		"ram": pretrain.RAM{},
		"own": halves{},
	} {
		r := mustTrain(t, Data{Train: generate("", 30, 1)}, Config{
			Pretrain: stages(60, objective),
			Finetune: Finetune{Steps: 1},
		})
		if s := r.Stages[0]; s.HeldOut == 0 || !(s.After < 0.85*s.Before) {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestStagesBuildOnEachOtherAndOnASavedOne(t *testing.T) {
	t.Parallel()
	data := Data{Train: generate("", 30, 1)}
	config := Config{Base: headless(t), Finetune: Finetune{Steps: 1}}
	config.Pretrain = append(stages(60, pretrain.MLM{}), stages(1, pretrain.MLM{})...)
	r := mustTrain(t, data, config)
	dir := t.TempDir()
	if r.Stages[1].Before != r.Stages[0].After {
		t.Errorf("the second stage began at loss %v, and the first ended at %v", r.Stages[1].Before, r.Stages[0].After)
	}
	must(t, r.SavePretrained(dir))
	config.Base = filepath.Join(dir, "pretrain-1")
	config.Pretrain = stages(1, pretrain.MLM{})
	if before := mustTrain(t, data, config).Stages[0].Before; before != r.Stages[0].After {
		t.Errorf("as a base, the first stage has loss %v, not %v", before, r.Stages[0].After)
	}
}

func TestAFreshHeadWarmsUpOnAFrozenEncoder(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	config := Config{Base: headless(t), Pretrain: stages(20, pretrain.MLM{})}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := training.Options{
		Device:    "cpu",
		Precision: "fp32",
		Dir:       t.TempDir(),
		Logger:    slog.New(slog.NewTextHandler(&log, nil)),
		Progress: func(p training.Progress) {
			if p.Step == 4 {
				cancel()
			}
		},
	}
	_, err := Train(ctx, Data{Train: generate("", 30, 1)}, config, options)
	wantError(t, err, "canceled")
	if !strings.Contains(log.String(), "no MLM head, so the first 4 steps") {
		t.Errorf("the log doesn't say so:\n%s", &log)
	}
	files, err := filepath.Glob(filepath.Join(options.Dir, "*", "*.safetensors"))
	must(t, err)
	saved := readArrays(t, files[0])
	for name, array := range load(t, config.Base).Weights.Encoder {
		if !slices.Equal(saved["weights.bert."+name].Data, array.Data) {
			t.Errorf("%s moved", name)
		}
	}
	if saved["weights.cls.transform.dense.weight"].Data[0] == 1 {
		t.Error("the head did not move")
	}
}

type unpacked struct {
	pretrain.Batch
	Overlap int
}

func unpack(t *testing.T, stage Stage, test testText, window int) (all unpacked) {
	t.Helper()
	c, err := newCorpus(stage, test, window)
	must(t, err)
	for i := range c.Len() {
		c.AppendTo(&all.Batch, i, 0, c.Length(i))
	}
	all.Overlap = c.Overlap
	return all
}

func TestAStreamIsTokenizedOnce(t *testing.T) {
	t.Parallel()
	tokenizer := load(t, tinyBase).Tokenizer
	texts := corpusOf(30)
	reads := 0
	stream := &Stream{
		Dir: t.TempDir(),
		Read: func(add func(string) error) error {
			reads++
			for _, text := range texts {
				must(t, add(text))
			}
			return nil
		},
	}
	for _, c := range []struct {
		version       string
		test          []Scored
		window, reads int
	}{
		{"a", nil, 50, 1},
		{"a", nil, 50, 1},
		{"b", nil, 50, 2},
		{"b", nil, 8, 3},
		{"b", []Scored{{Answer: Answer{Text: texts[0]}}}, 8, 4},
	} {
		stream.Version = c.version
		test := newTestText(tokenizer, c.test)
		streamed := unpack(t, Stage{Stream: stream}, test, c.window)
		inMemory := unpack(t, Stage{Corpus: texts}, test, c.window)
		if !reflect.DeepEqual(streamed, inMemory) || reads != c.reads {
			t.Errorf("%v: it was read %d times, or differs from the same texts in memory", c, reads)
		}
	}
}

func TestLongDocumentsAreCutIntoWindows(t *testing.T) {
	t.Parallel()
	tokenizer := load(t, tinyBase).Tokenizer
	document := strings.Join(corpusOf(30), "\n")
	c := unpack(t, Stage{Corpus: []string{"", document}}, newTestText(tokenizer, nil), 50)
	if !slices.Equal(c.Columns[0].IDs, tokenizer.Encode(document)) {
		t.Error("the windows don't hold the whole document")
	}
	for i := range c.Len() {
		if start, end := c.Span(i); end-start > 50 || end-start < 45 {
			t.Errorf("window %d has %d pieces", i, end-start)
		}
	}
}

func TestTestAnswersAreKeptOutOfTheCorpus(t *testing.T) {
	t.Parallel()
	const long = "heat moves from the hot soup into the metal spoon and it gets hot"
	tokenizer := load(t, tinyBase).Tokenizer
	test := newTestText(tokenizer, []Scored{{Answer: Answer{Text: long}}, {Answer: Answer{Text: "cold air"}}, {}})
	stage := Stage{Corpus: []string{
		strings.ToUpper(long),
		"the fox, " + long + ", the grass",
		"Cold\nair",
		"wood\ncold  air\nglass",
		"it is cold air",
	}}
	cleaned := Stage{Corpus: []string{"the fox, , the grass", "wood glass", "it is cold air"}}
	want := unpack(t, cleaned, newTestText(tokenizer, nil), 50)
	if got := unpack(t, stage, test, 50); got.Overlap != 4 || !reflect.DeepEqual(got.Sequences, want.Sequences) {
		t.Errorf("found %d and kept %v", got.Overlap, tokenizer.Tokens(got.Columns[0].IDs))
	}
	stage.KeepTestText = true
	if got := unpack(t, stage, test, 50); got.Overlap != 4 || got.Len() != 5 {
		t.Errorf("asked to keep them, it found %d and kept %d texts", got.Overlap, got.Len())
	}
}

func TestHeldOutAnswersAreKeptOutToo(t *testing.T) {
	t.Parallel()
	answers := generate("", 50, 1)
	stage := stages(1, pretrain.MLM{})
	stage[0].Corpus = nil
	for _, a := range answers {
		stage[0].Corpus = append(stage[0].Corpus, a.Text)
	}
	o, err := Check(t.Context(), Data{Train: answers}, Config{Base: tinyBase, Pretrain: stage})
	must(t, err)
	if o.Test < 5 || o.Corpora[0].Overlap < o.Test || o.Corpora[0].Windows > 50-o.Test {
		t.Errorf("%+v", o)
	}
}
