package evidence

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/method"
)

// curveOf returns the test of a model whose error with n labels is exactly 2 + 20/√n. Its baseline's is 9, and without
// unlabelled work its own is 1 more.
func curveOf(labels int) heldout.Table {
	table := heldout.Table{
		Targets:    []heldout.Target{{Kind: heldout.Number, Labels: labels}},
		Methods:    []heldout.Method{method.Unaided},
		Unlabelled: 500,
	}
	errorWith := func(share float64) float64 { return 2 + 20/math.Sqrt(share*float64(labels)) }
	errors := map[string]float64{Model: errorWith(1), method.Unaided.Name: errorWith(1) + 1, "line": 9, "trees": 12}
	for _, rung := range method.Rungs(labels) {
		for name, size := range map[string]float64{Model: errorWith(rung.Share), "line": 9, "trees": 12} {
			table.Methods = append(table.Methods, rung.Describe(name))
			errors[rung.Describe(name).Name] = size
		}
	}
	for i := range 200 {
		c := heldout.Case{Truth: heldout.Label{Value: float64(i)}, By: map[string]heldout.Prediction{}}
		for name, size := range errors {
			c.By[name] = heldout.Prediction{Label: heldout.Label{Value: float64(i) + size*(0.5+float64(i%2))}}
		}
		table.Cases = append(table.Cases, c)
	}
	return table
}

func TestTheCurveIsExtendedToTwiceTheLabels(t *testing.T) {
	found, err := NewLogs(curveOf(100))
	if err != nil {
		t.Fatal(err)
	}
	learning := found.Outcomes[0].Learning()
	if want := 2 + 20/math.Sqrt(200); math.Abs(learning.Doubled-want) > 1e-9 {
		t.Errorf("twice the labels should bring %v, not %v", want, learning.Doubled)
	}
	if worth := learning.Worth; math.Abs(worth.Value+1) > 1e-9 || worth.Standing() != Better {
		t.Errorf("the unlabelled work is worth %+v", worth)
	}
	for i, step := range learning.Steps {
		isInside := step.Model.Low < step.Model.Value && step.Model.Value < step.Model.High
		if step.Labels != 100/math.Pow(2, float64(3-i)) || math.Abs(step.Baseline.Value-9) > 1e-9 || !isInside {
			t.Errorf("step %d is %+v", i, step)
		}
	}
	if compared := found.Outcomes[0].Compared(); len(compared) != 4 {
		t.Errorf("the methods that are compared are %q", compared)
	}
}
