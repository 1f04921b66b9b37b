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
			t.At = append(t.At, int32(at))
			t.IDs = append(t.IDs, b.Columns[0].IDs[at+o.ahead])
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
					targets.At = append(targets.At, at+int32(out.Positions()-start))
					targets.IDs = append(targets.IDs, old.IDs[j])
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

// lastToken shows each sequence's last token or hides it. Its soft targets are that token, smoothed, and its ranking
// orders neighbouring sequences by it.
type lastToken struct {
	kind   pretrain.HeadKind
	hidden bool
}

func (o lastToken) Plan(context.Context, schema) (plan, error) {
	head := pretrain.Head{Name: "last", Kind: o.kind, Level: pretrain.PerSequence, Weight: 1, Hidden: 1}
	if o.kind == pretrain.SoftClassify {
		head.Feature = pretrain.Token
	}
	return plan{Inputs: []string{pretrain.Token}, Heads: []pretrain.Head{head}}, nil
}

func (o lastToken) Prepare(_ context.Context, s schema, b batch) (task, error) {
	input := s.Empty()
	var last []int32
	for i := range b.Len() {
		start, end := b.Span(i)
		if start == end {
			continue
		}
		last = append(last, b.Columns[0].IDs[end-1])
		if o.hidden {
			end--
		}
		input.Append(b.Sequences, start, end)
	}
	t := pretrain.Targets{Count: 1}
	for i := range int32(len(last)) {
		switch {
		case o.kind == pretrain.SoftClassify: // the class that never changes comes first
			t.At = append(t.At, i)
			t.IDs = append(t.IDs, 1, last[i])
			t.Values = append(t.Values, 0.1, 0.9)
		case i > 0 && last[i] > last[i-1]:
			t.At = append(t.At, i)
			t.IDs = append(t.IDs, i-1)
		case i > 0:
			t.At = append(t.At, i-1)
			t.IDs = append(t.IDs, i)
		}
	}
	return task{Sequences: input, Targets: []pretrain.Targets{t}}, nil
}

func withPlan(spoil func(schema, *plan)) spoiled {
	return spoiled{Objective: pretrain.AM{}, plan: spoil}
}
func withBatch(spoil func(*batch)) spoiled { return spoiled{Objective: pretrain.AM{}, batch: spoil} }

func withTask(spoil func(schema, batch, *task)) spoiled {
	return spoiled{Objective: pretrain.AM{}, task: spoil}
}

func withSeed(seed func() uint64) spoiled {
	return withBatch(func(b *batch) { b.Seeds = slices.Repeat([]uint64{seed()}, b.Len()) })
}

// breach is an objective that breaks the contract, and part of the finding that it should get.
type breach struct {
	objective pretrain.Objective
	want      string
}

func wantFindings(t *testing.T, s schema, breaches map[string]breach) {
	t.Helper()
	for name, c := range breaches {
		t.Run(name, func(t *testing.T) {
			report := pretraintest.Check(t.Context(), c.objective, s)
			got := fmt.Sprint(report.Findings)
			if report.OK() || len(report.Passed) > 0 || !strings.Contains(got, c.want) {
				t.Errorf("got %s, want a finding with %q", got, c.want)
			}
		})
	}
}

func TestFindsEachBreachOnLogs(t *testing.T) {
	logs := pretraintest.LogSchema()
	response, hints := logs.Index(pretrain.Response), logs.Index("hints")
	var calls atomic.Uint64
	hidesNothing := withTask(func(_ schema, b batch, t *task) { t.Sequences = b.Clone() })
	randomPlan := withPlan(func(_ schema, p *plan) { p.Heads[0].Weight += rand.Float64() })
	forgetsUnknown := withBatch(func(b *batch) {
		b.Sequences = b.Clone()
		clear(b.Columns[response].States)
	})
	showsHints := withPlan(func(_ schema, p *plan) { p.Inputs = append(p.Inputs, "hints") })
	showsHints.task = func(_ schema, b batch, t *task) { t.Columns[hints] = b.Columns[hints] }
	mix := pretrain.Mix{{Objective: pretrain.RTD{}, Weight: 1}, {Name: "leaky", Objective: hidesNothing, Weight: 1}}

	wantFindings(t, logs, map[string]breach{
		"stateful":                   {withSeed(func() uint64 { return calls.Add(1) }), "determinism: two tasks"},
		"random plan":                {randomPlan, "two plans"},
		"bad plan":                   {withPlan(func(_ schema, p *plan) { p.Heads[0].Weight = 0 }), "its weight is 0"},
		"writes to the schema":       {withPlan(func(s schema, _ *plan) { s.Features[0].Size++ }), "Features[0].Size"},
		"predicts unknown values":    {forgetsUnknown, "depends on a value that is unknown"},
		"hides nothing":              {hidesNothing, "can be read from the input"},
		"leaves a revealing feature": {showsHints, "can be read from the input"},
		"a term hides nothing":       {mix, `term leaky: hidden: head "response"`},
		"refuses everything":         {pretrain.AM{Mask: []string{"mood"}}, "refuses every schema"},
	})
}

func TestFindsEachBreachOnText(t *testing.T) {
	writes := withTask(func(_ schema, b batch, _ *task) { clear(b.Columns[0].IDs) })
	joinsAll := withTask(func(_ schema, _ batch, t *task) { t.Offsets = []int32{0, int32(t.Positions())} })
	noTargets := withTask(func(_ schema, _ batch, t *task) { clear(t.Targets) })
	constantTargets := withTask(func(_ schema, _ batch, t *task) { clear(t.Targets[0].IDs) })
	masksWithToken := withTask(func(s schema, _ batch, t *task) {
		for _, at := range t.Targets[0].At {
			t.Columns[0].IDs[at] = s.Special[4]
			t.Columns[0].States[at] = pretrain.Present
		}
	})
	showsOne := withTask(func(_ schema, _ batch, t *task) {
		if targets := t.Targets[0]; len(targets.At) > 0 {
			t.Columns[0].IDs[targets.At[0]] = targets.IDs[0]
			t.Columns[0].States[targets.At[0]] = pretrain.Present
		}
	})
	overstates := withPlan(func(_ schema, p *plan) { p.Heads[0].Hidden = 0.8 })
	overstates.Objective = pretrain.MLM{Keep: new(0.45)}

	wantFindings(t, pretraintest.TextSchema(), map[string]breach{
		"random":                     {withSeed(rand.Uint64), "determinism: two tasks"},
		"writes to the batch":        {writes, "in the batch that it was given"},
		"panics when empty":          {withBatch(func(b *batch) { _ = b.Seeds[0] }), "no sequences: panic"},
		"too long":                   {joinsAll, "the most is 96"},
		"no targets":                 {noTargets, "never gets a target"},
		"masks with a token":         {masksWithToken, "special token 13"},
		"hides fewer than it says":   {overstates, "declares 80%"},
		"hides one too few":          {showsOne, "declares 100%"},
		"targets of another feature": {constantTargets, "follows the values"},
		"copy in the same sequence":  {withCopy(true), "can be read"},
		"next token, not causal":     {shifted{ahead: 1}, "can be read"},
		"own token, causal":          {shifted{causal: true}, "can be read"},
		"pooled, causal":             {shifted{ahead: 1, causal: true, level: pretrain.PerSequence}, "can be read"},
		"soft targets in view":       {lastToken{kind: pretrain.SoftClassify}, "can be read"},
		"ranking in view":            {lastToken{kind: pretrain.Rank}, "can be read"},
	})
}

func TestAcceptsOtherWaysOfHiding(t *testing.T) {
	nextToken := shifted{ahead: 1, causal: true}
	mix := pretrain.Mix{{Objective: pretrain.RTD{}, Weight: 1}, {Objective: nextToken, Weight: 2}}
	for name, o := range map[string]pretrain.Objective{
		"next token, causal":       nextToken,
		"copy in another sequence": withCopy(false),
		"soft targets":             lastToken{kind: pretrain.SoftClassify, hidden: true},
		"ranking":                  lastToken{kind: pretrain.Rank, hidden: true},
		"a mix with a causal term": mix,
	} {
		report := pretraintest.Check(t.Context(), o, pretraintest.TextSchema())
		if !report.OK() || len(report.Notes) > 0 {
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
	pretraintest.Test(r, brokenOnText{})
	if r.failures != 1 {
		t.Errorf("%d failures, want 1", r.failures)
	}
}

func TestCompareSeesOneDifferentSetting(t *testing.T) {
	err := pretraintest.Compare(t.Context(), pretrain.AM{}, pretrain.AM{Ratio: 0.5})
	if err == nil || !strings.Contains(err.Error(), "the tasks for a typical batch differ") {
		t.Errorf("got %v", err)
	}
}
