package pretrain

import (
	"context"
	"fmt"
	"math"
	"time"
)

// lossTimeout is how long one call of a [LossFunction] may take. It is above a plugin's default limit, so that a
// plugin that hangs is named as one.
const lossTimeout = 2 * time.Minute

// LossFunction is the loss of a [Custom] head. Like an [Objective], it keeps no state, is safe for concurrent use,
// and leaves its arguments as they were.
type LossFunction interface {
	// Loss gets the outputs for all the head's targets in a step, however the batch was cut into parts or dealt among
	// devices. It is not called for a step that has no targets.
	Loss(ctx context.Context, out Outputs) (Loss, error)
}

// Outputs is what the model made of a head's targets.
type Outputs struct {
	// Rows has a row of [Head.Width] values for each of Targets.At.
	Rows [][]float32
	// Targets is as Prepare gave it.
	Targets Targets
}

// Loss is a head's loss in one step. The trainer multiplies it by the head's Weight, and by nothing else.
type Loss struct {
	Value float64
	// Gradient has the derivative of Value with respect to each of the outputs.
	Gradient [][]float32
}

// Zero returns a loss of zero, whose gradient has the shape of the outputs and is ready to be added to.
func (o Outputs) Zero() Loss {
	gradient := make([][]float32, len(o.Rows))
	for i, row := range o.Rows {
		gradient[i] = make([]float32, len(row))
	}
	return Loss{Gradient: gradient}
}

// Check reports a gradient that doesn't have the shape of the outputs, or a number that isn't finite.
func (l Loss) Check(out Outputs) error {
	if !finite(float64(float32(l.Value))) {
		return fmt.Errorf("the loss is %v, which is not finite", float32(l.Value))
	}
	if len(l.Gradient) != len(out.Rows) {
		return fmt.Errorf("wrong shape: the gradient has %d rows for %d targets", len(l.Gradient), len(out.Rows))
	}
	for i, row := range l.Gradient {
		if len(row) != len(out.Rows[i]) {
			return fmt.Errorf("wrong shape: row %d of the gradient has %d values for %d outputs",
				i, len(row), len(out.Rows[i]))
		}
		if err := checkWithin("value", row, -math.MaxFloat32, math.MaxFloat32); err != nil {
			return fmt.Errorf("row %d of the gradient is not finite: %w", i, err)
		}
	}
	return nil
}

// Evaluate calls a Custom head's loss as the trainer does. If that fails, panics, takes over two minutes or doesn't
// pass [Loss.Check], the error names the head and matches [ErrFault].
func (h Head) Evaluate(ctx context.Context, out Outputs) (Loss, error) {
	hung := fmt.Errorf("it hung: no answer within %v", lossTimeout)
	callCtx, cancel := context.WithTimeoutCause(ctx, lossTimeout, hung)
	defer cancel()
	var loss Loss
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				done <- fmt.Errorf("panic: %v", r)
			}
		}()
		var err error
		loss, err = h.Loss.Loss(callCtx, out)
		if err == nil {
			err = loss.Check(out)
		}
		done <- err
	}()

	var err error
	select {
	case err = <-done:
		if err == nil {
			return loss, nil
		}
	case <-callCtx.Done():
	}
	if ctx.Err() != nil {
		return Loss{}, ctx.Err()
	}
	if callCtx.Err() != nil {
		err = hung
	}
	return Loss{}, lossError{head: h.Name, err: err}
}

// lossError is a fault in a custom head's loss.
type lossError struct {
	head string
	err  error
}

func (e lossError) Error() string   { return fmt.Sprintf("the loss of head %q: %v", e.head, e.err) }
func (e lossError) Unwrap() []error { return []error{e.err, ErrFault} }
