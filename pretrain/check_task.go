package pretrain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Check reports the first thing that is wrong with the task, or with its plan or
// schema. Once it passes, every length agrees, every position, class and id is in
// range, and every number is finite. A column that isn't an input is then either
// empty or as sound as an input. It takes time in proportion to the task's size.
func (t Task) Check(s Schema, p Plan) error {
	if err := p.Check(s); err != nil {
		return err
	}
	if err := t.check(s, p); err != nil {
		return fmt.Errorf("task: %w", err)
	}
	return nil
}

func (t Task) check(s Schema, p Plan) error {
	if len(t.Mix) != len(p.Mix) {
		return fmt.Errorf("it is a mix of %d tasks, but the plan is a mix of %d", len(t.Mix), len(p.Mix))
	}
	if len(p.Mix) > 0 {
		return t.checkMix(s, p)
	}
	if err := t.checkLayout(s); err != nil {
		return err
	}
	for i, f := range s.Features {
		c := t.Columns[i]
		if len(c.States)+len(c.IDs)+len(c.Values) == 0 && !slices.Contains(p.Inputs, f.Name) {
			continue
		}
		if err := c.check(f, t.Positions(), Masked); err != nil {
			return fmt.Errorf("feature %q: %w", f.Name, err)
		}
	}
	if err := cmp.Or(t.checkReveals(s, p), t.checkStamps(p)); err != nil {
		return err
	}
	if len(t.Targets) != len(p.Heads) {
		return fmt.Errorf("targets for %d heads, but the plan has %d", len(t.Targets), len(p.Heads))
	}
	for i, h := range p.Heads {
		if err := t.Targets[i].check(s, h, t.Sequences); err != nil {
			return fmt.Errorf("head %q: %w", h.Name, err)
		}
	}
	switch {
	case p.Generator == nil && t.Fill == nil:
		return nil
	case p.Generator == nil:
		return errors.New("it has a fill, but the plan has no generator")
	case t.Fill == nil:
		return errors.New("it has no fill for the plan's generator")
	}
	if err := t.Fill.check(s, *p.Generator, t.Sequences); err != nil {
		return fmt.Errorf("fill: %w", err)
	}
	return nil
}

func (t Task) checkMix(s Schema, p Plan) error {
	if t.Len() > 0 || len(t.Targets) > 0 || t.Fill != nil {
		return errors.New("a mix has no sequences, targets or fill besides those of its terms")
	}
	for i, term := range p.Mix {
		if err := t.Mix[i].check(s, term.Plan); err != nil {
			return fmt.Errorf("term %s of the mix: %w", term.Name, err)
		}
	}
	return nil
}

func (t Task) checkStamps(p Plan) error {
	switch {
	case !p.Timed && len(t.Stamps) > 0:
		return errors.New("it has stamps, but the plan is not timed")
	case p.Timed && len(t.Stamps) != t.Positions():
		return fmt.Errorf("wrong shape: %d stamps for %d positions", len(t.Stamps), t.Positions())
	}
	for at, stamp := range t.Stamps {
		if !finite(float64(stamp.Time)) || !finite(float64(stamp.Age)) || stamp.Age < 0 {
			return fmt.Errorf("position %d has the time %v and the age %v; a model can't read what is yet to come",
				at, stamp.Time, stamp.Age)
		}
	}
	return nil
}

// checkReveals looks for a masked value beside an input that gives it away.
func (t Task) checkReveals(s Schema, p Plan) error {
	for _, name := range p.Inputs {
		f := s.Index(name)
		for _, secret := range s.Features[f].Reveals {
			if !slices.Contains(p.Inputs, secret) {
				continue
			}
			telling := t.Columns[f].States
			for at, state := range t.Columns[s.Index(secret)].States {
				if state == Masked && telling[at] == Present {
					return fmt.Errorf("%q is masked at position %d, but %q gives it away; "+
						"mask that too, or leave it out of the inputs", secret, at, name)
				}
			}
		}
	}
	return nil
}

func checkCount(count float64, targets int) error {
	if !finite(count) || count < 0 || (count == 0 && targets > 0) {
		return fmt.Errorf("the count that divides the loss is %v, with %d targets; it must be above 0",
			count, targets)
	}
	return nil
}

func (f Fill) check(s Schema, g Generator, in Sequences) error {
	err := cmp.Or(
		checkBelow("position", f.At, in.Positions()),
		checkIncreasing("positions", f.At),
		checkCount(f.Count, len(f.At)))
	if err != nil {
		return err
	}
	if len(f.Truth) != len(g.Features) {
		return fmt.Errorf("%d columns of truth for the generator's %d features", len(f.Truth), len(g.Features))
	}
	for i, name := range g.Features {
		column := s.Index(name)
		if err := f.Truth[i].check(s.Features[column], len(f.At), Unknown); err != nil {
			return fmt.Errorf("truth of %q: %w", name, err)
		}
		for j, at := range f.At {
			state := in.Columns[column].States[at]
			if f.Truth[i].States[j] == Present && state != Masked {
				return fmt.Errorf("%q is to be filled at position %d, but is %v there, not masked", name, at, state)
			}
		}
	}
	return nil
}
