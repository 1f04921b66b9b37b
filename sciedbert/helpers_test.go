package sciedbert

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

const tinyBase = "testdata/tiny"

var cpu = training.Options{Device: "cpu"}

// generate writes answers that earn a point for each of "heat" and "metal".
func generate(item string, n int, seed uint64) []Scored {
	fillers := []string{
		"the soup is hot",
		"it gets cold",
		"because of the air",
		"so the spoon moves",
		"water in a glass",
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	answers := make([]Scored, n)
	for i := range answers {
		var phrases []string
		for range 2 + rng.IntN(2) {
			phrases = append(phrases, fillers[rng.IntN(len(fillers))])
		}
		first, score := rng.IntN(2), i%3
		for point := range score {
			phrases = append(phrases, []string{"heat moves", "metal conducts"}[(first+point)%2])
		}
		rng.Shuffle(len(phrases), func(i, j int) { phrases[i], phrases[j] = phrases[j], phrases[i] })
		answers[i] = Scored{
			Answer: Answer{Item: item, Text: strings.Join(phrases, " and ")},
			ID:     fmt.Sprint("student-", seed, "-", i),
			Score:  strconv.Itoa(score),
		}
	}
	return answers
}

// relabel returns answers whose scores 0, 1 and 2 have other names.
func relabel(answers []Scored, names ...string) []Scored {
	for i, a := range answers {
		answers[i].Score = names[a.Score[0]-'0']
	}
	return answers
}

func corpusOf(n int) (texts []string) {
	for _, a := range generate("", n, 99) {
		texts = append(texts, a.Text+".")
	}
	return texts
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func mustTrain(t *testing.T, data Data, config Config) *Result {
	t.Helper()
	if config.Base == "" {
		config.Base = tinyBase
	}
	result, err := Train(t.Context(), data, config, cpu)
	must(t, err)
	return result
}

func save(t *testing.T, result *Result) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "model")
	must(t, result.Save(dir))
	return dir
}

func open(t *testing.T, dir string, options ...score.Option) *score.Scorer {
	t.Helper()
	s, err := Open(dir, append([]score.Option{WithDevice("cpu")}, options...)...)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

var trainedOnce struct {
	sync.Once
	result *Result
}

// trained returns a result for two items, of which "spoon" has a question. Tests must not change it.
func trained(t *testing.T) *Result {
	trainedOnce.Do(func() {
		data := Data{
			Train: append(generate("spoon", 300, 1), generate("glass", 300, 2)...),
			Test:  append(generate("spoon", 60, 3), generate("glass", 60, 4)...),
		}
		for i := range 300 {
			data.Train[i].Question = "Why does heat get into the metal spoon from the soup?"
		}
		for i := range data.Test {
			data.Test[i].SecondScore = data.Test[i-i%10/9].Score // the second rater differs on a tenth
		}
		trainedOnce.result = mustTrain(t, data, Config{Finetune: Finetune{Epochs: 8}})
	})
	if trainedOnce.result == nil {
		t.Fatal("training failed in an earlier test")
	}
	return trainedOnce.result
}
