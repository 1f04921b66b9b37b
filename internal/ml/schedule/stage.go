package schedule

import (
	"context"
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Plan checks a stage's settings, asks its objective for a plan, and checks that.
func Plan(ctx context.Context, stage training.Stage, schema pretrain.Schema) (plan pretrain.Plan, err error) {
	switch {
	case stage.Objective == nil:
		err = errors.New("it has no objective")
	case stage.Steps > 0 && stage.Epochs > 0:
		err = errors.New("give steps or epochs, not both")
	case stage.Steps < 0 || stage.Batch < 0 || !(stage.Epochs >= 0 && stage.LearningRate >= 0):
		err = errors.New("steps, epochs, batch and learning_rate must be positive")
	default:
		err = Guarded(func() (err error) {
			if plan, err = stage.Objective.Plan(ctx, schema); err != nil {
				return err
			}
			return plan.Check(schema)
		})
	}
	if err != nil {
		return plan, fmt.Errorf("%s: %w", stage.Name, err)
	}
	return plan, nil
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
func Guarded(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}
