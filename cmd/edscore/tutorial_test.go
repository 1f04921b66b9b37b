package main

import (
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var realCommand = flag.String("edscore", "",
	"follow the manual with this built command, at full length and with the real encoder")

// hastyCommand is an edscore that trains for only a few steps.
const hastyCommand = `#!/bin/sh
if [ "$1" = run ] && grep -q 'kind: dpa' "$2"; then
	set -- "$@" --set 'pretrain=[{objective: dpa, steps: 2, batch: 4}]' --set finetune.cutoffs=1
fi
if [ "$1" = run ] && ! grep -q 'encoder: frozen' "$2"; then
	set -- "$@" --set finetune.steps=2
fi
exec '%s' "$@"
`

// newcomer returns a reader with an empty home. Unless -edscore is given, their training is cut short, and a tiny
// encoder lies in their cache under the name of the one that the manual uses.
func newcomer(t *testing.T) *reader {
	t.Helper()
	if *realCommand != "" {
		return newReader(t, fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", *realCommand))
	}
	r := newReader(t, fmt.Sprintf(hastyCommand, os.Args[0]))
	r.env = append(r.env, "HF_HUB_OFFLINE=1")
	cache := filepath.Join(r.home, ".cache/huggingface/hub/models--sentence-transformers--all-MiniLM-L6-v2")
	commit := strings.Repeat("0", 40)
	succeed(t, os.CopyFS(filepath.Join(cache, "snapshots", commit), os.DirFS(root+"/sciedbert/testdata/tiny")))
	succeed(t, os.Mkdir(filepath.Join(cache, "refs"), 0o700))
	writeFile(t, commit, cache, "refs", "main")
	return r
}

func TestTheTutorialsAndGuidesWork(t *testing.T) {
	t.Run("tutorial-marking.md", func(t *testing.T) {
		r := newcomer(t)
		r.follow(t, "tutorial-marking.md")
		stdout, _ := call(t, 0, "score", "--model", r.dir(t)+"/spoon-model", r.dir(t)+"/class.csv")
		contains(t, stdout, "\np80,spoon,")
	})
	followManual(t, todaysManual, "questions.md", "logs.md")
}

func TestReleasedTutorialsAndGuidesWork(t *testing.T) {
	followManual(t, filepath.Join(releasedCheckout(t), "docs"),
		"few-scores.md", "add-question.md", "rubrics.md", "reuse.md")
}

// followManual starts each tutorial from an empty home. The guides then use the tutorials' files and models.
func followManual(t *testing.T, manual string, ownGuides ...string) {
	answers, logs := newcomer(t), newcomer(t)
	answers.manual, logs.manual = manual, manual
	t.Run("tutorial-answers.md", func(t *testing.T) {
		answers.follow(t, "tutorial-answers.md")
		describesReport(t, "tutorial-answers.md", readFile(t, answers.dir(t), "quiz", "report.html"))
	})
	t.Run("tutorial-logs.md", func(t *testing.T) {
		logs.follow(t, "tutorial-logs.md")
		describesReport(t, "tutorial-logs.md", readFile(t, logs.dir(t), "exam", "report.html"))
	})
	t.Run("guides", func(t *testing.T) {
		if missing(answers.dir(t), "quiz", "model") || missing(logs.dir(t), "exam", "model") {
			t.Fatal("the guides need both tutorials to have been followed")
		}
		r := answers
		r.run(t, fmt.Sprintf("cp -r '%s'/exam '%[1]s'/exam.yaml .", logs.dir(t)))
		saveReadersOwnFiles(t, r)
		for _, page := range append(ownGuides, "review.md", "risk.md", "next.md", "monitoring.md", "evaluate.md") {
			t.Run(page, func(t *testing.T) { r.follow(t, page) })
		}
		t.Run("serving.md", func(t *testing.T) {
			printed := r.follow(t, "serving.md")
			if len(printed) != 2 || !strings.HasPrefix(printed[0], "a1 ") || printed[0] != printed[1] {
				t.Errorf("the server's client and the pipe's should print the same score, and printed %q", printed)
			}
		})
	})
}

// describesReport checks that a report has the sections that a tutorial lists in bold, in a table's first column.
// After training at full length, it must also have the advice that the tutorial quotes.
func describesReport(t *testing.T, page, report string) {
	t.Helper()
	text := readFile(t, root, "docs", page)
	report = html.UnescapeString(report)
	sections := regexp.MustCompile(`(?m)^\| \*\*(.+?)\*\* \|`).FindAllStringSubmatch(text, -1)
	advice := regexp.MustCompile(`(?m)^> (.+)$`).FindStringSubmatch(text)
	if len(sections) == 0 || advice == nil {
		t.Fatalf("%s should list sections of the report, and quote its advice", page)
	}
	for _, section := range sections {
		if !strings.Contains(report, ">"+section[1]+"</h") {
			t.Errorf("the report has no section %q", section[1])
		}
	}
	if *realCommand != "" {
		contains(t, report, advice[1])
	}
}

func TestTheExampleOfAnExperimentRuns(t *testing.T) {
	dir, _ := logsExperiment(t, "")
	blocks := fenced.FindAllStringSubmatch(readFile(t, root, "docs", "experiments.md"), -1)
	experiment, command := blocks[0][2], strings.Fields(blocks[1][2])
	writeFile(t, experiment, dir, "compare.yaml")
	args := slices.Concat(command[1:], quick(t, "dpa"), []string{"--set", "pretrain.0.steps=2"})
	t.Chdir(dir)
	call(t, 0, args...)
	contains(t, readFile(t, "out", "results.csv"), "\nnone/1,", "\ndpa/0.25,")
}

// saveReadersOwnFiles makes up the files that the guides expect a reader to bring.
func saveReadersOwnFiles(t *testing.T, r *reader) {
	t.Helper()
	question := "item,text,score\n"
	rubric := "item,text,claim,evidence,claim 2,evidence 2\n"
	sample := "Task,Pupil's answer,score\n"
	claims := []string{"cold", "heat"}
	evidences := []string{"air", "metal"}
	for i := range 40 {
		claim, evidence := i%2, i/2%2
		text := fmt.Sprintf("it is %s in the %s %d", claims[claim], evidences[evidence], i)
		question += fmt.Sprintf("kettle,%s,%d\n", text, claim+evidence)
		rubric += fmt.Sprintf("kettle,%s,%d,%d,%[2]d,%[3]d\n", text, claim, evidence)
		sample += fmt.Sprintf("spoons,%s,%d\n", text, claim+evidence)
	}
	r.save(t, "new-question.csv", question)
	r.save(t, "new-answers.csv", "item,text\nkettle,it is heat in the metal\n")
	r.save(t, "rubric.csv", rubric)
	r.save(t, "sample.csv", sample)
	r.save(t, "last-term.csv", sample)
}
