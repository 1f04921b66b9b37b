package pretraintest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/edscore-go/edscore/pretrain"
)

func (s *subject) checkTasks(ctx context.Context) error {
	for _, sample := range samples(s.schema) {
		if _, err := s.prepare(ctx, sample.batch); err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
	}
	return nil
}

// checkDeterminism prepares each batch in order, then in reverse, then all at once.
func (s *subject) checkDeterminism(ctx context.Context) error {
	again := *s
	if err := again.makePlan(ctx); err != nil {
		return err
	}
	if where := difference(s.plan, again.plan); where != "" {
		return fmt.Errorf("two plans for one schema differ in %s", where)
	}

	all := samples(s.schema)
	first := make([]pretrain.Task, len(all))
	for i, sample := range all {
		task, err := s.prepare(ctx, sample.batch)
		if err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
		first[i] = task
	}
	repeat := func(i int, advice string) error {
		task, err := s.prepare(ctx, all[i].batch)
		if err != nil {
			return fmt.Errorf("%s: %w", all[i].name, err)
		}
		if where := difference(first[i], task); where != "" {
			return fmt.Errorf("two tasks for %s differ in %s; %s", all[i].name, where, advice)
		}
		return nil
	}
	for i := range slices.Backward(all) {
		if err := repeat(i, "draw only on the batch's seeds, and keep no state between calls"); err != nil {
			return err
		}
	}
	errs := make([]error, 2*len(all))
	var calls sync.WaitGroup
	for i := range errs {
		calls.Go(func() { errs[i] = repeat(i/2, "it must be safe to prepare several batches at once") })
	}
	calls.Wait()
	return cmp.Or(errs...)
}

// checkTargets looks for a head or a generator that would never learn anything. It
// tries steps from all over the stage, since an objective may follow a schedule.
func (s *subject) checkTargets(ctx context.Context) error {
	var tasks []pretrain.Task
	for seed := uint64(0); seed < 100; seed += 9 {
		task, err := s.prepare(ctx, typical(s.schema, seed))
		if err != nil {
			return err
		}
		tasks = append(tasks, task)
	}
	for h, head := range s.plan.Heads {
		if head.Kind == pretrain.Contrast {
			if !slices.ContainsFunc(tasks, func(t pretrain.Task) bool { return hasMatchAndMismatch(t.Targets[h]) }) {
				return fmt.Errorf("head %q never has both two sequences in one group and a second group", head.Name)
			}
		} else if !slices.ContainsFunc(tasks, func(t pretrain.Task) bool { return len(t.Targets[h].At) > 0 }) {
			return fmt.Errorf("head %q never gets a target", head.Name)
		}
	}
	fills := func(t pretrain.Task) bool { return len(t.Fill.At) > 0 }
	if s.plan.Generator != nil && !slices.ContainsFunc(tasks, fills) {
		return fmt.Errorf("the generator never gets a position to fill with %v", s.plan.Generator.Features)
	}
	return nil
}

func hasMatchAndMismatch(t pretrain.Targets) bool {
	groups := map[int32]bool{}
	for _, group := range t.IDs {
		groups[group] = true
	}
	return len(groups) > 1 && len(groups) < len(t.IDs)
}

// checkUnknown changes the ids and numbers under unknown values, which must change
// nothing that the trainer reads.
func (s *subject) checkUnknown(ctx context.Context) error {
	batch := typical(s.schema, 7)
	before, err := s.prepare(ctx, batch)
	if err != nil {
		return err
	}
	for f, c := range batch.Columns {
		for at, state := range c.States {
			if state == pretrain.Unknown {
				alter(s.schema, batch, f, at)
			}
		}
	}
	after, err := s.prepare(ctx, batch)
	if err != nil {
		return err
	}
	if where := difference(s.readable(before), s.readable(after)); where != "" {
		return fmt.Errorf("the task's %s depends on a value that is unknown; "+
			"look at a value's state before using it", where)
	}
	return nil
}

// readable returns the task without what the trainer never reads.
func (s *subject) readable(t pretrain.Task) pretrain.Task {
	t.Columns = slices.Clone(t.Columns)
	for f, name := range s.schema.Names() {
		if slices.Contains(s.plan.Inputs, name) {
			t.Columns[f] = presentOnly(t.Columns[f])
		} else {
			t.Columns[f] = pretrain.Column{}
		}
	}
	if t.Fill != nil {
		fill := pretrain.Fill{At: t.Fill.At, Count: t.Fill.Count}
		for _, c := range t.Fill.Truth {
			fill.Truth = append(fill.Truth, presentOnly(c))
		}
		t.Fill = &fill
	}
	return t
}

func presentOnly(c pretrain.Column) pretrain.Column {
	c = c.Clone()
	for at, state := range c.States {
		switch {
		case state == pretrain.Present:
		case len(c.IDs) > 0:
			c.IDs[at] = 0
		default:
			c.Values[at] = 0
		}
	}
	return c
}

func (s *subject) checkSpecial(ctx context.Context) error {
	if len(s.schema.Special) == 0 {
		return nil
	}
	for seed := range uint64(20) {
		task, err := s.prepare(ctx, typical(s.schema, 5*seed))
		if err != nil {
			return err
		}
		tokens := task.Columns[0]
		for at, id := range tokens.IDs {
			if tokens.States[at] == pretrain.Present && isSpecial(s.schema, id) {
				return fmt.Errorf("it put the special token %d into a text; "+
					"to hide a token, set its state to masked", id)
			}
		}
	}
	return nil
}
