package sciedbert

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

// rubric scores each answer for "heat" from 0 to 1, and for "metal" from 0 to 2.
func rubric(item string, n int, seed uint64) (scored []Scored) {
	for _, a := range generate(item, n, seed) {
		for i, criterion := range []string{"heat", "metal"} {
			a.Criterion, a.Score = criterion, "0"
			if strings.Contains(a.Text, criterion) {
				a.Score = fmt.Sprint(i + 1)
			}
			scored = append(scored, a)
		}
	}
	return scored
}

func TestRubric(t *testing.T) {
	t.Parallel()
	data := Data{Train: slices.Concat(rubric("a", 200, 1), rubric("b", 200, 2))}
	r := mustTrain(t, data, Config{Finetune: Finetune{Epochs: 15, Patience: 15}})
	qwk := r.Mean("network", "qwk")
	if r.Overview.Encoders != 2 || len(r.HeldOut.Targets) != 4 || !(qwk > 0.9) {
		t.Fatalf("%d encoders, %d targets, QWK %.3f", r.Overview.Encoders, len(r.HeldOut.Targets), qwk)
	}
	tested := map[string]int{}
	for _, p := range r.HeldOut.Cases {
		tested[p.ID]++
	}
	for id, criteria := range tested {
		if criteria != 2 {
			t.Errorf("%s is tested on %d criteria", id, criteria)
		}
	}
	count, totalQWK := figureOf(t, r, "a/total", "n"), figureOf(t, r, "a/total", "qwk")
	if count != figureOf(t, r, r.HeldOut.Targets[0].Name, "n") || !(totalQWK > 0.9) {
		t.Errorf("%v totals have a QWK of %v", count, totalQWK)
	}

	scorer := open(t, save(t, r))
	items := scorer.Info().Items
	if len(items) != 2 || fmt.Sprint(items[0].Name, items[0].Levels, items[0].Criteria[1].Name) != "a[0 1 2 3]metal" {
		t.Errorf("%+v", items)
	}
	text := "the soup is hot and metal conducts and it gets cold"
	asked := []Answer{{Item: "c", Text: text}, {Item: "a", Text: text}, {Item: "a/metal", Text: text}}
	got := mustScore(t, scorer, asked...)
	whole := got[1]
	if got[0].Reasons != score.ReasonUnknownItem {
		t.Errorf("an unknown item got %+v", got[0])
	}
	if whole.Item != "a" || whole.Prediction != "2" || len(whole.Criteria) != 2 {
		t.Fatalf("%+v", got)
	}
	heat, metal := whole.Criteria[0], whole.Criteria[1]
	if heat.Criterion != "heat" || heat.Prediction != "0" || !slices.Equal(metal.Probabilities, got[2].Probabilities) ||
		math.Abs(whole.Confidence-heat.Confidence*metal.Confidence) > 1e-12 {
		t.Errorf("%+v", whole)
	}

	labelled := rubric("a", 20, 1)
	labelled[0].Score = "good"
	_, err := Check(t.Context(), Data{Train: labelled}, Config{Base: tinyBase})
	wantError(t, err, "need numbers")
}
