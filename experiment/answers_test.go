package experiment

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

const tinyAnswers = `kind: sciedbert
seed: 1
base: tiny
data:
  train: answers.csv
  columns: {second_score: second}
finetune: {steps: 30}
`

// answersFolder writes an experiment on two items whose answers earn a point for each of
// "heat" and "metal", and returns its file. The raters give group b a point less than it earned.
func answersFolder(t *testing.T, file string) string {
	t.Helper()
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	words, table := strings.Fields("the soup is hot it gets cold air water glass"), "id,item,group,text,score,second\n"
	for i := range 480 {
		earned, group := i/2%3, "a"
		text := strings.Join([]string{"so", "heat", "metal"}[:earned+1], " ")
		for range 5 {
			text += " " + words[rng.IntN(len(words))]
		}
		score := earned
		if rng.IntN(6) == 0 {
			group, score = "b", max(0, earned-1)
		}
		table += fmt.Sprintf("%d,q%d,%s,%s <b>,%d,%d\n", i, i%2, group, text, score, earned)
	}
	for name, content := range map[string]string{"answers.csv": table, "book.txt": strings.Repeat("Heat moves into the spoon. ", 99), "e.yaml": file} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.CopyFS(filepath.Join(dir, "tiny"), os.DirFS("../sciedbert/testdata/tiny")); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "e.yaml")
}

// runAnswers returns the result, its figures by arm, method, item, fold and metric, and the stages that were trained.
func runAnswers(t *testing.T, file, out string, sets ...string) (result *Result, figures map[string]float64, trained []string) {
	t.Helper()
	e, err := Load(file, Options{Set: sets})
	if err == nil {
		result, err = e.Run(t.Context(), out, RunOptions{Device: "cpu", Progress: func(arm string, p training.Progress) {
			if p.Done && !p.Replayed && strings.HasPrefix(p.Stage, "pretrain") {
				trained = append(trained, arm+" "+p.Stage)
			}
		}})
	}
	if err != nil {
		t.Fatal(err)
	}
	figures = map[string]float64{}
	for _, r := range result.Rows {
		key := strings.Join([]string{r.Arm, r.Method, r.Item, r.Fold, r.Metric}, " ")
		if _, repeated := figures[key]; repeated {
			t.Errorf("two rows for %s", key)
		}
		figures[key] = r.Value
	}
	return result, figures, trained
}

func TestAnswersPyramid(t *testing.T) {
	file := answersFolder(t, tinyAnswers+`compare:
  pretrain:
    none: []
    prose: [&prose {objective: mlm, corpus: book.txt, steps: 3}]
    both: [*prose, {objective: rtd, steps: 3}]
`)
	out := filepath.Join(t.TempDir(), "out")
	result, figures, trained := runAnswers(t, file, out)
	if !slices.Equal(trained, []string{"prose pretrain-1-mlm", "both pretrain-2-rtd"}) {
		t.Errorf("trained %v, want the shared stage once", trained)
	}
	for _, arm := range []string{"none", "prose", "both"} {
		for _, method := range []string{"model", "tfidf"} {
			of := func(item string) float64 { return figures[arm+" "+method+" "+item+" all qwk"] }
			if of("all") < 0.7 || math.Abs(of("all")-(of("q0")+of("q1"))/2) > 1e-9 {
				t.Errorf("%s %s: QWK %v is low, or not the mean of %v and %v", arm, method, of("all"), of("q0"), of("q1"))
			}
		}
		if figures[arm+" model all all validation_qwk"] > figures[result.Best+" model all all validation_qwk"] {
			t.Errorf("arm %s did better on validation data than %s, which is shipped", arm, result.Best)
		}
	}
	if n, dsm := figures["none majority all all n"], figures["none model all all groups.b.dsm"]; n < 70 || n > 125 || dsm < 0.3 || !strings.Contains(result.Verdict, "Group b has a DSM of +") {
		t.Errorf("n is %v and group b's DSM %v: %s", n, dsm, result.Verdict)
	}
	if figures["none model all all qwk_with_20_percent_reviewed"] < figures["none model all all qwk"] {
		t.Error("reviewing made the scores worse")
	}
	for name, parts := range map[string][]string{
		"report.html":     {"Agreement with raters", "Are groups treated alike?", "The most confident mistakes", "&lt;b&gt;", "second rater"},
		"differences.csv": {"both,arm none,qwk,", "none,second rater,qwk,", "none,majority,qwk,"},
		"results.csv":     {"none,model,q0,all,degradation,", "none,model,q0,all,prmse,", "none,network,all,all,accuracy,", "confusion.2.2"},
		"predictions.csv": {"arm,fold,id,item,group,score,second_score,prediction,confidence,review,note,network,tfidf,majority\n"},
		"run.json":        {"book.txt", "tiny/model.safetensors"},
	} {
		data, err := os.ReadFile(filepath.Join(out, name))
		for _, part := range parts {
			if err != nil || !strings.Contains(string(data), part) {
				t.Errorf("%s lacks %q (%v)", name, part, err)
			}
		}
	}
	scorer, err := sciedbert.Open(filepath.Join(out, "model"))
	if err != nil {
		t.Fatal(err)
	}
	defer scorer.Close()

	// An exported stage is the base of another run.
	_, again, _ := runAnswers(t, answersFolder(t, tinyAnswers), t.TempDir(), "base="+filepath.Join(out, "pretrained", "both", "pretrain-2-rtd"))
	if got, want := again["main model all all confidence"], figures["both model all all confidence"]; got != want {
		t.Errorf("from the exported encoder the mean confidence is %v, not %v", got, want)
	}
}

func TestAnswersCrossValidation(t *testing.T) {
	_, figures, _ := runAnswers(t, answersFolder(t, tinyAnswers), t.TempDir(), "split.folds=2", "finetune.encoder=shared", "finetune.steps=2")
	of := func(fold string) float64 { return figures["main tfidf q0 "+fold+" accuracy"] }
	if n := figures["main model all all n"]; n != 480 || of("1") == 0 || math.Abs(of("all")-(of("1")+of("2"))/2) > 1e-9 {
		t.Errorf("n is %v, and accuracy %v over folds of %v and %v", n, of("all"), of("1"), of("2"))
	}
}

func TestAnswersSettingsAreRefusedWithTheirLine(t *testing.T) {
	for addition, want := range map[string]string{
		"review: {share: 20}":                            "e.yaml:8: review.share",
		"model: {poling: mean}":                          "pooling",
		"pretrain: [{objective: mlm, corpus: lost.txt}]": "e.yaml:8: pretrain.0.corpus",
		"pretrain: [{objective: mln}]":                   "e.yaml:8: pretrain.0",
	} {
		e, err := Load(answersFolder(t, tinyAnswers+addition), Options{})
		if err == nil {
			_, err = e.Inspect(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", addition, err, want)
		}
	}
}

func TestAnswersVerdict(t *testing.T) {
	right := func(i int) int { return i % 3 }
	noisy := func(i int) int { return (i + i%4/3) % 3 }
	for want, c := range map[string]struct{ model, tfidf func(int) int }{
		"Use the model: it beats every baseline":  {right, noisy},
		"doesn't clearly beat the tfidf baseline": {right, right},
		"the tfidf baseline beats it":             {noisy, right},
		"Nothing was clearly learned":             {func(int) int { return 0 }, func(int) int { return 0 }},
	} {
		r := &sciedbert.Result{Overview: sciedbert.Overview{Items: []sciedbert.Item{{Levels: []string{"a", "b", "c"}}}}}
		levels := r.Overview.Items[0].Levels
		for i := range 120 {
			r.Predictions = append(r.Predictions, sciedbert.Prediction{
				Answer: sciedbert.Scored{Score: levels[right(i)]}, Model: sciedbert.Score{Prediction: levels[c.model(i)], Confidence: 0.95},
				Methods: map[string]string{"model": levels[c.model(i)], "tfidf": levels[c.tfidf(i)], "majority": "a"},
			})
		}
		v := newAnswerDetail(r, sciedbert.Config{}).verdict()
		if !strings.Contains(v.Headline, want) {
			t.Errorf("got %q, want %q", v.Headline, want)
		}
		if alwaysRight := c.model(3) == 0 && c.model(1) == 1; strings.Contains(v.Detail, "confidence is too high") == alwaysRight {
			t.Errorf("%s: with a confidence of 0.95, the verdict is %q", want, v.Detail)
		}
	}
}

func TestABaseThatMovesIsChangedData(t *testing.T) {
	cache, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	t.Setenv("HF_HUB_CACHE", cache)
	t.Setenv("HF_HUB_OFFLINE", "1")
	moveMain := func(commit string) {
		repo := filepath.Join(cache, "models--owner--tiny")
		if err := errors.Join(
			os.CopyFS(filepath.Join(repo, "snapshots", commit), os.DirFS("../sciedbert/testdata/tiny")),
			os.MkdirAll(filepath.Join(repo, "refs"), 0o750),
			os.WriteFile(filepath.Join(repo, "refs", "main"), []byte(commit), 0o600),
		); err != nil {
			t.Fatal(err)
		}
	}
	file, sets := answersFolder(t, tinyAnswers), []string{"base=owner/tiny", "finetune.steps=1"}
	first, second := strings.Repeat("a", 40), strings.Repeat("b", 40)
	moveMain(first)
	runAnswers(t, file, out, sets...)
	moveMain(second)
	e, err := Load(file, Options{Set: sets})
	if err == nil {
		_, err = e.Run(t.Context(), out, RunOptions{Device: "cpu"})
	}
	if want := fmt.Sprintf("bases.owner/tiny: was %q, now %q", first, second); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPretrainingAloneLeavesABase(t *testing.T) {
	file := answersFolder(t, "kind: sciedbert\nbase: tiny\npretrain: [{objective: mlm, corpus: book.txt, steps: 3}]\n")
	out := filepath.Join(filepath.Dir(file), "out")
	result, figures, trained := runAnswers(t, file, out)
	if _, err := os.Stat(filepath.Join(out, "model")); err == nil || len(trained) != 1 || !strings.Contains(result.Verdict, "pretrained/pretrain-1-mlm") {
		t.Fatalf("it trained %q, with the figures %v and the verdict %s", trained, figures, result.Verdict)
	}
	_, figures, _ = runAnswers(t, file, t.TempDir(), "base=./out/pretrained/pretrain-1-mlm", "pretrain=[]", "data.train=answers.csv", "finetune.encoder=frozen")
	if got := figures["main model all all qwk"]; !(got > 0.7) {
		t.Errorf("QWK is %.3f", got)
	}
}

func TestNewQuestionsWithSeveralReferences(t *testing.T) {
	file := answersFolder(t, "kind: sciedbert\nbase: tiny\nfinetune: {steps: 3}\n"+
		"data: {train: known.csv, test: new.csv, columns: {reference: [key, other key]}}\n")
	for name, first := range map[string]int{"known.csv": 0, "new.csv": 8} {
		table := "item,text,key,other key,score\n"
		for i := range 160 {
			table += fmt.Sprintf("q%d,heat %d,heat moves,%s,%d\n", first+i%8, i, []string{"metal conducts", ""}[i%2], i/8%2)
		}
		if err := os.WriteFile(filepath.Join(filepath.Dir(file), name), []byte(table), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out := t.TempDir()
	result, figures, _ := runAnswers(t, file, out)
	_, validated := figures["main model all all new_item_validation_qwk"]
	if figures["main model q15 all n"] != 20 || !validated || !strings.Contains(result.Verdict, "questions that it never saw: 160") {
		t.Errorf("%s\n%v", result.Verdict, figures)
	}
	manifest, err := os.ReadFile(filepath.Join(out, "model", "manifest.json"))
	if err != nil || !strings.Contains(string(manifest), `"heat moves\u001emetal conducts"`) || !strings.Contains(string(manifest), `"heat moves"`) {
		t.Errorf("the model doesn't remember the references: %v", err)
	}
}
