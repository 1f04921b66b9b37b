package serving

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// smallCall is the number of rows below which a call shares a batch with others.
const smallCall = 32

// Batcher joins the small calls that are waiting into one batch. It never waits for more
// to come: a lone call runs at once, and batches grow only while the workers are busy.
type Batcher[Row any] struct {
	calls  chan call[Row]
	closed context.Context
	stop   context.CancelFunc
	fill   func(context.Context, []Row) error
}

type call[Row any] struct {
	rows []Row
	done chan error
}

// NewBatcher starts workers that run until Stop is called. fill completes each row of a batch.
func NewBatcher[Row any](workers int, fill func(context.Context, []Row) error) *Batcher[Row] {
	b := &Batcher[Row]{calls: make(chan call[Row]), fill: fill}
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

// Stop ends the workers.
func (b *Batcher[Row]) Stop() { b.stop() }

// Err is [ml.ErrClosed] once the batcher is stopped, and otherwise the context's error.
func (b *Batcher[Row]) Err(ctx context.Context) error {
	if b.closed.Err() != nil {
		return ml.ErrClosed
	}
	return ctx.Err()
}

// Do has the rows filled. After an error they must not be read.
func (b *Batcher[Row]) Do(ctx context.Context, rows []Row) error {
	if err := b.Err(ctx); err != nil {
		return err
	}
	if len(rows) >= smallCall {
		return b.fill(ctx, rows)
	}
	c := call[Row]{rows: rows, done: make(chan error, 1)}
	select {
	case b.calls <- c:
	case <-b.closed.Done():
		return ml.ErrClosed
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

func (b *Batcher[Row]) run(first call[Row]) {
	calls, all := []call[Row]{first}, slices.Clone(first.rows)
	for waiting := true; waiting && len(all) < smallCall; {
		select {
		case c := <-b.calls:
			calls = append(calls, c)
			all = append(all, c.rows...)
		default:
			waiting = false
		}
	}
	err := ml.Catch(func() error { return b.fill(context.Background(), all) }) // no one caller may cancel the others
	for _, c := range calls {
		all = all[copy(c.rows, all):]
		c.done <- err
	}
}
