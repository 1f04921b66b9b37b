package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Plan checks a stage's settings, asks its objective for a plan, and checks that.
func Plan(ctx context.Context, stage training.Stage, schema pretrain.Schema) (pretrain.Plan, error) {
	if err := checkStage(stage); err != nil {
		return pretrain.Plan{}, fmt.Errorf("%s: %w", stage.Name, err)
	}
	plan, err := Guarded(func() (pretrain.Plan, error) { return stage.Objective.Plan(ctx, schema) })
	if err == nil {
		err = plan.Check(schema)
	}
	if err != nil {
		return pretrain.Plan{}, fmt.Errorf("%s: %w", stage.Name, err)
	}
	return plan, nil
}

func checkStage(stage training.Stage) error {
	// These comparisons are false for NaN too.
	positive := stage.Steps >= 0 && stage.Batch >= 0 && stage.Epochs >= 0 && stage.LearningRate >= 0
	switch {
	case stage.Objective == nil:
		return errors.New("it has no objective")
	case stage.Steps > 0 && stage.Epochs > 0:
		return errors.New("give steps or epochs, not both")
	case !positive:
		return errors.New("steps, epochs, batch and learning_rate must be positive")
	}
	return nil
}

// HasGenerator reports whether any term of the plan has a generator.
func HasGenerator(plan pretrain.Plan) bool {
	return slices.ContainsFunc(plan.Terms(), func(term pretrain.TermPlan) bool { return term.Plan.Generator != nil })
}

// HasTiedHead reports whether any term of the plan has a head that is [pretrain.Head.Tied].
func HasTiedHead(plan pretrain.Plan) bool {
	return slices.ContainsFunc(plan.Terms(), func(term pretrain.TermPlan) bool {
		return slices.ContainsFunc(term.Plan.Heads, pretrain.Head.Tied)
	})
}

// TermName names a term of a stage in messages.
func TermName(stage string, term pretrain.TermPlan) string {
	if term.Name == "" {
		return stage
	}
	return fmt.Sprintf("%s (term %s)", stage, term.Name)
}

// StageName names the stage at index i of a run.
func StageName(i int, name string) string {
	if name == "" {
		return fmt.Sprint("pretrain-", i+1)
	}
	return fmt.Sprint("pretrain-", i+1, "-", name)
}

// HeldOut returns how many of a corpus's sequences are kept for measuring the loss.
func HeldOut(sequences int) int { return min(sequences/20, 128) }

// Guarded turns a panic, which may be in a user's objective, into an error.
func Guarded[T any](f func() (T, error)) (result T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}
