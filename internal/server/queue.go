package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

// rowsPerThread is how many rows a model takes at once for each thread, which is enough to fill its shared batches.
const rowsPerThread = 32

// A queue gives requests turns at a model, in the order in which they ask.
type queue struct {
	inFlight *semaphore.Weighted
	// turn is the most rows in a turn. It is half of what the model takes at once, so that no request takes it all.
	turn int
	wait time.Duration
}

func newQueue(threads int, wait time.Duration) queue {
	capacity := rowsPerThread * max(1, threads)
	return queue{inFlight: semaphore.NewWeighted(int64(capacity)), turn: capacity / 2, wait: wait}
}

// inTurns calls run on some of the inputs at a time, and goes to the back of the queue after each call. So a small
// request never waits for the whole of a large one. Each input counts as rowsEach rows.
// Only the wait for the first turn is limited, so that work that has begun is finished.
func inTurns[In, Out any](ctx context.Context, q queue, inputs []In, rowsEach int,
	run func(context.Context, []In) ([]Out, error),
) ([]Out, error) {
	waiting, cancel := context.WithTimeout(ctx, q.wait)
	defer cancel()
	takeTurn := func(some []In) ([]Out, error) {
		rows := int64(min(len(some)*rowsEach, q.turn))
		err := q.inFlight.Acquire(waiting, rows)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, waitedTooLong.because("the model is busy, and the request waited for %v; try again", q.wait)
		}
		if err != nil {
			return nil, err
		}
		defer q.inFlight.Release(rows)
		return run(ctx, some)
	}
	outputs := make([]Out, 0, len(inputs))
	for some := range slices.Chunk(inputs, max(1, q.turn/rowsEach)) {
		results, err := takeTurn(some)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, results...)
		waiting = ctx
	}
	return outputs, nil
}
