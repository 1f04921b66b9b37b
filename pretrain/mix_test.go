package pretrain_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestEachTermMakesTheTaskThatItMakesAlone(t *testing.T) {
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 10, 20)
	objectives := []pretrain.Objective{pretrain.DPA{}, pretrain.AM{Mask: []string{"correct"}}, pretrain.DPA{Ratio: 0.2}}
	inner := pretrain.Mix{{Objective: objectives[0], Weight: 2}, {Name: "am", Objective: objectives[1], Weight: 3}}
	mix := pretrain.Mix{
		{Name: "in", Objective: inner, Weight: 0.5},
		{Name: "in/am", Objective: objectives[2], Weight: 4},
	}
	plan, task := run(t, mix, s, b)

	wantPlan := pretrain.Plan{Mix: []pretrain.TermPlan{
		{Name: "in/1", Weight: 1},
		{Name: "in/am", Weight: 1.5},
		{Name: "in/am-2", Weight: 4},
	}}
	// One term sees response and another correctness, but none sees hints, which gives away both.
	wantPlan.Inputs = slices.DeleteFunc(s.Names(), func(name string) bool { return name == "hints" })
	wantTask := pretrain.Task{Mix: make([]pretrain.Task, 3)}
	for i, objective := range objectives {
		wantPlan.Mix[i].Plan, wantTask.Mix[i] = run(t, objective, s, b)
	}
	if diff := cmp.Diff(wantPlan, plan) + cmp.Diff(wantTask, task); diff != "" {
		t.Error(diff)
	}
}

// faulty is an objective whose Prepare fails.
type faulty struct{ pretrain.AE }

func (faulty) Prepare(context.Context, pretrain.Schema, pretrain.Batch) (pretrain.Task, error) {
	return pretrain.Task{}, pretrain.ErrFault
}

func TestBadMixes(t *testing.T) {
	s := pretraintest.LogSchema()
	first := pretrain.Term{Name: "dpa", Objective: pretrain.DPA{}, Weight: 1}
	for want, second := range map[string]pretrain.Term{
		"term 2 of the mix: it has no objective":          {Weight: 1},
		"term ae of the mix: its weight is 0":             {Name: "ae", Objective: pretrain.AE{}},
		"its weight is -1":                                {Objective: pretrain.AE{}, Weight: -1},
		"its weight is NaN":                               {Objective: pretrain.AE{}, Weight: math.NaN()},
		"its weight is +Inf":                              {Objective: pretrain.AE{}, Weight: math.Inf(1)},
		"term 2 of the mix: the mix has no objectives":    {Objective: pretrain.Mix{}, Weight: 1},
		`term 2 of the mix: the data has no feature "x"`:  {Objective: pretrain.AE{Features: []string{"x"}}, Weight: 1},
		"it trains the small tower and dpa the large one": {Objective: pretrain.AM{Tower: pretrain.Small}, Weight: 1},
	} {
		_, err := pretrain.Mix{first, second}.Plan(t.Context(), s)
		wantError(t, err, want)
	}

	mix := pretrain.Mix{first, {Name: "broken", Objective: faulty{}, Weight: 1}}
	_, err := mix.Prepare(t.Context(), s, pretraintest.NewBatch(s, 1, 5))
	wantError(t, err, "term broken of the mix")
	if !errors.Is(err, pretrain.ErrFault) {
		t.Errorf("%v is no longer a fault", err)
	}
}

// A plugin in another language makes a mix's plan and task by itself.
func TestAMixsPlanAndTaskAreChecked(t *testing.T) {
	type (
		plan = *pretrain.Plan
		task = *pretrain.Task
	)
	s := pretraintest.LogSchema()
	mix := pretrain.Mix{
		{Name: "a", Objective: pretrain.DPA{}, Weight: 1},
		{Name: "b", Objective: pretrain.AM{}, Weight: 1},
	}
	for want, spoil := range map[string]func(plan, task){
		"term 2 of the mix needs a name":     func(p plan, _ task) { p.Mix[1].Name = "a" },
		"it is a mix itself":                 func(p plan, _ task) { p.Mix[1].Plan.Mix = p.Mix[:1] },
		"term b of the mix: it has no heads": func(p plan, _ task) { p.Mix[1].Plan.Heads = nil },
		"no generator or heads besides":      func(p plan, _ task) { p.Heads = p.Mix[1].Plan.Heads },
		"call for the inputs [exercise":      func(p plan, _ task) { p.Inputs = s.Names() },
		"causal false":                       func(p plan, _ task) { p.Causal = true },
		"the plan is a mix of 2":             func(_ plan, k task) { k.Mix = k.Mix[:1] },
		"no sequences, targets or fill":      func(_ plan, k task) { k.Sequences = k.Mix[0].Sequences },
		"term a of the mix: it has no fill":  func(_ plan, k task) { k.Mix[0].Fill = nil },
	} {
		p, k := run(t, mix, s, pretraintest.NewBatch(s, 1, 10))
		spoil(&p, &k)
		wantError(t, k.Check(s, p), want)
	}
}
