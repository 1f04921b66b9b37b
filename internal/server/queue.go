package server

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
)

// Work is counted in units that each take about as long as one word piece of an answer.

// A lane gives turns to work of up to some size, in the order in which they are asked for.
type lane struct {
	largest  int
	inFlight *semaphore.Weighted
}

// A queue gives requests turns at a model. Each size of turn has a lane, so small work never waits behind large.
type queue struct {
	lanes []lane
	wait  time.Duration
}

func newQueue(threads int, wait time.Duration) queue {
	threads = max(2, threads)
	newLane := func(largest, turns int) lane { return lane{largest, semaphore.NewWeighted(int64(largest * turns))} }
	return queue{lanes: []lane{newLane(48, 16*threads), newLane(512, threads), newLane(2048, threads)}, wait: wait}
}

// take waits for a turn, and returns the function that ends it.
func (q queue) take(ctx context.Context, work int) (end func(), err error) {
	work = min(work, q.largest())
	l := q.lanes[slices.IndexFunc(q.lanes, func(l lane) bool { return work <= l.largest })]
	err = l.inFlight.Acquire(ctx, int64(work))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, waitedTooLong.because("the model is busy, and the request waited for %v; try again", q.wait)
	}
	return func() { l.inFlight.Release(int64(work)) }, err
}

// largest is the most work in a turn, unless one input alone is more.
func (q queue) largest() int { return q.lanes[len(q.lanes)-1].largest }

// inTurns calls run on some of the inputs at a time, and goes to the back of the queue after each call.
// Only the wait for the first turn is limited, so that work that has begun is finished.
func inTurns[In, Out any](ctx context.Context, q queue, inputs []In, workOf func(In) int,
	run func(context.Context, []In) ([]Out, error),
) ([]Out, error) {
	waiting, cancel := context.WithTimeout(ctx, q.wait)
	defer cancel()
	takeTurn := func(some []In, work int) ([]Out, error) {
		end, err := q.take(waiting, work)
		if err != nil {
			return nil, err
		}
		defer end()
		return run(ctx, some)
	}
	works := lists.Map(inputs, workOf)
	outputs := make([]Out, 0, len(inputs))
	for _, chunk := range ml.Chunks(len(inputs), q.largest(), func(i int) int { return works[i] }) {
		work := 0
		for _, own := range works[chunk[0]:chunk[1]] {
			work += own
		}
		results, err := takeTurn(inputs[chunk[0]:chunk[1]], work)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, results...)
		waiting = ctx
	}
	return outputs, nil
}

// workOfText guesses a text's word pieces: one for every few letters, and one for any other character but a space.
func workOfText(text string) int {
	const lettersPerPiece = 4
	letters, others := 0, 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf && unicode.IsLetter(r):
			letters++
		case r != ' ':
			others++
		}
	}
	return 2 + letters/lettersPerPiece + others
}

// workOfHistory allows for a network of logs being far smaller than one of text.
func workOfHistory(h predict.History) int { return 4 + len(h.Interactions)/4 }
