package sciedbert

import (
	"context"
	"slices"
)

// smallCall is the number of answers below which a call shares a batch with others.
const smallCall = 32

// batcher joins the small calls that are waiting into one batch. It never waits for more
// to come: a lone call runs at once, and batches grow only while the workers are busy.
type batcher struct {
	calls  chan call
	closed context.Context
	stop   context.CancelFunc
	fill   func(context.Context, []reading) error
}

type call struct {
	readings []reading
	done     chan error
}

// newBatcher starts workers that run until stop is called.
func newBatcher(workers int, fill func(context.Context, []reading) error) *batcher {
	b := &batcher{calls: make(chan call), fill: fill}
	b.closed, b.stop = context.WithCancel(context.Background())
	for range workers {
		go func() {
			for {
				select {
				case first := <-b.calls:
					b.run(first)
				case <-b.closed.Done():
					return
				}
			}
		}()
	}
	return b
}

// do fills in the readings' logits. After an error they must not be read.
func (b *batcher) do(ctx context.Context, readings []reading) error {
	if len(readings) >= smallCall {
		return b.fill(ctx, readings)
	}
	c := call{readings, make(chan error, 1)}
	select {
	case b.calls <- c:
	case <-b.closed.Done():
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-c.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *batcher) run(first call) {
	calls, all := []call{first}, slices.Clone(first.readings)
	for waiting := true; waiting && len(all) < smallCall; {
		select {
		case c := <-b.calls:
			calls, all = append(calls, c), append(all, c.readings...)
		default:
			waiting = false
		}
	}
	err := b.fill(context.Background(), all) // no one caller may cancel the others
	for _, c := range calls {
		all = all[copy(c.readings, all):]
		c.done <- err
	}
}
