package score_test

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

const model = "../testdata/format-1"

func open(t testing.TB, options ...score.Option) *score.Scorer {
	t.Helper()
	scorer, err := score.Open(model, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = scorer.Close() })
	return scorer
}

func mustScore(t testing.TB, scorer *score.Scorer, answers ...score.Answer) []score.Score {
	t.Helper()
	scores, err := scorer.Score(t.Context(), answers)
	if err != nil {
		t.Error(err)
	}
	return scores
}

func answers(n int) (list []score.Answer) {
	words := strings.Fields("heat moves and metal conducts so the soup is hot because it gets cold in a glass of water")
	for i := range n {
		item := []string{"spoon", "glass"}[i%2]
		list = append(list, score.Answer{Item: item, Text: strings.Join(words[i%5:5+i%14], " ")})
	}
	return list
}

func TestAScoreDependsOnNeitherBatchNorThreads(t *testing.T) {
	list := answers(100)
	for _, precision := range []string{"fp32", "int8"} {
		want := mustScore(t, open(t, score.WithPrecision(precision), score.WithThreads(1)), list...)
		scorer := open(t, score.WithPrecision(precision), score.WithThreads(5))
		var callers sync.WaitGroup
		for i, answer := range list {
			callers.Go(func() {
				if got := mustScore(t, scorer, answer); !reflect.DeepEqual(got, want[i:i+1]) {
					t.Errorf("%s: %+v alone, and %+v in a batch", precision, got, want[i])
				}
			})
		}
		callers.Wait()
	}
}

func TestEachNoteHasItsReason(t *testing.T) {
	scorer := open(t, score.WithReviewBelow(0))
	copied := score.Answer{Item: "spoon", Text: "why does heat get into the metal spoon from the soup"}
	long := score.Answer{Item: "glass", Text: strings.Repeat("conducts heat metal ", 50)}
	for _, c := range []struct {
		answer score.Answer
		reason score.Reasons
		name   string
	}{
		{score.Answer{Item: "glass", Text: "the soup is hot and heat moves and metal conducts"}, 0, ""},
		{score.Answer{Item: "glass"}, score.ReasonEmpty, "empty"},
		{score.Answer{Item: "fork", Text: "heat"}, score.ReasonUnknownItem, "unknown_item"},
		{copied, score.ReasonRepeatsQuestion, "repeats_question"},
		{long, score.ReasonUnfamiliar | score.ReasonTooLong, "unfamiliar,too_long"},
	} {
		got := mustScore(t, scorer, c.answer)[0]
		if got.Reasons != c.reason || got.Reasons.String() != c.name || (got.Note == "") != (c.reason == 0) {
			t.Errorf("%q: got the reasons %q with the note %q, want %q", c.answer.Text, got.Reasons, got.Note, c.name)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, option := range map[string]score.Option{
		"at least one thread": score.WithThreads(0),
		"at least one worker": score.WithWorkers(-1),
		"fp32, bf16 or int8":  score.WithPrecision("fp8"),
	} {
		if _, err := score.Open(model, option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCloseWaitsForCallsAndEndsThem(t *testing.T) {
	scorer := open(t, score.WithThreads(3))
	var callers, started sync.WaitGroup
	for _, size := range []int{1, 5, 200} {
		started.Add(1)
		callers.Go(func() {
			_, err := scorer.Score(t.Context(), answers(size))
			started.Done()
			for err == nil {
				runtime.Gosched()
				_, err = scorer.Score(t.Context(), answers(size))
			}
			if !errors.Is(err, score.ErrClosed) {
				t.Error(err)
			}
		})
	}
	started.Wait()
	if err := scorer.Close(); err != nil {
		t.Error(err)
	}
	callers.Wait()
}

// BenchmarkOpen opens the model that EDSCORE_MODEL names, or a tiny one.
func BenchmarkOpen(b *testing.B) {
	for _, precision := range []string{"fp32", "int8"} {
		b.Run(precision, func(b *testing.B) {
			for b.Loop() {
				scorer, err := score.Open(cmp.Or(os.Getenv("EDSCORE_MODEL"), model), score.WithPrecision(precision))
				if err != nil {
					b.Fatal(err)
				}
				_ = scorer.Close()
			}
		})
	}
}

// Some programs on macOS save an accent as a character of its own.
func TestAnAccentScoresAlikeInEitherEncoding(t *testing.T) {
	scores := mustScore(t, open(t),
		score.Answer{Item: "spoon", Text: "the m\u00e9tal conducts heat in the caf\u00e9"},
		score.Answer{Item: "spoon", Text: "the me\u0301tal conducts heat in the cafe\u0301"})
	if !reflect.DeepEqual(scores[0], scores[1]) {
		t.Errorf("%+v composed, and %+v decomposed", scores[0], scores[1])
	}
}
