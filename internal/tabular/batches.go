package tabular

import (
	"context"
	"iter"

	"github.com/edscore-go/edscore/internal/panics"
)

// Batches gathers rows into batches of up to size, while it reads ahead. If prompt is set, a batch has only the rows
// that have already come, so none waits for a later one. An error follows the rows that came before it.
func Batches[Row any](ctx context.Context, rows iter.Seq2[Row, error], size int, prompt bool) iter.Seq2[[]Row, error] {
	return func(yield func([]Row, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ahead := readAhead(ctx, rows, size)
		var batch []Row
		for ended := false; !ended; {
			select {
			case row, open := <-ahead.rows:
				ended = !open
				if open {
					batch = append(batch, row)
				}
			case <-ctx.Done():
				yield(nil, ctx.Err())
				return
			}
			wouldWait := len(ahead.rows) == 0
			ready := ended || len(batch) == size || prompt && wouldWait
			if !ready || len(batch) == 0 {
				continue
			}
			if !yield(batch, nil) {
				return
			}
			batch = nil
		}
		if ahead.err != nil {
			yield(nil, ahead.err)
		}
	}
}

// A prefetcher holds rows on their way from another goroutine. Its error is set before its channel is closed.
type prefetcher[Row any] struct {
	rows chan Row
	err  error
}

func readAhead[Row any](ctx context.Context, rows iter.Seq2[Row, error], size int) *prefetcher[Row] {
	r := &prefetcher[Row]{rows: make(chan Row, size)}
	go func() {
		defer close(r.rows)
		r.err = panics.Catch(func() error { return r.fill(ctx, rows) })
	}()
	return r
}

func (r *prefetcher[Row]) fill(ctx context.Context, rows iter.Seq2[Row, error]) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		select {
		case r.rows <- row:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
