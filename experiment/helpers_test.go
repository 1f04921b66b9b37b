package experiment

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/simulate"
	"github.com/edscore-go/edscore/training"
)

const tinyLogs = `kind: dpa
seed: 1
data: {log: log.csv, scores: scores.csv}
model:
  {window: 32, embedding: 8, layers: 1, hidden: 8, heads: 1, feed_forward: 16, head_width: 4, random_features: 8,
   generator: {hidden: 8, feed_forward: 16}}
pretrain:
  - {objective: dpa, steps: 10, batch: 8}
finetune: {steps: 4, every: 2, batch: 8, cutoffs: 0}
`

const tinyAnswers = `kind: sciedbert
seed: 1
base: tiny
data:
  train: answers.csv
  columns: {second_score: second}
finetune: {steps: 30}
`

const tinyBase = "../sciedbert/testdata/tiny"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put writes a file, and returns its path.
func put(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.2000s", part, text)
		}
	}
}

// logsFolder writes an experiment on 60 simulated students, and returns its file.
func logsFolder(t *testing.T, experiment string) string {
	t.Helper()
	dir := t.TempDir()
	world := simulate.New(3, 40)
	world.Latest = 60
	_, err := world.Write(t.Context(), dir, 60, 60)
	must(t, err)
	return put(t, dir, "e.yaml", experiment)
}

// answersFolder writes an experiment on two items whose answers earn a point for each of
// "heat" and "metal", and returns its file. The raters give group b a point less than it earned.
func answersFolder(t *testing.T, experiment string) string {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the soup is hot it gets cold air water glass")
	table := "id,item,group,text,score,second\n"
	for i := range 480 {
		earned := i / 2 % 3
		text := strings.Join([]string{"so", "heat", "metal"}[:earned+1], " ")
		for range 5 {
			text += " " + words[rng.IntN(len(words))]
		}
		group := "a"
		score := earned
		if rng.IntN(4) == 0 {
			group = "b"
			score = max(0, earned-1)
		}
		table += fmt.Sprintf("%d,q%d,%s,%s <b>,%d,%d\n", i, i%2, group, text, score, earned)
	}
	dir := t.TempDir()
	put(t, dir, "answers.csv", table)
	put(t, dir, "book.txt", strings.Repeat("Heat moves into the spoon. ", 99))
	must(t, os.CopyFS(filepath.Join(dir, "tiny"), os.DirFS(tinyBase)))
	return put(t, dir, "e.yaml", experiment)
}

// finished is a run that a test made.
type finished struct {
	*Result
	out string
	// figures has the rows by arm, method, item, fold and metric, joined with spaces.
	figures map[string]float64
	// trained has the arm and the name of each stage that took steps, and pretrained those of pre-training.
	trained, pretrained []string
}

func tryRun(t *testing.T, file, out string, jobs int, sets ...string) (finished, error) {
	t.Helper()
	f := finished{out: out, figures: map[string]float64{}}
	e, err := Load(file, Options{Set: sets})
	if err != nil {
		return f, err
	}
	note := func(arm string, p training.Progress) {
		if !p.Done || p.Replayed {
			return
		}
		f.trained = append(f.trained, arm+" "+p.Stage)
		if strings.HasPrefix(p.Stage, "pretrain") {
			f.pretrained = append(f.pretrained, arm+" "+p.Stage)
		}
	}
	f.Result, err = e.Run(t.Context(), out, RunOptions{Device: training.DeviceCPU, Jobs: jobs, Progress: note})
	if err != nil {
		return f, err
	}
	for _, r := range f.Rows {
		key := strings.Join([]string{r.Arm, r.Method, r.Item, r.Fold, r.Metric}, " ")
		if _, repeated := f.figures[key]; repeated {
			t.Errorf("two rows for %s", key)
		}
		f.figures[key] = r.Value
	}
	return f, nil
}

func mustRun(t *testing.T, file, out string, sets ...string) finished {
	t.Helper()
	f, err := tryRun(t, file, out, 1, sets...)
	must(t, err)
	return f
}

// clockReadings matches the times in metrics.jsonl and in the report.
var clockReadings = regexp.MustCompile(`"time":"[^"]*","seconds":[^,}]*|data-label="Time">[^<]*`)

// outputs reads a run's files, without their times and without the checkpoints. An event file's name and content both
// hold times, so only its size is kept, under its folder's name.
func outputs(t *testing.T, out string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == checkpointDir:
			return fs.SkipDir
		case entry.IsDir():
		case strings.HasPrefix(name, tensorboardDir):
			files[filepath.Dir(name)] += fmt.Sprintf("%d bytes ", len(read(t, out, name)))
		default:
			files[name] = clockReadings.ReplaceAllString(read(t, out, name), "")
		}
		return nil
	}))
	return files
}

// wantOutputs checks that a run's folder has each of some files, as [outputs] reads them.
func wantOutputs(t *testing.T, out string, want map[string]string) {
	t.Helper()
	if want[resultsFile] == "" {
		t.Fatal("there are no results to compare with")
	}
	got := outputs(t, out)
	for name, content := range want {
		if got[name] != content {
			t.Errorf("%s differs", name)
		}
	}
}
