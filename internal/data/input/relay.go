package input

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/progress"
)

// logRow is an interaction with the room that its pointers point into.
type logRow struct {
	history.Interaction
	// tallies are those of the student, exercise, part and response as they were read, which ids holds.
	// They are counted on the storing side, since that evens out the work.
	tallies   *[4]*tally
	ids       [4]string
	credit    float64
	timely    bool
	durations [4]time.Duration
}

// relay hands rows to another goroutine in batches, so that one core parses while another stores.
type relay struct {
	ctx        context.Context
	batch      []logRow
	full, free chan []logRow
}

// relayRows runs read, and add on each row that it sends.
func relayRows(ctx context.Context, read func(*relay) error, add func(string, history.Interaction) error) error {
	const batches, size = 4, 256
	phase := progress.Begin(ctx, "reading the log", "rows")
	defer phase.End()
	group, ctx := errgroup.WithContext(ctx)
	r := &relay{ctx, make([]logRow, 0, size), make(chan []logRow, batches), make(chan []logRow, batches)}
	for range batches - 1 {
		r.free <- make([]logRow, 0, size)
	}
	group.Go(func() error {
		defer close(r.full)
		if err := read(r); err != nil {
			return err
		}
		r.full <- r.batch
		return nil
	})
	group.Go(func() error {
		for batch := range r.full {
			for i := range batch { // in a loop of its own, so that the look-ups' waits for memory overlap
				x := &batch[i]
				for j, t := range x.tallies {
					t.countName(x.ids[j])
				}
			}
			for i := range batch {
				x := &batch[i]
				if err := add(x.ids[0], x.Interaction); err != nil {
					return err
				}
			}
			phase.Add(len(batch))
			r.free <- batch[:0]
		}
		return nil
	})
	return group.Wait()
}

// row returns the row to fill next. It still holds an earlier one.
func (r *relay) row() *logRow { return &r.batch[:len(r.batch)+1][len(r.batch)] }

// send passes on that row.
func (r *relay) send() error {
	if r.batch = r.batch[:len(r.batch)+1]; len(r.batch) < cap(r.batch) {
		return nil
	}
	r.full <- r.batch
	select {
	case r.batch = <-r.free:
	case <-r.ctx.Done():
	}
	return r.ctx.Err()
}
