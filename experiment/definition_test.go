package experiment

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/edscore-go/edscore/training"
)

func TestADefinitionIsTheSameRunAsItsFile(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, tinyAnswers+`compare:
  pretrain: {z: [], a: [{objective: mlm, steps: 2}]}
  finetune.steps: [3, 2]
`)
	fromFile := mustRun(t, file, t.TempDir())
	e, err := New(Definition{
		Dir: filepath.Dir(file),
		Settings: map[string]any{
			"kind":                      "sciedbert",
			"seed":                      1,
			"base":                      "tiny",
			"data.train":                "answers.csv",
			"data.columns.second_score": "second",
		},
		Compare: []Comparison{{
			Key:    "pretrain",
			Names:  []string{"z", "a"},
			Values: []any{[]any{}, []any{map[string]any{"objective": "mlm", "steps": 2}}},
		}, {
			Key:    "finetune.steps",
			Values: []any{3, 2},
		}},
	}, Options{})
	must(t, err)
	out := t.TempDir()
	result, err := e.Run(t.Context(), out, RunOptions{Device: training.DeviceCPU})
	must(t, err)
	want := outputs(t, fromFile.out)
	delete(want, reportFile) // which names the file
	wantOutputs(t, out, want)

	qwk, err := result.Figure("a/2", "tfidf", "qwk")
	if err != nil || qwk != fromFile.figures["a/2 tfidf all all qwk"] {
		t.Errorf("got %v, %v", qwk, err)
	}
	for names, want := range map[[3]string]string{
		{"a", "tfidf", "qwk"}:    `no arm "a"; they have ["a/2" "a/3" "z/2" "z/3"]`,
		{"a/2", "tf-idf", "qwk"}: `no method "tf-idf"; it has ["ideas" "majority" "model" "network" "ridge" "tfidf"]`,
		{"a/2", "tfidf", "mae"}:  `no metric "mae"`,
	} {
		_, err := result.Figure(names[0], names[1], names[2])
		wantParts(t, fmt.Sprint(err), want)
	}
}

func TestABadDefinitionIsAnError(t *testing.T) {
	t.Parallel()
	for want, d := range map[string]Definition{
		`unknown key "finetune.step"`:   {Settings: map[string]any{"finetune.step": 1}},
		"finetune.steps: it can't be 0": {Settings: map[string]any{"finetune.steps": 0}},
		"data.log: data is given":       {Settings: map[string]any{"data": map[string]any{}}},
		"the field Compare":             {Settings: map[string]any{"compare.seed": []int{1}}},
		"func()":                        {Compare: []Comparison{{Key: "seed", Values: []any{func() {}}}}},
		"1 names for 0 values":          {Compare: []Comparison{{Key: "seed", Names: []string{"a"}}}},
		"compare.seed needs a list":     {Compare: []Comparison{{Key: "seed"}}},
	} {
		if d.Settings == nil {
			d.Settings = map[string]any{}
		}
		d.Settings["kind"] = "dpa"
		d.Settings["data.log"] = "log.csv"
		_, err := New(d, Options{})
		wantParts(t, fmt.Sprint(err), "experiment definition: ", want)
	}
}
