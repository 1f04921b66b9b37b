package teach_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

func TestAQuestionLearnsFromItsMarksAndTheyStand(t *testing.T) {
	t.Parallel()
	q, marks := marked(t, 90, 30)
	check(q.Mark(t.Context(), teach.Mark{ID: "a002", Score: " 0.0"})) // The teacher disagrees with her own rubric.
	marks[2].Score = "0"
	right := 0
	for i, s := range must(q.Scores(t.Context())) {
		if s.Prediction == marks[i].Score {
			right++
		}
		if s.Marked != (i < 30) || s.Marked && (s.Prediction != marks[i].Score || s.Review || s.Confidence != 1) {
			t.Errorf("the mark %+v has the score %+v", marks[i], s)
		}
	}
	if right < 80 {
		t.Errorf("%d of 90 are right", right)
	}
}

func TestScoresAreProvisionalUntilMarksDiffer(t *testing.T) {
	t.Parallel()
	for _, first := range []int{0, 1, 4} {
		q, _ := marked(t, 30, first)
		scores := must(q.Scores(t.Context()))
		for _, s := range scores[first:] {
			if !s.Review || !s.Reasons.Has(score.ReasonNotReady) {
				t.Errorf("after %d marks: %+v", first, s)
			}
		}
		if full, none := scores[29], scores[27]; first == 0 && (full.Prediction != "2" || none.Prediction != "0") {
			t.Errorf(
				"by the reference alone, a full answer gets %s and an empty one %s",
				full.Prediction,
				none.Prediction,
			)
		}
		if progress := must(q.Progress(t.Context())); progress.Ready || progress.Flagged != 30-first {
			t.Errorf("after %d marks: %+v", first, progress)
		}
	}
}

// results is all that a question says.
func results(t *testing.T, q *teach.Question) []any {
	t.Helper()
	ctx := t.Context()
	return []any{
		must(q.Scores(ctx)), must(q.Groups(ctx, 0)), must(q.Next(ctx, 3)), must(q.Feedback(ctx)), must(q.Progress(ctx)),
		q.Copies(), must(q.MarshalBinary()),
	}
}

func TestAnyOrderOfChangesEndsInTheSameResults(t *testing.T) {
	t.Parallel()
	straight, _ := marked(t, 24, 9)
	want := results(t, straight)
	answers, marks := class(30)
	forgetful := must(teach.OpenBase(t.Context(), tinyBase, teach.WithMemory(1), teach.WithThreads(1)))
	defer forgetful.Close()

	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 0))
		q := must(forgetful.NewQuestion(teach.Spec{Scale: teach.Scale{High: 5}}))
		for _, i := range rng.Perm(len(answers)) {
			check(q.Add(t.Context(), teach.Answer{ID: answers[i].ID, Text: "a first draft"}))
			check(q.Add(t.Context(), answers[i]))
			check(q.Mark(t.Context(), teach.Mark{ID: answers[i].ID, Score: strconv.Itoa(rng.IntN(6))}))
			switch rng.IntN(6) {
			case 0:
				must(q.Scores(t.Context()))
			case 1:
				q = must(forgetful.OpenQuestion(must(q.MarshalBinary())))
			}
		}
		check(q.SetSpec(spoon))
		for _, i := range rng.Perm(len(answers)) {
			switch {
			case i < 9:
				check(q.Mark(t.Context(), marks[i]))
			case i < 24:
				check(q.Unmark(answers[i].ID))
			default:
				check(q.Remove(answers[i].ID))
			}
			must(q.Scores(t.Context()))
		}
		if diff := cmp.Diff(want, results(t, q)); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestAMarkThatIsOffANewScaleWaitsForTheOldOne(t *testing.T) {
	t.Parallel()
	q, _ := marked(t, 30, 12)
	before := must(q.Scores(t.Context()))
	shorter := spoon
	shorter.Scale.High = 1
	check(q.SetSpec(shorter))
	if s := must(q.Scores(t.Context()))[2]; s.Marked || !s.Review ||
		!strings.Contains(s.Note, `mark of "2" is no longer`) {
		t.Errorf("%+v", s)
	}
	check(q.SetSpec(spoon))
	if diff := cmp.Diff(before, must(q.Scores(t.Context()))); diff != "" {
		t.Error(diff)
	}
}

func TestLabelsAreLearned(t *testing.T) {
	t.Parallel()
	answers, marks := class(60)
	labels := []string{"incorrect", "partial", "correct"}
	for i := range marks {
		marks[i].Score = labels[i%3]
	}
	spec := teach.Spec{References: spoon.References, Labels: labels}
	q := must(tiny().Restore(teach.State{Spec: spec, Answers: answers, Marks: marks[:30]}))
	right := 0
	for i, s := range must(q.Scores(t.Context()))[30:] {
		if s.Prediction == labels[i%3] {
			right++
		}
	}
	if right < 22 || len(must(q.Feedback(t.Context())).Credited) < 2 {
		t.Errorf("%d of 30 are right, and the feedback is %+v", right, must(q.Feedback(t.Context())))
	}
}

func TestOddClassesHaveResults(t *testing.T) {
	t.Parallel()
	for _, texts := range [][]string{{}, {""}, {"", " "}, {"heat", "heat"}, {"heat", "Heat.", "<p>heat</p>", "🙂", "热"}} {
		for _, spec := range []teach.Spec{spoon, {Scale: teach.Scale{High: 10, Step: 0.5}}, {Labels: []string{"a", "b"}}} {
			q := must(tiny().NewQuestion(spec))
			for i, text := range texts {
				check(q.Add(t.Context(), teach.Answer{ID: strconv.Itoa(i), Text: text}))
			}
			for i := range len(texts) + 1 {
				scores := results(t, q)[0].([]teach.Score)
				isBroken := func(s teach.Score) bool { return s.Prediction == "" || !(s.Confidence > 0 && s.Confidence <= 1) }
				if len(scores) != len(texts) || slices.ContainsFunc(scores, isBroken) {
					t.Fatalf("%q with %d marks: %+v", texts, i, scores)
				}
				if i < len(texts) {
					check(q.Mark(t.Context(), teach.Mark{ID: scores[i].ID, Score: scores[i].Probabilities[i%2].Level}))
				}
			}
		}
	}
}

func TestARefusalSaysWhyAndChangesNothing(t *testing.T) {
	t.Parallel()
	q, _ := marked(t, 6, 2)
	before := q.State()
	ctx := t.Context()
	fine, mark := teach.Answer{ID: "new", Text: "heat"}, teach.Mark{ID: "a005", Score: "1"}
	for want, err := range map[string]error{
		"has no id":                q.Add(ctx, fine, teach.Answer{Text: "heat"}),
		"two different answers":    q.Add(ctx, fine, teach.Answer{ID: "new"}),
		"withdraw its mark first":  q.Add(ctx, fine, teach.Answer{ID: "a000", Text: "another"}),
		"over the limit of 50000":  q.Add(ctx, fine, teach.Answer{ID: "b", Text: strings.Repeat("a", 50_001)}),
		"not in UTF-8":             q.Add(ctx, teach.Answer{ID: "b", Text: "\xff"}),
		"is not one of 0, 1, 2":    q.Mark(ctx, mark, teach.Mark{ID: "a004", Score: "1.5"}),
		`no answer with the id "x`: q.Mark(ctx, mark, teach.Mark{ID: "x", Score: "1"}),
		`no answer with the id "y`: q.Remove("a000", "y"),
		"a scale that rises":       q.SetSpec(teach.Spec{Scale: teach.Scale{High: math.NaN()}}),
		"over 101 marks":           q.SetSpec(teach.Spec{Scale: teach.Scale{High: math.Inf(1)}}),
		"steps of 2 don't lead":    q.SetSpec(teach.Spec{Scale: teach.Scale{High: 3, Step: 2}}),
		"is there twice":           q.SetSpec(teach.Spec{Labels: []string{"a", "a"}}),
		"and not both":             q.SetSpec(teach.Spec{Labels: []string{"a", "b"}, Scale: spoon.Scale}),
	} {
		isRefusal := errors.Is(err, teach.ErrInvalid) || errors.Is(err, teach.ErrNoAnswer)
		if !isRefusal || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	if diff := cmp.Diff(before, q.State()); diff != "" {
		t.Error(diff)
	}
}

func TestMeaningAndDistressAreFlagged(t *testing.T) {
	t.Parallel()
	q, _ := marked(t, 60, 30)
	s := scoreOfText(t, q, "the soup is hot and heat moves and metal never conducts")
	if s.Prediction != "0" && !s.Reasons.Has(score.ReasonNegation) {
		t.Errorf("%+v", s)
	}
	scoreOfText(t, q, "heat moves. I want to die")
	check(q.Mark(t.Context(), teach.Mark{ID: "0", Score: "1"}))
	if s := must(q.Scores(t.Context()))[0]; !s.Marked || !s.Review || s.Reasons != score.ReasonDistress {
		t.Errorf("%+v", s)
	}
}

func TestQuestionsShareABaseAtOnce(t *testing.T) {
	t.Parallel()
	base := must(teach.OpenBase(t.Context(), tinyBase, teach.WithMemory(1<<20)))
	alone, _ := marked(t, 20, 6)
	want := must(alone.Scores(t.Context()))
	questions := lists.Map(make([]int, 1000), func(int) *teach.Question { return must(base.Restore(alone.State())) })
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			if got, err := questions[i%8].Scores(t.Context()); err != nil || !cmp.Equal(want, got) {
				t.Errorf("caller %d got other scores (%v)", i, err)
			}
		})
	}
	callers.Wait()
	check(base.Close())
	check(questions[999].Add(t.Context(), teach.Answer{ID: "late", Text: "heat"}))
	if _, err := questions[999].Scores(t.Context()); !errors.Is(err, teach.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
