package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/simulate"
)

func TestAStudyGrows(t *testing.T) {
	t.Parallel()
	for kind, file := range map[string]string{
		kindLogs:    logsFolder(t, tinyLogs),
		kindAnswers: answersFolder(t, tinyAnswers+"pretrain: [{objective: mlm, corpus: book.txt, steps: 3}]\n"),
	} {
		t.Run(kind, func(t *testing.T) {
			const short = "finetune.steps=4"
			out := t.TempDir()
			first := mustRun(t, file, out, short)
			finetunings := len(first.trained) - 1
			trained := len(first.trained)

			var last []string
			for _, step := range []struct {
				sets []string
				// want is the number of stages that are new.
				want int
			}{
				{[]string{short, "compare.finetune.labels=[1, 0.5]"}, finetunings},
				{[]string{short, "compare.finetune.labels=[0.75, 1, 0.5]"}, finetunings},
				{[]string{short, "compare.finetune.labels=[0.75, 1, 0.5]", "repeats=2"}, 1 + 3*finetunings},
			} {
				run := mustRun(t, file, out, step.sets...)
				if len(run.trained) != step.want {
					t.Errorf("%q trained %q, want %d stages", step.sets, run.trained, step.want)
				}
				trained += len(run.trained)
				last = step.sets
			}

			fresh := mustRun(t, file, t.TempDir(), last...)
			if len(fresh.trained) != trained {
				t.Errorf("a fresh run trained %d stages, and the study that grew %d", len(fresh.trained), trained)
			}
			wantOutputs(t, out, outputs(t, fresh.out))
		})
	}
}

func TestAStudyOnlyGrows(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, strings.Replace(tinyLogs, "log.csv", `"log*.csv"`, 1)+
		"repeats: 2\ncompare: {finetune.labels: [1, 0.5]}\n")
	dir := filepath.Dir(file)
	run := mustRun(t, file, t.TempDir())
	before := outputs(t, run.out)
	for set, want := range map[string]string{
		"repeats=1":                                "repeats: was 2, now 1",
		"compare.finetune.labels=[1]":              "arm 0.5: it was in the experiment",
		"compare.finetune.labels=[1, 0.25]":        "arm 0.5: it was in the experiment",
		"compare.finetune.labels={1: 1, 0.5: 0.4}": "labels: was 0.5, now 0.4",
		"finetune.steps=5":                         "steps: was 4, now 5",
	} {
		_, err := tryRun(t, file, run.out, 1, set)
		wantParts(t, fmt.Sprint(err), "can only gain arms and repeats", want)
	}

	// A file that a glob has gained is a change to the old arms' data, even if the study grows too.
	rows := strings.SplitAfterN(read(t, dir, "log.csv"), "\n", 3)
	more := put(t, dir, "log2.csv", rows[0]+"new"+rows[1])
	_, err := tryRun(t, file, run.out, 1, "repeats=3")
	wantParts(t, fmt.Sprint(err), "inputs.log2.csv: was unset")
	must(t, os.Remove(more))
	wantOutputs(t, run.out, before)

	// An arm that fails can be taken out again.
	_, err = tryRun(t, file, run.out, 1, "compare.finetune.learning_rate=[1e30, 0.001]")
	wantParts(t, fmt.Sprint(err), "diverged")
	if again := mustRun(t, file, run.out); len(again.trained) > 0 {
		t.Errorf("it trained %q again", again.trained)
	}
	wantOutputs(t, run.out, before)

	// A new arm may read files that the others don't.
	put(t, dir, "copy.csv", read(t, dir, "scores.csv"))
	mustRun(t, file, run.out, "compare.data.scores=[scores.csv, copy.csv]")
	wantParts(t, read(t, run.out, recordFile), `"copy.csv"`)
}

func TestAFailedRunCanBeMendedInItsFolder(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs)
	out := t.TempDir()
	_, err := tryRun(t, file, out, 1, "finetune.learning_rate=1e30")
	wantParts(t, fmt.Sprint(err), "use a lower learning_rate")
	if run := mustRun(t, file, out); len(run.pretrained) > 0 {
		t.Errorf("it pre-trained %q again", run.pretrained)
	}
	_, err = tryRun(t, file, out, 1, "seed=2")
	wantParts(t, fmt.Sprint(err), "seed: was 1, now 2")
}

// The release 06441ea wrote testdata/released-run, on whole simulated histories. Of its checkpoints, only that of
// pre-training is kept, since the folds of fine-tuning have changed.
func TestAReleasedRunResumesAndGrows(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	must(t, os.CopyFS(out, os.DirFS("testdata/released-run")))
	dir := t.TempDir()
	_, err := simulate.New(3, 40).Write(t.Context(), dir, 60, 60)
	must(t, err)
	file := put(t, dir, "e.yaml", strings.Replace(tinyLogs, ", cutoffs: 0", "", 1)) // a key that the release lacks
	_, err = tryRun(t, file, out, 1, "seed=2")
	wantParts(t, fmt.Sprint(err), "seed: was 1, now 2")
	if run := mustRun(t, file, out, "repeats=2"); !slices.Equal(run.pretrained, []string{"main pretrain-1-dpa"}) {
		t.Errorf("it pre-trained %q, want only the second repeat", run.pretrained)
	}
}
