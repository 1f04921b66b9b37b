package sciedbert

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// variant returns a copy of the tiny checkpoint with other weights.
func variant(t *testing.T, change func(nn.Arrays)) string {
	dir := copyOf(t, tinyBase)
	arrays := readArrays(t, filepath.Join(dir, pretrained.SafetensorsFile))
	change(arrays)
	_, err := folder.WriteFile(filepath.Join(dir, pretrained.SafetensorsFile), folder.Weights(arrays))
	must(t, err)
	return dir
}

func rename(arrays nn.Arrays, pairs ...string) {
	for name, array := range maps.Clone(arrays) {
		delete(arrays, name)
		arrays[strings.NewReplacer(pairs...).Replace(name)] = array
	}
}

// headless is laid out as all-MiniLM-L6-v2 is: no "bert." and no MLM head.
func headless(t *testing.T) string {
	return variant(t, func(arrays nn.Arrays) {
		maps.DeleteFunc(arrays, func(name string, _ weights.Array) bool { return strings.HasPrefix(name, "cls.") })
		rename(arrays, "bert.", "")
	})
}

func TestLayoutsGiveTheSameWeights(t *testing.T) {
	t.Parallel()
	const words, decoder = "bert.embeddings.word_embeddings.weight", "cls.predictions.decoder.weight"
	want := load(t, tinyBase).Weights
	for name, change := range map[string]func(nn.Arrays){
		"gamma and beta":   func(a nn.Arrays) { rename(a, "Norm.weight", "Norm.gamma", "Norm.bias", "Norm.beta") },
		"a stored decoder": func(a nn.Arrays) { a[decoder] = a[words] },
		"only the decoder": func(a nn.Arrays) { a[decoder] = a[words]; delete(a, words) },
		"another head":     func(a nn.Arrays) { a["classifier.weight"] = a[words] },
	} {
		if !reflect.DeepEqual(load(t, variant(t, change)).Weights, want) {
			t.Errorf("%s: the weights differ", name)
		}
	}
	untied := variant(t, func(a nn.Arrays) { a[decoder] = a["bert.embeddings.position_embeddings.weight"] })
	for _, dir := range []string{headless(t), untied} {
		if got := load(t, dir).Weights; got.Head != nil || !reflect.DeepEqual(got.Encoder, want.Encoder) {
			t.Error("want the same encoder, and no head")
		}
	}
}

func TestBadCheckpointsAreRefusedByName(t *testing.T) {
	t.Parallel()
	check := func(dir string) error {
		_, err := Check(t.Context(), Data{Train: generate("", 30, 1)}, Config{Base: dir})
		return err
	}
	for _, name := range []string{
		"bert.encoder.layer.1.attention.self.key.weight", "bert.encoder.layer.0.output.dense.bias",
		"bert.embeddings.word_embeddings.weight", "bert.pooler.dense.bias", "cls.predictions.transform.dense.weight",
	} {
		short := strings.TrimPrefix(name, "bert.")
		missing := variant(t, func(a nn.Arrays) { delete(a, name) })
		wantError(t, check(missing), short+" is missing")
		scalar := weights.Array{Shape: []int64{1}, Data: []float32{0}}
		misshapen := variant(t, func(a nn.Arrays) { a[name] = scalar })
		wantError(t, check(misshapen), short+" has shape [1]")
	}
	extra := variant(t, func(a nn.Arrays) { a["bert.encoder.layer.2.output.dense.bias"] = a["bert.pooler.dense.bias"] })
	wantError(t, check(extra), "layer.2.output.dense.bias is not part")
	renamed := variant(t, func(a nn.Arrays) { rename(a, "bert.", "roberta.") })
	wantError(t, check(renamed), "none of its model_type's weights")

	for _, c := range [][3]string{
		{`"model_type": "bert"`, `"model_type": "mpnet"`, `"mpnet"`},
		{`"gelu"`, `"relu"`, `hidden_act is "relu"`},
		{`"model_type"`, `"position_embedding_type": "relative_key", "model_type"`, `"relative_key"`},
		{`"num_attention_heads": 2`, `"num_attention_heads": 5`, "not a multiple"},
		{`"num_hidden_layers": 2`, `"num_hidden_layers": 2000000000`, "num_hidden_layers"},
		{`"vocab_size": 89`, `"vocab_size": 50`, "the tokenizer has 89 entries"},
	} {
		dir := copyOf(t, tinyBase)
		edit(t, filepath.Join(dir, pretrained.ConfigFile), c[0], c[1])
		wantError(t, check(dir), c[2])
	}
}

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if !strings.Contains(string(data), old) {
		t.Fatalf("%s doesn't have %s", path, old)
	}
	must(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644))
}

func TestOfflineBaseIsUnavailable(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, err := Check(t.Context(), Data{Train: generate("", 30, 1)}, Config{})
	wantError(t, err, "google-bert/bert-base-uncased")
	if !errors.Is(err, ErrUnavailable) {
		t.Errorf("%v is not ErrUnavailable", err)
	}
}
