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
	r := mustTrain(t, Data{Train: slices.Concat(rubric("a", 200, 1), rubric("b", 200, 2))}, Config{Finetune: Finetune{Epochs: 15, Patience: 15}})
	if r.Overview.Encoders != 2 || len(r.Agreements) != 4*4 || len(r.Totals) != 2*4 || !(r.Mean("network", "qwk") > 0.9) {
		t.Fatalf("%d encoders, %d agreements and %d on totals, QWK %.3f", r.Overview.Encoders, len(r.Agreements), len(r.Totals), r.Mean("network", "qwk"))
	}
	tested := map[string]int{}
	for _, p := range r.Predictions {
		tested[p.Answer.ID]++
	}
	for id, criteria := range tested {
		if criteria != 2 {
			t.Errorf("%s is tested on %d criteria", id, criteria)
		}
	}
	if total := r.Totals[0]; total.Item != "a/total" || total.Metrics["n"] != r.Agreements[0].Metrics["n"] || !(total.Metrics["qwk"] > 0.9) {
		t.Errorf("%+v", total)
	}

	scorer := open(t, save(t, r))
	if items := scorer.Items(); len(items) != 2 || fmt.Sprint(items[0].Name, items[0].Levels, items[0].Criteria[1].Name) != "a[0 1 2 3]metal" {
		t.Errorf("%+v", items)
	}
	text := "the soup is hot and metal conducts and it gets cold"
	got := mustScore(t, scorer, Answer{Item: "c", Text: text}, Answer{Item: "a", Text: text}, Answer{Item: "a/metal", Text: text})
	whole := got[1]
	if got[0].Reasons != score.ReasonUnknownItem || whole.Item != "a" || whole.Prediction != "2" || len(whole.Criteria) != 2 {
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
