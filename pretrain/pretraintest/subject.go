package pretraintest

import (
	"context"
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/pretrain"
)

// subject is an objective on one schema. The objective only ever gets copies of the
// suite's data, so one that writes to them can't upset a later check.
type subject struct {
	name      string
	objective pretrain.Objective
	schema    pretrain.Schema
	plan      pretrain.Plan
	notes     []string
	// mix is set if the subject is a term of a mix, and term is then its place there.
	mix  *subject
	term int
}

// terms returns a subject for each term of a mix, or else the subject itself.
func (s *subject) terms() []*subject {
	if len(s.plan.Mix) == 0 {
		return []*subject{s}
	}
	var terms []*subject
	for i, term := range s.plan.Mix {
		name := s.name + ", term " + term.Name
		terms = append(terms, &subject{name: name, schema: s.schema, plan: term.Plan, mix: s, term: i})
	}
	return terms
}

func (s *subject) finding(check string, problem error) Finding {
	return Finding{Data: s.name, Check: check, Problem: problem.Error()}
}

func subjects(o pretrain.Objective, schemas []pretrain.Schema) []*subject {
	if len(schemas) == 0 {
		return []*subject{
			{name: "log", objective: o, schema: LogSchema()},
			{name: "minimal log", objective: o, schema: smallLogSchema()},
			{name: "text", objective: o, schema: TextSchema()},
		}
	}
	all := make([]*subject, len(schemas))
	for i, s := range schemas {
		all[i] = &subject{name: fmt.Sprintf("schema %d (%v)", i+1, s.Modality), objective: o, schema: s}
	}
	return all
}

// contractError is an error that the suite found, as against one that the objective returned.
type contractError struct{ error }

func (contractError) Is(target error) bool { return target == pretrain.ErrFault }

// isRefusal reports whether an error from Plan only says that the data doesn't suit.
func isRefusal(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !errors.Is(err, pretrain.ErrFault)
}

// call runs one of the objective's methods on a copy of the schema.
func (s *subject) call(ctx context.Context, method func(pretrain.Schema) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer func() {
		if r := recover(); r != nil {
			err = contractError{fmt.Errorf("panic: %v", r)}
		}
	}()
	schema := cloneSchema(s.schema)
	if err := method(schema); err != nil {
		return err
	}
	if where := difference(schema, s.schema); where != "" {
		return contractError{fmt.Errorf("it changed %s in the schema that it was given", where)}
	}
	return nil
}

func (s *subject) makePlan(ctx context.Context) error {
	return s.call(ctx, func(schema pretrain.Schema) (err error) {
		s.plan, err = s.objective.Plan(ctx, schema)
		if err != nil {
			return err
		}
		if err := s.plan.Check(s.schema); err != nil {
			return contractError{err}
		}
		return nil
	})
}

// prepare returns a task that is valid.
func (s *subject) prepare(ctx context.Context, b pretrain.Batch) (pretrain.Task, error) {
	if s.mix != nil {
		mixed, err := s.mix.prepare(ctx, b)
		if err != nil {
			return pretrain.Task{}, err
		}
		return mixed.Mix[s.term], nil
	}
	var task pretrain.Task
	err := s.call(ctx, func(schema pretrain.Schema) (err error) {
		given := cloneBatch(b)
		task, err = s.objective.Prepare(ctx, schema, given)
		if err != nil {
			return err
		}
		if where := difference(given, b); where != "" {
			return fmt.Errorf("it changed %s in the batch that it was given; change a clone instead", where)
		}
		return task.Check(s.schema, s.plan)
	})
	return task, err
}
