package teach_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

func TestGroupsShareAMarkAndCoverTheUnmarked(t *testing.T) {
	t.Parallel()
	q, marks := marked(t, 90, 30)
	markOf := func(id string) string { return marks[must(strconv.Atoi(id[1:]))].Score }
	groups := must(q.Groups(t.Context(), 9))
	var ids []string
	alike := 0
	for _, g := range groups {
		ids = append(ids, g.IDs...)
		alike += len(lists.Filter(g.IDs, func(id string) bool { return markOf(id) == markOf(g.Typical) }))
	}
	slices.Sort(ids)
	unmarked := lists.Map(marks[30:], func(m teach.Mark) string { return m.ID })
	if len(groups) != 9 || !slices.Equal(ids, unmarked) || alike < 52 {
		t.Errorf("%d of 60 have their group's mark: %v", alike, groups)
	}
}

func TestNextChoosesWhatIsUnlikeTheMarked(t *testing.T) {
	t.Parallel()
	q := must(tiny().NewQuestion(spoon))
	for i := range 12 {
		kind := []string{"the soup is hot", "the soup is hot", "metal conducts heat"}[i%3]
		check(
			q.Add(
				t.Context(),
				teach.Answer{ID: fmt.Sprint(kind[:1], i), Text: fmt.Sprint(kind, strings.Repeat("!", i))},
			),
		)
	}
	first := must(q.Next(t.Context(), 1))[0]
	check(q.Mark(t.Context(), teach.Mark{ID: first, Score: "0"}))
	if second := must(q.Next(t.Context(), 1))[0]; first[0] == second[0] {
		t.Errorf("it chose %s and then %s", first, second)
	}
}

func TestProgressIsReadyOnlyIfTheMarksCanBeLearned(t *testing.T) {
	t.Parallel()
	q, marks := marked(t, 70, 60)
	if p := must(q.Progress(t.Context())); !p.Ready || p.Marked != 60 || p.Answers != 70 {
		t.Errorf("%+v", p)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, m := range marks[:60] {
		check(q.Mark(t.Context(), teach.Mark{ID: m.ID, Score: strconv.Itoa(rng.IntN(3))}))
	}
	if p := must(q.Progress(t.Context())); p.Ready || 2*p.Agreed > p.Tested {
		t.Errorf("with random marks: %+v", p)
	}
}

func TestCopiesAreNamed(t *testing.T) {
	t.Parallel()
	const own = "tiny particles in the handle shake faster and knock into their neighbours all the way along"
	const asked = "the reason why the metal spoon in the bowl of soup gets hotter than the wooden one is"
	q := must(tiny().NewQuestion(teach.Spec{Wording: asked, Scale: spoon.Scale}))
	for id, text := range map[string]string{
		"a": own, "b": "<p>Tiny particles in the handle shake faster, and knock into their neighbours all the way up.</p>",
		"c": asked + " conduction", "d": asked + " conduction", "e": "it conducts", "f": "it conducts",
	} {
		check(q.Add(t.Context(), teach.Answer{ID: id, Text: text}))
	}
	if got := fmt.Sprint(q.Copies()); got != "[[a b]]" {
		t.Errorf("the copies are %s", got)
	}
}

func TestFeedbackSaysWhatAnAnswerLacksAndWhatTheClassGotWrong(t *testing.T) {
	t.Parallel()
	q, _ := marked(t, 30, 15)
	for i, text := range []string{"heat moves", "heat moves and metal never conducts"} {
		check(q.Add(t.Context(), teach.Answer{ID: fmt.Sprint("b", i), Text: text}))
	}
	for i := range 12 {
		id := fmt.Sprint("c", i)
		check(q.Add(t.Context(), teach.Answer{ID: id, Text: "the fox gets the grass" + strings.Repeat("!", i)}))
		check(q.Mark(t.Context(), teach.Mark{ID: id, Score: "0"}))
	}
	feedback := must(q.Feedback(t.Context()))
	for _, id := range []string{"b0", "b1"} {
		if has, lacks := feedback.Of(
			id,
		); !slices.Contains(has, "heat moves") ||
			!slices.Contains(lacks, "metal conducts") {
			t.Errorf("%s has %q, and lacks %q", id, has, lacks)
		}
	}
	if first := feedback.Mistakes[0]; first.Phrase != "the fox gets the grass" || len(first.IDs) != 12 {
		t.Errorf("the mistakes are %+v", feedback.Mistakes)
	}
}
