package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func tokenize(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	got := execute(t.Context(), append([]string{"tokenize"}, args...), strings.NewReader(stdin), &out, &errs)
	if got != status {
		t.Fatalf("status %d, want %d\n%s", got, status, &errs)
	}
	return out.String(), errs.String()
}

func TestTokenize(t *testing.T) {
	t.Parallel()
	out, errs := tokenize(t, 0, "{\"text\": \"Heat conducts\"}\r\n\n{\"text\": \"\"}", "--model", savedScorer)
	const want = `{"tokens":["[CLS]","heat","conduct","##s","[SEP]"],"ids":[2,22,37,81,3]}
{"tokens":["[CLS]","[SEP]"],"ids":[2,3]}
`
	contains(t, errs, "lowercase: true")
	if out != want {
		t.Errorf("got %s", out)
	}
	out, _ = tokenize(t, 0, `{"text": "Heat"}`, "--model", savedScorer, "--lowercase=false")
	contains(t, out, "[UNK]")
	_, errs = tokenize(t, 1, "{\"text\": \"a\"}\n{\"answer\": \"a\"}\n", "--model", savedScorer)
	contains(t, errs, "stdin:2")
}

const sharedFolder = "../../../shared"

func TestTokenizeGivesHuggingFacesIDs(t *testing.T) {
	t.Parallel()
	if missing(sharedFolder, "cases/wordpiece.jsonl") {
		t.Skip("the cases are not in ../shared")
	}
	checkIDs(t, readFile(t, sharedFolder, "cases/wordpiece.jsonl"))
}

func TestRealAnswersGetHuggingFacesIDs(t *testing.T) {
	t.Parallel()
	python := os.Getenv("EDSCORE_PYTHON_TORCH")
	vocabularies, _ := filepath.Glob(filepath.Join(sharedFolder, "data/vocab/*"))
	if python == "" || len(vocabularies) == 0 {
		t.Skip("this needs ../shared, and EDSCORE_PYTHON_TORCH set to a Python that has transformers")
	}
	args := append([]string{"testdata/answer_ids.py", filepath.Join(sharedFolder, "data/answers")}, vocabularies...)
	out, err := exec.CommandContext(t.Context(), python, args...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v gave no cases: %v", args, err)
	}
	checkIDs(t, string(out))
}

// checkIDs tokenizes JSON lines that have a vocab, a text and the right ids.
func checkIDs(t *testing.T, jsonLines string) {
	type row struct {
		Vocab string
		IDs   []int
	}
	parse := func(line string) (r row) {
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	cases := map[string][]string{}
	for line := range strings.Lines(jsonLines) {
		vocabulary := parse(line).Vocab
		cases[vocabulary] = append(cases[vocabulary], line)
	}
	for vocabulary, lines := range cases {
		model := filepath.Join(sharedFolder, "data/vocab", vocabulary)
		out, _ := tokenize(t, 0, strings.Join(lines, ""), "--model", model)
		got := slices.Collect(strings.Lines(out))
		t.Logf("%s: %d cases", vocabulary, len(lines))
		if len(got) != len(lines) {
			t.Fatalf("got %d lines", len(got))
		}
		for i, line := range lines {
			if !slices.Equal(parse(got[i]).IDs, parse(line).IDs) {
				t.Errorf("got %s for %s", got[i], line)
			}
		}
	}
}
