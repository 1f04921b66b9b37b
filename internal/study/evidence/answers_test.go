package evidence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
)

// testedAnswer is an answer with the rater's score and the model's.
type testedAnswer struct {
	text, group  string
	human, model int
}

func answersOf(t *testing.T, tested []testedAnswer) *Answers {
	t.Helper()
	level := func(score int) heldout.Label { return heldout.Label{Level: fmt.Sprint(score)} }
	table := heldout.Table{Methods: []heldout.Method{{Name: "majority", Role: heldout.Constant}}}
	for _, a := range tested {
		table.Cases = append(table.Cases, heldout.Case{
			Unit:   a.text,
			Text:   a.text,
			Groups: []heldout.Group{{Value: a.group}},
			Truth:  level(a.human),
			By:     map[string]heldout.Prediction{"model": {Label: level(a.model)}, "majority": {Label: level(0)}},
		})
	}
	found, err := NewAnswers(table, "")
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// Ten copies of each of twenty wordings are no more evidence than the twenty wordings.
func TestGuessesOnRepeatedWordingsSeldomBeatAConstant(t *testing.T) {
	const tests = 10
	rng := rand.New(rand.NewPCG(1, 2))
	findings := 0
	for range tests {
		var tested []testedAnswer
		for wording := range 20 {
			a := testedAnswer{text: fmt.Sprint("wording ", wording), human: rng.IntN(3), model: rng.IntN(3)}
			for range 10 {
				tested = append(tested, a)
			}
		}
		if answersOf(t, tested).AgainstBaselines()[0].Standing() != Tie {
			findings++
		}
	}
	if findings > 2 {
		t.Errorf("guesses differed from a constant in %d of %d tests", findings, tests)
	}
}

func TestOnlyEnoughAnswersShowABias(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var tested []testedAnswer
	add := func(group string, count, shift int) {
		for range count {
			human := rng.IntN(2)
			model := human + shift
			if rng.IntN(4) == 0 {
				model = rng.IntN(2)
			}
			tested = append(tested, testedAnswer{fmt.Sprint(len(tested)), group, human, model})
		}
	}
	for group := range 30 {
		add(fmt.Sprint("fair ", group), 25, 0)
	}
	add("one", 1, 1)
	add("few", 6, 1)
	add("favoured", 25, 1)
	biased := answersOf(t, tested).biasedGroups()
	if len(biased) != 1 || biased[0].Name != "favoured" {
		for _, g := range biased {
			t.Errorf("the group %q has a DSM of %.2f", g.Name, g.DSM)
		}
		t.Error("want only the favoured group")
	}
}

// A method that learns each question by itself gives no score to an answer to a new one.
func TestAMethodIsNotWrongWhereItGaveNoScore(t *testing.T) {
	right := heldout.Prediction{Label: heldout.Label{Level: "correct"}}
	found, err := NewAnswers(heldout.Table{
		Methods: []heldout.Method{{Name: "some", Role: heldout.Part}, {Name: "none", Role: heldout.Part}},
		Cases: []heldout.Case{
			{Target: "old", Truth: right.Label, By: map[string]heldout.Prediction{"model": right, "some": right}},
			{Target: "new", Truth: right.Label, By: map[string]heldout.Prediction{"model": right}},
		},
	}, "")
	if err != nil {
		t.Fatal(err)
	}
	if some, none := found.Overall("some"), found.Overall("none"); some != 1 || !math.IsNaN(none) {
		t.Errorf("the accuracies are %v and %v, want 1 and NaN", some, none)
	}
}
