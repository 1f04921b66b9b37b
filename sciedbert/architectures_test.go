package sciedbert

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// forEachArchitecture runs a test on the tiny checkpoint of each but BERT.
func forEachArchitecture(t *testing.T, test func(t *testing.T, dir string)) {
	if !slices.Equal(nn.ModelTypes(), slices.Sorted(slices.Values(hub.ModelTypes))) {
		t.Errorf("the networks are %v, and the hub accepts %v", nn.ModelTypes(), hub.ModelTypes)
	}
	for _, name := range nn.ModelTypes() {
		if name != "bert" {
			t.Run("tiny-"+name, func(t *testing.T) { test(t, filepath.Join("testdata", "architectures", name)) })
		}
	}
}

func readJSON[T any](t *testing.T, path string) (value T) {
	t.Helper()
	encoded, err := os.ReadFile(path)
	must(t, errors.Join(err, json.Unmarshal(encoded, &value)))
	return value
}

func sameIDs(t *testing.T, ours *tokenizer.Tokenizer, texts []string, want [][]int32) {
	t.Helper()
	wrong := 0
	for i, text := range texts {
		if got := ours.Encode(text); !slices.Equal(got, want[i]) {
			wrong++
			if wrong <= 3 {
				t.Errorf("%+q gives %q, want %q", text, ours.Tokens(got), ours.Tokens(want[i]))
			}
		}
	}
	t.Logf("%d of %d texts have Hugging Face's ids", len(texts)-wrong, len(texts))
}

func TestNativeTinyArchitecturesMatchTransformers(t *testing.T) {
	t.Parallel()
	forEachArchitecture(t, func(t *testing.T, dir string) {
		b := load(t, dir)
		texts := readJSON[[]string](t, "testdata/awkward.json")
		ids := readJSON[[][]int32](t, dir+".json")
		sameIDs(t, b.Tokenizer, texts, ids)
		compareNative(t, b, readArrays(t, dir+".safetensors"))

		exported := filepath.Join(t.TempDir(), "out")
		must(t, b.save(exported))
		again := load(t, exported)
		sameIDs(t, again.Tokenizer, texts, ids)
		compareNative(t, again, readArrays(t, dir+".safetensors"))
		got := readJSON[map[string]any](t, filepath.Join(exported, tokenizer.ConfigFile))["model_max_length"]
		if got != float64(b.Config.Positions) {
			t.Errorf("the export's model_max_length is %v", got)
		}
	})
}

func TestSchemasAreTrueOfEveryTokenizer(t *testing.T) {
	t.Parallel()
	forEachArchitecture(t, func(t *testing.T, dir string) {
		ours := load(t, dir).Tokenizer
		schema := textSchema(ours, 50)
		ids := ours.EncodeWords("the spoonful\nconducts  metallic heat")
		starts := 0
		for _, id := range ids {
			if !schema.Continues[id] {
				starts++
			}
		}
		if starts != 5 || len(ids) < 7 || len(schema.Special) != 5 || len(schema.Continues) != schema.Features[0].Size {
			t.Errorf("%d words start in %q, and the special ids are %v", starts, ours.Tokens(ids), schema.Special)
		}
		typed := ours.Encode("<s> a <mask></s><pad> [CLS] [SEP][MASK]")
		isSpecial := func(id int32) bool { return id != ours.Special().Unknown && slices.Contains(schema.Special, id) }
		if slices.ContainsFunc(typed, isSpecial) {
			t.Errorf("typing a special token gives %q", ours.Tokens(typed))
		}
	})
}

func TestTestAnswersAreFoundWithEveryTokenizer(t *testing.T) {
	t.Parallel()
	const long = "heat moves from the hot soup into the metal spoon " +
		"because the metal conducts and the wood does not conduct."
	forEachArchitecture(t, func(t *testing.T, dir string) {
		test := newTestText(load(t, dir).Tokenizer, []Scored{
			{Answer: Answer{Text: long}},
			{Answer: Answer{Text: "cold air"}},
		})
		for text, want := range map[string]int{
			long:                            1,
			"she wrote " + long:             1,
			`she wrote "` + long + `" then`: 1,
			strings.Replace(long, " the ", "\nthe  ", 1): 1,
			"  cold air\r\n": 1,
			"it is cold air": 0,
		} {
			if _, found := test.remove(text); found != want {
				t.Errorf("found %d in %q", found, text)
			}
		}
	})
}

func TestWhatCannotBeMatchedIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, c := range [][5]string{
		{"roberta", "tokenizer.json", `"type": "ByteLevel"`, `"type": "Digits"`, "pre-tokenizer Digits"},
		{"roberta", "tokenizer.json", `"type": "BPE"`, `"type": "WordLevel"`, "model WordLevel"},
		{"roberta", "tokenizer.json", `"RobertaProcessing"`, `"ByteLevel"`, "post-processor ByteLevel"},
		{"roberta", pretrained.ConfigFile, `"pad_token_id": 1`, `"pad_token_id": 0`, "pad_token_id"},
		{"xlm-roberta", "tokenizer.json", `"Precompiled"`, `"Nmt"`, "normalizer Nmt"},
		{"xlm-roberta", "tokenizer.json", `"byte_fallback": false`, `"byte_fallback": true`, "byte_fallback"},
		{"deberta-v2", "tokenizer.json", `" {2,}"`, `"a+"`, `pattern "a+"`},
		{"deberta-v2", pretrained.ConfigFile, `"share_att_key": true`, `"share_att_key": false`, "share_att_key"},
		{"distilbert", tokenizer.ConfigFile, `"BertTokenizer"`, `"BertJapaneseTokenizer"`, "BertJapaneseTokenizer"},
	} {
		dir := copyOf(t, filepath.Join("testdata", "architectures", c[0]))
		edit(t, filepath.Join(dir, c[1]), c[2], c[3])
		_, err := readCheckpoint(dir, Model{})
		wantError(t, err, c[4])
	}
}

// otherEncoders have real weights, and between them every tokenizer.
var otherEncoders = []string{
	"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
	"FacebookAI/roberta-base",
	"FacebookAI/xlm-roberta-base",
	"distilbert/distilbert-base-uncased",
	"cross-encoder/nli-deberta-v3-small",
}

// The answers in ../../shared are compared too, if they are there.
func TestRealTokenizersGiveHuggingFacesIDs(t *testing.T) {
	t.Parallel()
	interpreter(t)
	texts := readJSON[[]string](t, "testdata/awkward.json")
	tables, _ := filepath.Glob("../../shared/data/answers/*/*.csv")
	for _, table := range tables {
		for a, err := range input.StreamAnswers(context.Background(), input.Data{}, []string{table}, input.Kept{}) {
			must(t, err)
			texts = append(texts, a.Text)
		}
	}
	in := filepath.Join(t.TempDir(), "texts.json")
	out := filepath.Join(t.TempDir(), "ids.json")
	encoded, err := json.Marshal(texts)
	must(t, errors.Join(err, os.WriteFile(in, encoded, 0o600)))
	for _, name := range otherEncoders {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir, err := hub.FetchTokenizer(t.Context(), name, nil)
			if errors.Is(err, ErrUnavailable) {
				t.Skip(err)
			}
			must(t, err)
			ours, err := tokenizer.Open(os.DirFS(dir), nil)
			must(t, err)
			python(t, "testdata/ids.py", dir, in, out)
			sameIDs(t, ours, texts, readJSON[[][]int32](t, out))
		})
	}
}
