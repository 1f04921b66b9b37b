package sciedbert

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/torch/torchtest"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func TestTinyMatchesTransformers(t *testing.T) {
	want, b := readArrays(t, "testdata/tiny.safetensors"), load(t, tinyBase)
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		compareOutputs(t, d, b, want)
		compareLosses(t, d, b, want, "paper")
		compareLosses(t, d, b, want, "default")
	})
}

func TestExportHasTransformersNames(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	must(t, load(t, tinyBase).save(dir))
	want := readArrays(t, filepath.Join(tinyBase, safetensorsFile))
	for _, name := range []string{"cls.seq_relationship.weight", "cls.seq_relationship.bias", "cls.predictions.decoder.weight", "cls.predictions.decoder.bias"} {
		delete(want, name)
	}
	if diff := cmp.Diff(want, readArrays(t, filepath.Join(dir, safetensorsFile))); diff != "" {
		t.Error(diff)
	}
}

func TestRealWeightsMatchTransformers(t *testing.T) {
	for name, presets := range map[string][]string{
		"sentence-transformers/all-MiniLM-L6-v2": {"paper", "default"},
		"google-bert/bert-base-uncased":          {"paper"},
		"google-bert/bert-base-cased":            nil,
		"allenai/scibert_scivocab_uncased":       nil,
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := realCheckpoint(t, name)
			want, b := reference(t, dir, presets...), load(t, dir)
			compareOutputs(t, torch.CPU, b, want)
			for _, preset := range presets {
				compareLosses(t, torch.CPU, b, want, preset)
			}
		})
	}
}

func TestRealExportLoadsInTransformers(t *testing.T) {
	config := Config{
		Base: realCheckpoint(t, "sentence-transformers/all-MiniLM-L6-v2"), Finetune: Finetune{Steps: 1},
		Pretrain: []Stage{{Stage: training.Stage{Objective: pretrain.MLM{}, Steps: 3, Batch: 4}, Corpus: corpusOf(40)}},
	}
	result, dir := mustTrain(t, Data{Train: generate("spoon", 20, 1)}, config), t.TempDir()
	must(t, result.SavePretrained(dir))
	compareOutputs(t, torch.CPU, result.pretrained[0], reference(t, filepath.Join(dir, "pretrain-1")))
}

func TestRealSciBERTLayout(t *testing.T) {
	source, dir := "../../shared/data/vocab/scibert_scivocab_uncased", t.TempDir()
	if _, err := os.Stat(source); err != nil {
		t.Skip("SciBERT's vocabulary is not beside the repository")
	}
	python(t, "testdata/checkpoint.py", "legacy", source, dir)
	b := load(t, dir)
	if lowercase, _ := b.tokenizer.Casing(); !lowercase || b.tokenizer.Special().CLS != 102 {
		t.Errorf("lower-casing is %v and [CLS] is %d, want true and 102", lowercase, b.tokenizer.Special().CLS)
	}
	compareOutputs(t, torch.CPU, b, reference(t, dir))
}

func python(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), interpreter(t), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

func interpreter(t *testing.T) string {
	path := os.Getenv("EDSCORE_PYTHON_TORCH")
	if path == "" {
		t.Skip("set EDSCORE_PYTHON_TORCH to a Python that has torch and transformers")
	}
	return path
}

func realCheckpoint(t *testing.T, name string) string {
	interpreter(t)
	dir, err := hub.Fetch(t.Context(), name, nil)
	if errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	}
	must(t, err)
	return dir
}

func reference(t *testing.T, dir string, presets ...string) nn.Arrays {
	out := filepath.Join(t.TempDir(), "reference.safetensors")
	python(t, append([]string{"testdata/reference.py", dir, out}, presets...)...)
	return readArrays(t, out)
}

func readArrays(t *testing.T, path string) nn.Arrays {
	t.Helper()
	arrays, _, err := weights.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	must(t, err)
	return arrays
}

// load reads a checkpoint, with dropout off.
func load(t *testing.T, dir string) (b *checkpoint) {
	t.Helper()
	must(t, torch.Do(func() (err error) { b, err = readCheckpoint(dir, Model{Dropout: new(0.0)}); return err }))
	return b
}

func cases(t *testing.T) (answers []Scored) {
	var rows []struct{ Text, Score, Second string }
	encoded, err := os.ReadFile("testdata/cases.json")
	must(t, errors.Join(err, json.Unmarshal(encoded, &rows)))
	for _, row := range rows {
		answers = append(answers, Scored{Answer: Answer{Text: row.Text, Question: "Why does the spoon get hot?"}, Score: row.Score, SecondScore: row.Second})
	}
	return answers
}

func compareOutputs(t *testing.T, d torch.Device, b *checkpoint, want nn.Arrays) {
	t.Helper()
	m, seqs := model{MaxLength: b.config.Positions, tokenizer: b.tokenizer}, []int64{0}
	var ids []int64
	for _, a := range cases(t) {
		for _, id := range m.encode(&item{}, a.Answer).ids {
			ids = append(ids, int64(id))
		}
		seqs = append(seqs, int64(len(ids)))
	}
	params := nn.NewParams(d, 0)
	defer params.Free()
	got := map[string][]float32{}
	must(t, onThisThread(t.Context(), func() error {
		bert := nn.NewBERT(params.Root().From(b.weights.Encoder), b.config, 1)
		states := bert.Forward(&nn.Pass{}, d.Ints(ids), torch.Tensor{}, d.Pack(seqs...), torch.Tensor{})
		got["ids"], got["states"] = d.Ints(ids).Values(), states.Values()
		if b.weights.Head != nil {
			head := nn.NewMLMHead(params.Root().From(b.weights.Head), bert.BERTEmbedding, b.config, b.config.Hidden, nil)
			got["logits"] = head.Forward(states).Values()
		}
		return params.Err()
	}))
	for _, name := range []string{"ids", "states", "logits"} {
		if got[name] != nil || want[name].Data != nil {
			within(t, name, got[name], want[name].Data, 1e-4)
		}
	}
}

// compareLosses takes the ten steps of reference.py, with each batch in several parts.
func compareLosses(t *testing.T, d torch.Device, b *checkpoint, want nn.Arrays, preset string) {
	t.Helper()
	var losses []float32
	options := training.Options{Device: d.String(), Precision: "fp32", Progress: func(p training.Progress) {
		if p.Point != nil {
			losses = append(losses, float32(p.Point.Loss))
		}
	}}
	params := nn.NewParams(d, 0)
	defer params.Free()
	must(t, train.With(options, func(s *train.Session) (err error) {
		r := &run{Session: s, base: b}
		r.Config, err = Config{Preset: preset, Model: Model{MaxLength: 64}}.Resolve()
		must(t, err)
		m, err := r.newModel(cases(t))
		must(t, err)
		start := startAt(params.Root())
		start.bert, start.heads = start.bert.From(b.weights.Encoder), start.heads.From(nn.Below(want, preset+".classifier."))
		if r.paper() {
			start.pooler, start.wordRate = start.pooler.From(b.weights.Pooler), 1
		}
		n := m.newNetwork(d, 0, start)
		must(t, params.Err())
		work := n.work(r.examples(m, 0, cases(t), scoreDeviations(m, cases(t))), train.Rank{}, 45)
		if len(work.Parts) < 2 {
			t.Error("the batch is in one part, so gradients don't accumulate")
		}
		_, err = s.Run(t.Context(), train.Job{
			Key: preset, Params: params, Steps: 10, Optimizer: optimizer(0.02/float64(b.config.Hidden), 0, 10),
			Prepare: func(context.Context, int, int) (train.Work, error) { return work, nil },
		})
		return err
	}))
	within(t, preset+" losses", losses, want[preset+".losses"].Data, 1e-3)
	if losses[9] > losses[0]-0.02 {
		t.Errorf("the loss hardly moved: %v", losses)
	}
}

func within(t *testing.T, name string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", name, len(got), len(want))
	}
	differences := []float64{0}
	for i := range got {
		differences = append(differences, math.Abs(float64(got[i]-want[i])))
	}
	worst := slices.Max(differences)
	if t.Logf("%s: %d values differ by at most %.1e", name, len(got), worst); !(worst <= tolerance) {
		t.Errorf("%s differ by more than %g", name, tolerance)
	}
}
