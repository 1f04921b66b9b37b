package evaluate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/evaluate/heldout"
)

// tableOf has 200 cases, with nothing described.
func tableOf(draw func(rng *rand.Rand) (truth, model, rival heldout.Label)) (table heldout.Table) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		truth, model, rival := draw(rng)
		table.Cases = append(table.Cases, heldout.Case{
			Groups: []heldout.Group{{Column: "year", Value: fmt.Sprint(i % 2)}},
			Truth:  truth,
			Text:   "<b>",
			By:     map[string]heldout.Prediction{heldout.Model: {Label: model}, "forest": {Label: rival}},
		})
	}
	return table
}

func value(x float64) heldout.Label { return heldout.Label{Value: x} }

func TestATableOfAnyKindNeedsOnlyItsCases(t *testing.T) {
	for _, c := range []struct {
		metric       string
		model, rival float64
		advice       string
		draw         func(*rand.Rand) (truth, model, rival heldout.Label)
	}{
		{"mae", 1, 3, "Use the model to estimate students' test scores.", func(rng *rand.Rand) (_, _, _ heldout.Label) {
			x := 100 * rng.Float64()
			return value(x), value(x + 1), value(x - 3)
		}},
		{"brier", 0.16, 0.01, "Don't use this model to estimate each student's chance",
			func(rng *rand.Rand) (_, _, _ heldout.Label) {
				x := float64(rng.IntN(2))
				return value(x), value(math.Abs(x - 0.4)), value(math.Abs(x - 0.1))
			}},
		{"accuracy", 1, 0, "Use the model to score this question if", func(rng *rand.Rand) (_, _, _ heldout.Label) {
			label := heldout.Label{Level: []string{"right", "wrong"}[rng.IntN(2)]}
			return label, label, heldout.Label{Level: "other"}
		}},
	} {
		table := tableOf(c.draw)
		e, err := evaluate.New(table)
		if err != nil {
			t.Fatal(err)
		}
		model, rival := e.Figure(heldout.Model, c.metric), e.Figure("forest", c.metric)
		if !(math.Abs(model-c.model)+math.Abs(rival-c.rival) < 1e-9) || !strings.HasPrefix(e.Advice, c.advice) {
			t.Errorf("%s is %v and %v, and the advice %q", c.metric, model, rival, e.Advice)
		}
		var page strings.Builder
		if err := e.WriteReport(&page, ""); err != nil {
			t.Fatal(err)
		}
		text := e.Verdict + page.String()
		if !strings.Contains(text, "forest") || strings.Contains(text, "NaN") || strings.Contains(text, "finetune") {
			t.Errorf("%s: the verdict is %s", c.metric, e.Verdict)
		}
		if e.Against != strings.HasPrefix(c.advice, "Don't") || !reflect.DeepEqual(table, tableOf(c.draw)) {
			t.Errorf("%s: against is %t, or the table was changed", c.metric, e.Against)
		}
	}
}

func TestABadTableIsAnError(t *testing.T) {
	for want, spoil := range map[string]func(*heldout.Table){
		"has no cases":                func(t *heldout.Table) { t.Cases = nil },
		`case 3 has no prediction by`: func(t *heldout.Table) { t.Cases[2].By = nil },
		"case 1 is unlike the others": func(t *heldout.Table) { t.Cases[2].Truth.Level = "2" },
		"not a finite number":         func(t *heldout.Table) { t.Cases[2].Truth.Value = math.NaN() },
		"only some of its methods":    func(t *heldout.Table) { delete(t.Cases[2].By, "forest") },
		"not from 0 to 1":             func(t *heldout.Table) { t.Targets = []heldout.Target{{Kind: heldout.YesNo}} },
		`target "exam" has no cases`: func(t *heldout.Table) {
			t.Targets = []heldout.Target{{Name: "exam", Kind: heldout.Number}}
		},
	} {
		table := tableOf(
			func(rng *rand.Rand) (_, _, _ heldout.Label) { return value(9 * rng.Float64()), value(1), value(2) },
		)
		spoil(&table)
		if _, err := evaluate.New(table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
