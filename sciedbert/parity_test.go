package sciedbert

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

func TestNativeTinyMatchesTransformers(t *testing.T) {
	t.Parallel()
	compareNative(t, load(t, tinyBase), readArrays(t, "testdata/tiny.safetensors"))
}

func TestRealWeightsMatchTransformersNatively(t *testing.T) {
	t.Parallel()
	for _, name := range []string{miniLM, "google-bert/bert-base-uncased"} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := realCheckpoint(t, name)
			want, b := reference(t, dir), load(t, dir)
			b.Weights.Head = nil // scoring has no use for it
			delete(want, "logits")
			compareNative(t, b, want)
		})
	}
}

func compareNative(t *testing.T, b *checkpoint, want nn.Arrays) {
	for _, kernels := range kernel.Supported() {
		t.Run(kernels.Name, func(t *testing.T) { compareOutputs(t, native.New(kernels, ml.Options{}), b, want) })
	}
}

func TestExportHasTransformersNames(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	must(t, load(t, tinyBase).save(dir))
	want := readArrays(t, filepath.Join(tinyBase, pretrained.SafetensorsFile))
	for _, name := range []string{
		"cls.seq_relationship.weight",
		"cls.seq_relationship.bias",
		"cls.predictions.decoder.weight",
		"cls.predictions.decoder.bias",
	} {
		delete(want, name)
	}
	if diff := cmp.Diff(want, readArrays(t, filepath.Join(dir, pretrained.SafetensorsFile))); diff != "" {
		t.Error(diff)
	}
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

const miniLM = "sentence-transformers/all-MiniLM-L6-v2"

// realCheckpoint may skip any checkpoint but MiniLM, which CI counts on.
func realCheckpoint(t *testing.T, name string) string {
	interpreter(t)
	dir, err := hub.Fetch(t.Context(), name, nil)
	if errors.Is(err, ErrUnavailable) && name != miniLM {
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
func load(t *testing.T, dir string) *checkpoint {
	t.Helper()
	b, err := readCheckpoint(dir, Model{Dropout: new(0.0)})
	must(t, err)
	return b
}

func cases(t *testing.T) (answers []Scored) {
	var rows []struct{ Text, Score, Second string }
	encoded, err := os.ReadFile("testdata/cases.json")
	must(t, errors.Join(err, json.Unmarshal(encoded, &rows)))
	for _, row := range rows {
		answers = append(answers, Scored{
			Answer:      Answer{Text: row.Text, Question: "Why does the spoon get hot?"},
			Score:       row.Score,
			SecondScore: row.Second,
		})
	}
	return answers
}

// compareOutputs closes the device.
func compareOutputs(t *testing.T, device ml.Device, b *checkpoint, want nn.Arrays) {
	t.Helper()
	defer device.Close()
	m := answers.Model{MaxLength: b.Config.Positions, Tokenizer: b.Tokenizer}
	offsets := []int64{0}
	var ids []int64
	for _, a := range cases(t) {
		for _, id := range m.Encode(&answers.Item{}, a.Answer).IDs {
			ids = append(ids, int64(id))
		}
		offsets = append(offsets, int64(len(ids)))
	}
	params := nn.NewParams(device, 0)
	bert := nn.NewBERT(params.Root().From(b.Weights.Encoder), b.Config, 1)
	var head nn.MLMHead
	if b.Weights.Head != nil {
		head = nn.NewMLMHead(params.Root().From(b.Weights.Head), bert.BERTEmbedding, b.Config, b.Config.Hidden, nil)
	}
	must(t, params.Err())
	got := map[string][]float32{}
	mltest.Do(t, device, func(backend ml.Backend) {
		states := bert.Forward(nn.Predicting(backend), backend.Ints(ids), nil, backend.Pack(offsets), nil)
		got["ids"] = backend.Ints(ids).Values()
		got["states"] = states.Values()
		if b.Weights.Head != nil {
			got["logits"] = head.Forward(states).Values()
		}
	})
	for _, name := range []string{"ids", "states", "logits"} {
		if got[name] != nil || want[name].Data != nil {
			within(t, name, got[name], want[name].Data, 1e-4)
		}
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
	t.Logf("%s: %d values differ by at most %.1e", name, len(got), worst)
	if !(worst <= tolerance) {
		t.Errorf("%s differ by more than %g", name, tolerance)
	}
}
