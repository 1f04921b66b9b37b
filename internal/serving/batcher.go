package serving

import (
	"context"
	"slices"
	"sync"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// A call shares a batch with others if it has fewer rows than smallCall, and no more positions than smallWork.
const (
	smallCall = 32
	smallWork = 512
)

// Batcher joins the small calls that are waiting into one batch. It never waits for more
// to come: a lone call runs at once, and batches grow only while the workers are busy.
type Batcher[Row any] struct {
	// Key, if it is set before the first call, names the network that a row needs. Calls share a batch only if
	// their first rows have the same key, so that a batch isn't spread thinly over several networks.
	Key func(Row) int
	// Positions, if it is set before the first call, counts those that a row puts through the networks.
	Positions func(Row) int

	closed context.Context
	stop   context.CancelFunc
	fill   func(context.Context, []Row) error

	mu sync.Mutex
	// waiting has the calls that no worker has taken, oldest first. While it has any, wake has a value for a worker.
	waiting []*call[Row]
	wake    chan struct{}
}

type call[Row any] struct {
	rows           []Row
	key, positions int
	done           chan error
}

// NewBatcher starts workers that run until Stop is called. fill completes each row of a batch.
func NewBatcher[Row any](workers int, fill func(context.Context, []Row) error) *Batcher[Row] {
	b := &Batcher[Row]{fill: fill, wake: make(chan struct{}, 1)}
	b.closed, b.stop = context.WithCancel(context.Background())
	for range workers {
		go b.work()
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

// Do has the rows filled, by themselves or in a batch with others. After an error they must not be read.
func (b *Batcher[Row]) Do(ctx context.Context, rows []Row) error {
	if err := b.Err(ctx); err != nil {
		return err
	}
	c := &call[Row]{rows: rows, done: make(chan error, 1)}
	for i := 0; b.Positions != nil && i < len(rows); i++ {
		c.positions += b.Positions(rows[i])
	}
	if len(rows) >= smallCall || c.positions > smallWork {
		return b.fill(ctx, rows)
	}
	if b.Key != nil && len(rows) > 0 {
		c.key = b.Key(rows[0])
	}
	b.add(c)
	select {
	case err := <-c.done:
		return err
	case <-ctx.Done():
		b.withdraw(c)
		return ctx.Err()
	case <-b.closed.Done():
	}
	wasWaiting := b.withdraw(c)
	if wasWaiting {
		return ml.ErrClosed
	}
	return <-c.done // Its batch is in progress.
}

func (b *Batcher[Row]) add(c *call[Row]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, c)
	b.wakeWorker()
}

// withdraw removes a call from those that are waiting, and reports whether it was still among them.
func (b *Batcher[Row]) withdraw(c *call[Row]) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.Index(b.waiting, c)
	if i >= 0 {
		b.waiting = slices.Delete(b.waiting, i, i+1)
	}
	return i >= 0
}

func (b *Batcher[Row]) wakeWorker() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *Batcher[Row]) work() {
	for {
		select {
		case <-b.wake:
			b.run(b.take())
		case <-b.closed.Done():
			return
		}
	}
}

// take removes the oldest call, and the next ones with the same key until they make a batch.
func (b *Batcher[Row]) take() (taken []*call[Row]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var left []*call[Row]
	rows, positions := 0, 0
	for _, c := range b.waiting {
		if c.key == b.waiting[0].key && rows < smallCall && positions+c.positions <= smallWork {
			taken = append(taken, c)
			rows += len(c.rows)
			positions += c.positions
		} else {
			left = append(left, c)
		}
	}
	b.waiting = left
	if len(left) > 0 {
		b.wakeWorker()
	}
	return taken
}

func (b *Batcher[Row]) run(calls []*call[Row]) {
	if len(calls) == 0 {
		return
	}
	var all []Row
	for _, c := range calls {
		all = append(all, c.rows...)
	}
	// The batch has no caller's context, since one caller must not cancel the others.
	err := panics.Catch(func() error { return b.fill(context.Background(), all) })
	for _, c := range calls {
		copy(c.rows, all)
		all = all[len(c.rows):]
		c.done <- err
	}
}
