package experiment

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert"
)

func TestAnswersPyramid(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, tinyAnswers+`compare:
  pretrain:
    none: []
    prose: [&prose {objective: mlm, corpus: book.txt, steps: 3}]
    both: [*prose, {objective: rtd, steps: 3}]
`)
	run := mustRun(t, file, filepath.Join(t.TempDir(), "out"))
	if !slices.Equal(run.pretrained, []string{"prose pretrain-1-mlm", "both pretrain-2-rtd"}) {
		t.Errorf("trained %v, want the shared stage once", run.pretrained)
	}
	overall := func(arm, metric string) float64 { return run.figures[arm+" model all all "+metric] }
	for _, arm := range []string{"none", "prose", "both"} {
		for _, method := range []string{"model", "tfidf"} {
			qwk := func(item string) float64 { return run.figures[arm+" "+method+" "+item+" all qwk"] }
			if qwk(All) < 0.7 || math.Abs(qwk(All)-(qwk("q0")+qwk("q1"))/2) > 1e-9 {
				const text = "%s %s: QWK %v is low, or not the mean of %v and %v"
				t.Errorf(text, arm, method, qwk(All), qwk("q0"), qwk("q1"))
			}
		}
		if overall(arm, "validation_qwk") > overall(run.Best, "validation_qwk") {
			t.Errorf("arm %s did better on validation data than %s, which is shipped", arm, run.Best)
		}
	}
	if n := run.figures["none majority all all n"]; n < 70 || n > 125 {
		t.Errorf("%v answers were tested", n)
	}
	if dsm := overall("none", "groups.b.dsm"); dsm < 0.3 {
		t.Errorf("group b's DSM is %v", dsm)
	}
	if overall("none", "qwk_with_20_percent_reviewed") < overall("none", "qwk") {
		t.Error("reviewing made the scores worse")
	}
	wantParts(t, run.Verdict, `the group "b" more generously`, "Group b has a DSM of +")
	wantParts(t, read(t, run.out, reportFile), "QWK by pretrain", "Agreement with raters", "Are groups treated alike?",
		"The most confident mistakes", "&lt;b&gt;", "second rater")
	wantParts(t, read(t, run.out, differencesFile),
		"both,arm none,qwk,", "none,second rater,qwk,", "none,majority,qwk,")
	wantParts(t, read(t, run.out, resultsFile), "none,model,q0,all,degradation,", "none,model,q0,all,prmse,",
		"none,network,all,all,accuracy,", "confusion.2.2")
	wantParts(
		t,
		read(t, run.out, predictionsFile),
		"arm,fold,id,item,group,score,second_score,prediction,confidence,review,note,ideas,network,ridge,tfidf,majority\n",
	)
	wantParts(t, read(t, run.out, recordFile), "book.txt", "tiny/model.safetensors")
	scorer, err := sciedbert.Open(filepath.Join(run.out, modelDir))
	must(t, err)
	defer scorer.Close()

	// An exported stage is the base of another run.
	base := filepath.Join(run.out, pretrainedDir, "both", "pretrain-2-rtd")
	again := mustRun(t, answersFolder(t, tinyAnswers), t.TempDir(), "base="+base)
	if got, want := again.figures["main model all all confidence"], overall("both", "confidence"); got != want {
		t.Errorf("from the exported encoder the mean confidence is %v, not %v", got, want)
	}
}

func TestAnswersCrossValidation(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, tinyAnswers)
	run := mustRun(t, file, t.TempDir(), "split.folds=2", "finetune.encoder=shared", "finetune.steps=2")
	accuracy := func(fold string) float64 { return run.figures["main tfidf q0 "+fold+" accuracy"] }
	if n := run.figures["main model all all n"]; n != 480 {
		t.Errorf("%v answers were tested", n)
	}
	if accuracy("1") == 0 || math.Abs(accuracy(All)-(accuracy("1")+accuracy("2"))/2) > 1e-9 {
		t.Errorf("accuracy is %v over folds of %v and %v", accuracy(All), accuracy("1"), accuracy("2"))
	}
}

func TestAnswersSettingsAreRefusedWithTheirLine(t *testing.T) {
	t.Parallel()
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
		wantParts(t, fmt.Sprint(err), want)
	}
}

func TestABaseThatMovesIsChangedData(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("HF_HUB_CACHE", cache)
	t.Setenv("HF_HUB_OFFLINE", "1")
	moveMain := func(commit string) {
		repo := filepath.Join(cache, "models--owner--tiny")
		must(t, os.CopyFS(filepath.Join(repo, "snapshots", commit), os.DirFS(tinyBase)))
		must(t, os.MkdirAll(filepath.Join(repo, "refs"), 0o750))
		put(t, filepath.Join(repo, "refs"), "main", commit)
	}
	file := answersFolder(t, tinyAnswers)
	sets := []string{"base=owner/tiny", "finetune.steps=1"}
	first := strings.Repeat("a", 40)
	second := strings.Repeat("b", 40)

	moveMain(first)
	run := mustRun(t, file, t.TempDir(), sets...)
	moveMain(second)
	_, err := tryRun(t, file, run.out, 1, sets...)
	wantParts(t, fmt.Sprint(err), fmt.Sprintf("bases.owner/tiny: was %q, now %q", first, second))
}

func TestPretrainingAloneLeavesABase(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, "kind: sciedbert\nbase: tiny\npretrain: [{objective: mlm, corpus: book.txt, steps: 3}]\n")
	run := mustRun(t, file, filepath.Join(filepath.Dir(file), "out"))
	if exists(filepath.Join(run.out, modelDir)) || len(run.trained) != 1 {
		t.Fatalf("it trained %q, or saved a model", run.trained)
	}
	wantParts(t, run.Verdict, "pretrained/pretrain-1-mlm")
	run = mustRun(t, file, t.TempDir(),
		"base=./out/pretrained/pretrain-1-mlm", "pretrain=[]", "data.train=answers.csv", "finetune.encoder=frozen")
	if got := run.figures["main model all all qwk"]; !(got > 0.7) {
		t.Errorf("QWK is %.3f", got)
	}
}

func TestNewQuestionsWithSeveralReferences(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, "kind: sciedbert\nbase: tiny\nfinetune: {steps: 3}\n"+
		"data: {train: known.csv, test: new.csv, columns: {reference: [key, other key]}}\n")
	for name, firstItem := range map[string]int{"known.csv": 0, "new.csv": 8} {
		table := "item,text,key,other key,score\n"
		for i := range 160 {
			otherKey := []string{"metal conducts", ""}[i%2]
			table += fmt.Sprintf("q%d,heat %d,heat moves,%s,%d\n", firstItem+i%8, i, otherKey, i/8%2)
		}
		put(t, filepath.Dir(file), name, table)
	}
	run := mustRun(t, file, t.TempDir())
	_, validated := run.figures["main model all all new_item_validation_qwk"]
	if run.figures["main model q15 all n"] != 20 || !validated {
		t.Errorf("the figures are %v", run.figures)
	}
	wantParts(t, run.Verdict, "questions that it never saw: 160")
	wantParts(t, read(t, run.out, modelDir, "manifest.json"), `"heat moves\u001emetal conducts"`, `"heat moves"`)
}

func TestEachColumnOfGroupsIsReportedByItself(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, tinyAnswers)
	sets := []string{"finetune.steps=2", "data.columns.group=[group, item]"}
	run, err := tryRun(t, file, filepath.Join(t.TempDir(), "out"), 1, sets...)
	must(t, err)
	count := func(metric string) float64 { return run.figures[run.Best+" model all all "+metric] }
	all := count("n")
	byGroup := count("groups.group=a.n") + count("groups.group=b.n")
	byItem := count("groups.item=q0.n") + count("groups.item=q1.n")
	if all == 0 || byGroup != all || byItem != all {
		t.Errorf("of %v answers, the groups of one column have %v, and those of the other %v", all, byGroup, byItem)
	}
	wantParts(t, read(t, run.out, predictionsFile), `,q0,"group=a, item=q0",`)
}

func TestUnscoredAnswersAreThePoolAndPartOfTheDefaultCorpus(t *testing.T) {
	t.Parallel()
	file := answersFolder(t, "kind: sciedbert\nbase: tiny\n"+
		"data: {train: answers.csv, unscored: {path: pool.csv, columns: {item: task, text: words}}}\n")
	pool := "task;words;score\n"
	for i := range 120 {
		pool += fmt.Sprintf("q0;heat %d moves;not read\n", i)
	}
	put(t, filepath.Dir(file), "pool.csv", pool)

	run := mustRun(t, file, t.TempDir())
	wantParts(t, read(t, run.out, reportFile), "Studying 120 unscored texts", "What more scores would bring")
	if len(run.trained) > 0 || !(run.figures["main model all all qwk_without_unlabelled"] > 0.7) {
		t.Errorf("it trained %q, and the figures are %v", run.trained, run.figures)
	}

	windows := func(stage string) int {
		e, err := Load(file, Options{Set: []string{"pretrain=[" + stage + "]"}})
		must(t, err)
		inspection, err := e.Inspect(t.Context())
		must(t, err)
		return inspection.parts[0].Overview.answers.Corpora[0].Windows
	}
	if more := windows("mlm") - windows("{objective: mlm, corpus: answers.csv}"); more != 120 {
		t.Errorf("the default corpus has %d more texts than data.train", more)
	}
}
