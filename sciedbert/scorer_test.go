package sciedbert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
)

const format1 = "testdata/format-1"

func mustScore(t *testing.T, s *score.Scorer, answers ...Answer) []score.Score {
	t.Helper()
	scores, err := s.Score(t.Context(), answers)
	must(t, err)
	return scores
}

func answerOf(c heldout.Case) Answer {
	return Answer{Item: c.Target, Text: c.Text, Question: c.Question, Reference: c.Reference, Markup: "none"}
}

// sameAsTested checks that the saved model repeats the run's predictions.
func sameAsTested(t *testing.T, r *Result) {
	t.Helper()
	scores := mustScore(t, open(t, save(t, r)), lists.Map(r.HeldOut.Cases, answerOf)...)
	got := lists.Map(scores, func(s score.Score) heldout.Prediction {
		label := heldout.Label{Level: s.Prediction}
		return heldout.Prediction{Label: label, Confidence: s.Confidence, Review: s.Review, Note: s.Note}
	})
	if diff := cmp.Diff(lists.Map(r.HeldOut.Cases, heldout.Case.Model), got); diff != "" {
		t.Error(diff)
	}
}

// figureOf returns one of the model's figures on an item, or NaN.
func figureOf(t *testing.T, r *Result, item, metric string) float64 {
	t.Helper()
	e, err := evaluate.New(r.HeldOut)
	must(t, err)
	for _, f := range e.Figures {
		if f.Method == MethodModel && f.Target == item && f.Metric == metric {
			return f.Value
		}
	}
	return math.NaN()
}

func TestTheSavedModelIsTheOneThatWasTested(t *testing.T) { sameAsTested(t, trained(t)) }

func TestOddAnswersGetTheirOwnNotes(t *testing.T) {
	t.Parallel()
	const good = "the soup is hot and heat moves and metal conducts"
	cases := []struct {
		Answer
		prediction, note string
	}{
		{Answer{Item: "spoon", Text: good}, "2", ""},
		{Answer{Item: "spoon", Text: " \n\u200b"}, "0", "empty"},
		{Answer{Item: "fork", Text: good}, "", `unknown item "fork": the model has glass, spoon`},
		{Answer{Text: good}, "", "unknown item"},
		{
			Answer{Item: "glass", Text: strings.Repeat("it gets cold and ", 100)},
			"any",
			"the first 94 of its 400 word pieces",
		},
		{
			Answer{Item: "spoon", Text: "why does heat get into the metal spoon from the soup"},
			"any",
			"repeats the question",
		},
		{
			Answer{Item: "glass", Text: "conducts the metal is moves and heat of soup a metal"},
			"any",
			"wording is unlike",
		},
		{Answer{Item: "glass", Text: good}, "2", ""},
	}
	var answers []Answer
	for _, c := range cases {
		answers = append(answers, c.Answer)
	}
	for i, got := range mustScore(t, open(t, save(t, trained(t)), score.WithReviewBelow(0)), answers...) {
		c, total := cases[i], 0.0
		rightPrediction := c.prediction == "any" || got.Prediction == c.prediction
		rightNote := strings.Contains(got.Note, c.note) && (got.Note == "") == (c.note == "")
		if !rightPrediction || !rightNote || c.note != "" && !got.Review {
			t.Errorf("answer %d: got %+v, want %q with note %q", i, got, c.prediction, c.note)
		}
		for _, p := range got.Probabilities {
			total += p.P
			if p.Level == got.Prediction && p.P != got.Confidence {
				t.Errorf("answer %d: the confidence is not the prediction's probability", i)
			}
		}
		if got.Prediction != "" && math.Abs(total-1) > 1e-9 {
			t.Errorf("answer %d: the probabilities add up to %v", i, total)
		}
	}
}

func TestAModelHoldsNothingOfTheStudents(t *testing.T) {
	t.Parallel()
	dir := save(t, trained(t))
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		for _, secret := range []string{"student-", "conducts", "gets cold", "testdata", os.TempDir()} {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds %q", entry.Name(), secret)
			}
		}
	}
}

// The model in testdata/format-1 and its scores are a promise: never write them again.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	answers := answersOf(slices.Concat(generate("spoon", 3, 7), generate("glass", 3, 8)))
	golden := filepath.Join(format1, "scores.json")
	var want []score.Score
	encoded, err := os.ReadFile(golden)
	must(t, errors.Join(err, json.Unmarshal(encoded, &want)))
	inMemory := fstest.MapFS{}
	entries, err := os.ReadDir(format1)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(format1, entry.Name()))
		must(t, err)
		inMemory[entry.Name()] = &fstest.MapFile{Data: data}
	}
	s, err := OpenFS(inMemory, WithDevice("cpu"))
	must(t, err)
	defer s.Close()
	got := mustScore(t, s, answers...)
	diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4), cmpopts.IgnoreFields(score.Score{}, "Reasons"))
	if diff != "" {
		t.Error(diff)
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	t.Parallel()
	for _, c := range [][4]string{
		{"manifest.json", `"format": 1`, `"format": 9`, "format 9"},
		{"manifest.json", `"sciedbert"`, `"dpa"`, "a dpa model"},
		{"manifest.json", `"offset": 0`, `"offset": 2`, "has no head"},
		{"manifest.json", `"encoder": 1`, `"encoder": 7`, "has no head"},
		{"manifest.json", `"values"`, `"lost"`, "no sound scale"},
		{"manifest.json", `"max_length": 96`, `"max_length": 97`, "max_length"},
		{"manifest.json", `"hidden_size": 32`, `"hidden_size": 3200000000`, "has shape"},
		{"vocab.txt", "heat", "cool", "vocab.txt is damaged"},
		{"encoder-2.safetensors", "classifier", "classifiex", "encoder-2.safetensors is damaged"},
	} {
		dir := copyOf(t, format1)
		edit(t, filepath.Join(dir, c[0]), c[1], c[2])
		_, err := Open(dir)
		wantError(t, err, c[3])
	}
	_, err := Open(tinyBase)
	wantError(t, err, "not a model")
	_, err = Open(format1, score.WithWorkers(0))
	wantError(t, err, "at least one worker")
	wantError(t, new(Result).Save(t.TempDir()), "did not come from Train")
}

func raceEnabled() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// residentMB is the process's memory, libtorch's included. It is zero where /proc doesn't say.
func residentMB() (megabytes float64) {
	debug.FreeOSMemory()
	if stat, err := os.ReadFile("/proc/self/statm"); err == nil {
		var size, pages float64
		_, _ = fmt.Sscan(string(stat), &size, &pages)
		megabytes = pages * float64(os.Getpagesize()) / 1e6
	}
	return megabytes
}

func TestManyGoroutinesScoreAsOneDoes(t *testing.T) {
	const goroutines, perCall, rounds = 32, 25, 5
	calls := 25 // 100,000 answers in all
	if testing.Short() || raceEnabled() {
		calls = 1
	}
	s := open(t, format1, score.WithWorkers(3))
	answers := answersOf(slices.Concat(generate("spoon", 500, 7), generate("glass", 500, 8)))
	want := mustScore(t, s, answers...)
	var memory []float64
	for round := range rounds {
		var group sync.WaitGroup
		for g := range goroutines {
			group.Go(func() {
				for call := range calls {
					at := (g*31 + call*97 + round*7) % (len(answers) - perCall)
					got, err := s.Score(t.Context(), answers[at:at+perCall])
					if err != nil || !reflect.DeepEqual(got, want[at:at+perCall]) {
						t.Errorf("answers from %d: %v\n%s", at, err, cmp.Diff(want[at:at+perCall], got))
						return
					}
				}
			})
		}
		group.Wait()
		memory = append(memory, residentMB())
	}
	t.Logf("%d answers; resident MB after each fifth: %.1f", rounds*goroutines*calls*perCall, memory)
	if growth := memory[rounds-1] - memory[0]; growth > 16 && !raceEnabled() {
		t.Errorf("memory grew by %.0f MB", growth)
	}
}

func TestCancellingStopsALongCall(t *testing.T) {
	s := open(t, format1)
	answers := answersOf(generate("glass", 500, 7))
	many := slices.Repeat(answers, 400) // far more than can be scored in time
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := s.Score(ctx, many)
	deadline, _ := ctx.Deadline()
	t.Logf("Score returned %v after the deadline", time.Since(deadline))
	if !errors.Is(err, context.DeadlineExceeded) || time.Since(deadline) > 2*time.Second {
		t.Errorf("got %v", err)
	}
}
