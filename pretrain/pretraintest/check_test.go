package pretraintest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

type (
	schema = pretrain.Schema
	batch  = pretrain.Batch
	plan   = pretrain.Plan
	task   = pretrain.Task
)

// spoiled is an objective with its plan, batch or task changed on the way.
type spoiled struct {
	pretrain.Objective
	plan  func(schema, *plan)
	batch func(*batch)
	task  func(schema, batch, *task)
}

func (o spoiled) Plan(ctx context.Context, s schema) (plan, error) {
	p, err := o.Objective.Plan(ctx, s)
	if o.plan != nil && err == nil {
		o.plan(s, &p)
	}
	return p, err
}

func (o spoiled) Prepare(ctx context.Context, s schema, b batch) (task, error) {
	if o.batch != nil {
		o.batch(&b)
	}
	t, err := o.Objective.Prepare(ctx, s, b)
	if o.task != nil && err == nil {
		o.task(s, b, &t)
	}
	return t, err
}

// shifted predicts the token that is ahead positions on, and masks nothing.
type shifted struct {
	ahead  int
	causal bool
	level  pretrain.Level
}

func (o shifted) Plan(context.Context, schema) (plan, error) {
	head := pretrain.Head{Name: "next", Feature: pretrain.Token, Level: o.level, Weight: 1, Hidden: 1}
	return plan{Inputs: []string{pretrain.Token}, Causal: o.causal, Heads: []pretrain.Head{head}}, nil
}

func (o shifted) Prepare(_ context.Context, _ schema, b batch) (task, error) {
	var t pretrain.Targets
	for i := range b.Len() {
		start, end := b.Span(i)
		for at := start; at+o.ahead < end; at++ {
			t.At, t.IDs = append(t.At, int32(at)), append(t.IDs, b.Columns[0].IDs[at+o.ahead])
			if o.level == pretrain.PerSequence {
				t.At[len(t.At)-1] = int32(i)
			}
		}
	}
	t.Count = float64(len(t.At))
	return task{Sequences: b.Clone(), Targets: []pretrain.Targets{t}}, nil
}

// withCopy follows each masked sequence with its unmasked first half, either as
// part of the same sequence or as a sequence of its own.
func withCopy(joined bool) spoiled {
	return spoiled{Objective: pretrain.AM{}, task: func(s schema, b batch, t *task) {
		out, old := s.Empty(), t.Targets[0]
		var targets pretrain.Targets
		for i := range b.Len() {
			start, end := b.Span(i)
			end = start + (end-start)/2
			for j, at := range old.At {
				if int(at) >= start && int(at) < end {
					targets.At, targets.IDs = append(targets.At, at+int32(out.Positions()-start)), append(targets.IDs, old.IDs[j])
				}
			}
			out.Append(t.Sequences, start, end)
			out.Append(b.Sequences, start, end)
			if joined {
				out.Offsets = slices.Delete(out.Offsets, out.Len()-1, out.Len())
			}
		}
		targets.Count = old.Count
		*t = task{Sequences: out, Targets: []pretrain.Targets{targets}}
	}}
}

func TestFindsEachBreach(t *testing.T) {
	logs, text, am := pretraintest.LogSchema(), pretraintest.TextSchema(), pretrain.AM{}
	reseed := func(seed func() uint64) func(*batch) {
		return func(b *batch) { b.Seeds = slices.Repeat([]uint64{seed()}, b.Len()) }
	}
	var calls atomic.Uint64
	for name, c := range map[string]struct {
		objective pretrain.Objective
		schema    schema
		want      string
	}{
		"random":      {spoiled{Objective: am, batch: reseed(rand.Uint64)}, text, "determinism: two tasks"},
		"stateful":    {spoiled{Objective: am, batch: reseed(func() uint64 { return calls.Add(1) })}, logs, "determinism: two tasks"},
		"random plan": {spoiled{Objective: am, plan: func(_ schema, p *plan) { p.Heads[0].Weight += rand.Float64() }}, logs, "two plans"},
		"bad plan":    {spoiled{Objective: am, plan: func(_ schema, p *plan) { p.Heads[0].Weight = 0 }}, logs, "its weight is 0"},
		"writes to the schema": {
			spoiled{Objective: am, plan: func(s schema, _ *plan) { s.Features[0].Size++ }}, logs, "changed Features[0].Size"},
		"writes to the batch": {
			spoiled{Objective: am, task: func(_ schema, b batch, _ *task) { clear(b.Columns[0].IDs) }}, text, "in the batch that it was given"},
		"panics when empty": {spoiled{Objective: am, batch: func(b *batch) { _ = b.Seeds[0] }}, text, "no sequences: panic"},
		"too long": {spoiled{Objective: am, task: func(_ schema, _ batch, t *task) {
			t.Offsets = []int32{0, int32(t.Positions())}
		}}, text, "the most is 96"},
		"no targets": {spoiled{Objective: pretrain.AE{}, task: func(_ schema, _ batch, t *task) { clear(t.Targets) }}, text, "never gets a target"},
		"predicts unknown values": {spoiled{Objective: am, batch: func(b *batch) {
			b.Sequences = b.Clone()
			clear(b.Columns[logs.Index(pretrain.Response)].States)
		}}, logs, "depends on a value that is unknown"},
		"masks with a token": {spoiled{Objective: am, task: func(s schema, _ batch, t *task) {
			for _, at := range t.Targets[0].At {
				t.Columns[0].IDs[at], t.Columns[0].States[at] = s.Special[4], pretrain.Present
			}
		}}, text, "special token 13"},
		"hides nothing": {
			spoiled{Objective: am, task: func(_ schema, b batch, t *task) { t.Sequences = b.Clone() }}, logs, "can be read from the input"},
		"leaves a revealing feature": {spoiled{
			Objective: am,
			plan:      func(_ schema, p *plan) { p.Inputs = append(p.Inputs, "hints") },
			task:      func(s schema, b batch, t *task) { t.Columns[s.Index("hints")] = b.Columns[s.Index("hints")] },
		}, logs, "can be read from the input"},
		"hides fewer than it says": {
			spoiled{Objective: pretrain.MLM{Keep: new(0.45)}, plan: func(_ schema, p *plan) { p.Heads[0].Hidden = 0.8 }}, text, "declares 80%"},
		"hides one too few": {spoiled{Objective: am, task: func(_ schema, _ batch, t *task) {
			if targets := t.Targets[0]; len(targets.At) > 0 {
				t.Columns[0].IDs[targets.At[0]], t.Columns[0].States[targets.At[0]] = targets.IDs[0], pretrain.Present
			}
		}}, text, "declares 100%"},
		"targets of another feature": {
			spoiled{Objective: am, task: func(_ schema, _ batch, t *task) { clear(t.Targets[0].IDs) }}, text, "follows the values"},
		"copy in the same sequence": {withCopy(true), text, "can be read"},
		"next token, not causal":    {shifted{ahead: 1}, text, "can be read"},
		"own token, causal":         {shifted{causal: true}, text, "can be read"},
		"pooled, causal":            {shifted{ahead: 1, causal: true, level: pretrain.PerSequence}, text, "can be read"},
		"refuses everything":        {pretrain.AM{Mask: []string{"mood"}}, logs, "refuses every schema"},
	} {
		t.Run(name, func(t *testing.T) {
			report := pretraintest.Check(t.Context(), c.objective, c.schema)
			if got := fmt.Sprint(report.Findings); report.OK() || len(report.Passed) > 0 || !strings.Contains(got, c.want) {
				t.Errorf("got %s, want a finding with %q", got, c.want)
			}
		})
	}
}

func TestAcceptsOtherWaysOfHiding(t *testing.T) {
	for name, o := range map[string]pretrain.Objective{
		"next token, causal":       shifted{ahead: 1, causal: true},
		"copy in another sequence": withCopy(false),
	} {
		if report := pretraintest.Check(t.Context(), o, pretraintest.TextSchema()); !report.OK() || len(report.Notes) > 0 {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

type brokenOnText struct{ pretrain.AE }

func (o brokenOnText) Plan(ctx context.Context, s schema) (plan, error) {
	if s.Modality == pretrain.Text {
		return plan{}, errors.Join(errors.New("crashed"), pretrain.ErrFault)
	}
	return o.AE.Plan(ctx, s)
}

// recorder counts a test's failures instead of failing it.
type recorder struct {
	*testing.T
	failures int
}

func (r *recorder) Errorf(string, ...any) { r.failures++ }

func TestAFaultInPlanIsNoRefusal(t *testing.T) {
	r := &recorder{T: t}
	if pretraintest.Test(r, brokenOnText{}); r.failures != 1 {
		t.Errorf("%d failures, want 1", r.failures)
	}
}

func TestCompareSeesOneDifferentSetting(t *testing.T) {
	err := pretraintest.Compare(t.Context(), pretrain.AM{}, pretrain.AM{Ratio: 0.5})
	if err == nil || !strings.Contains(err.Error(), "the tasks for a typical batch differ") {
		t.Errorf("got %v", err)
	}
}
