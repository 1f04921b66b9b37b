package pretrain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Mix is an objective whose loss is the weighted sum of other objectives' losses.
//
// In every step each term gets the same batch and seeds, so it makes the task that it would make alone. Each task has
// a pass of its own through the one encoder, with its own inputs, attention and heads. So a step takes about as long
// as a step of each term. The terms that have a generator share one.
type Mix []Term

// Term is one objective of a [Mix].
type Term struct {
	// Name labels the term's heads in reports, and its errors. The default is its place in the mix, counted from 1.
	// A name that an earlier term has gets a number after it.
	Name      string
	Objective Objective
	// Weight multiplies the objective's loss. It must be above 0.
	Weight float64
}

// TermPlan is the plan of one term of a [Mix].
type TermPlan struct {
	Name   string
	Weight float64
	// Plan has no Mix of its own.
	Plan Plan
}

// Terms returns the plans that the trainer carries out in each step: those of p.Mix, or else p itself with no name
// and a weight of 1.
func (p Plan) Terms() []TermPlan {
	if len(p.Mix) > 0 {
		return p.Mix
	}
	return []TermPlan{{Weight: 1, Plan: p}}
}

// Terms returns a task for each of its plan's [Plan.Terms].
func (t Task) Terms() []Task {
	if len(t.Mix) > 0 {
		return t.Mix
	}
	return []Task{t}
}

// Plan implements Objective. A term that is itself a mix is replaced by its terms.
func (m Mix) Plan(ctx context.Context, s Schema) (Plan, error) {
	if err := m.check(); err != nil {
		return Plan{}, err
	}
	var terms []TermPlan
	for i, term := range m {
		plan, err := term.Objective.Plan(ctx, s)
		if err == nil {
			err = plan.Check(s)
		}
		if err != nil {
			return Plan{}, m.inTerm(i, err)
		}
		for _, inner := range plan.Terms() {
			name := m.name(i)
			if inner.Name != "" {
				name += "/" + inner.Name
			}
			inner.Name = unusedName(name, terms)
			inner.Weight *= term.Weight
			terms = append(terms, inner)
		}
	}
	plan := mixedPlan(s, terms)
	if err := plan.Check(s); err != nil {
		return Plan{}, err
	}
	return plan, nil
}

// Prepare implements Objective.
func (m Mix) Prepare(ctx context.Context, s Schema, b Batch) (Task, error) {
	if err := m.check(); err != nil {
		return Task{}, err
	}
	var mixed Task
	for i, term := range m {
		task, err := term.Objective.Prepare(ctx, s, b)
		if err != nil {
			return Task{}, m.inTerm(i, err)
		}
		mixed.Mix = append(mixed.Mix, task.Terms()...)
	}
	return mixed, nil
}

func (m Mix) check() error {
	if len(m) == 0 {
		return errors.New("the mix has no objectives")
	}
	for i, term := range m {
		if term.Objective == nil {
			return m.inTerm(i, errors.New("it has no objective"))
		}
		if err := checkWeight(term.Weight); err != nil {
			return m.inTerm(i, err)
		}
	}
	return nil
}

func (m Mix) name(i int) string {
	if m[i].Name == "" {
		return strconv.Itoa(i + 1)
	}
	return m[i].Name
}

func (m Mix) inTerm(i int, err error) error {
	return fmt.Errorf("term %s of the mix: %w", m.name(i), err)
}

// unusedName returns name, or if a term has it the first of name-2, name-3 and so on that none has.
func unusedName(name string, terms []TermPlan) string {
	candidate := name
	for n := 2; hasTerm(terms, candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

func hasTerm(terms []TermPlan, name string) bool {
	return slices.ContainsFunc(terms, func(term TermPlan) bool { return term.Name == name })
}

// mixedPlan describes the encoder that the terms train together. It has read whatever any of them shows it, and it
// is causal only if all of them are.
func mixedPlan(s Schema, terms []TermPlan) Plan {
	plan := Plan{Mix: terms, Tower: terms[0].Plan.Tower, Causal: true}
	var shown []string
	for _, term := range terms {
		shown = append(shown, term.Plan.Inputs...)
		plan.Causal = plan.Causal && term.Plan.Causal
		plan.Timed = plan.Timed || term.Plan.Timed
	}
	for _, name := range s.Names() {
		if slices.Contains(shown, name) {
			plan.Inputs = append(plan.Inputs, name)
		}
	}
	return plan
}
