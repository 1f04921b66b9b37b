package input

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/panics"
)

// logRow is a student's interaction. Rows are reused, so that reading a log allocates nothing for each.
type logRow struct {
	history.Interaction
	student string
	// loggedPart is the label of the parts as the log has it, before the answer key may have supplied one.
	loggedPart string
	tallies    *idTallies

	// The interaction's pointers point to these.
	credit                                    float64
	timely                                    bool
	elapsed, timeLimit, explanation, inactive time.Duration
}

// idTallies are the tallies of a table's columns of ids. The storing goroutine counts them, which evens out the work.
type idTallies struct{ student, exercise, part, response *tally }

// setCredit takes NaN as unknown.
func (x *logRow) setCredit(credit float64) {
	x.credit = credit
	x.Correct = &x.credit
	if math.IsNaN(credit) {
		x.Correct = nil
	}
}

// logPipeline hands rows to another goroutine in batches, so that one core parses while another stores.
type logPipeline struct {
	ctx context.Context
	// batch is being filled. It then goes through full to be stored, and comes back empty through free.
	batch      []logRow
	full, free chan []logRow
}

// runLogPipeline runs parse, and calls add with each row that it sends.
func runLogPipeline(ctx context.Context, parse func(*logPipeline) error, add addFunc) error {
	const (
		batches   = 4
		batchRows = 256
	)
	phase := progress.Begin(ctx, "reading the log", "rows")
	defer phase.End()
	group, ctx := errgroup.WithContext(ctx)
	p := &logPipeline{
		ctx:   ctx,
		batch: make([]logRow, 0, batchRows),
		full:  make(chan []logRow, batches),
		free:  make(chan []logRow, batches),
	}
	for range batches - 1 {
		p.free <- make([]logRow, 0, batchRows)
	}
	group.Go(panics.Caught(func() error {
		defer close(p.full)
		if err := parse(p); err != nil {
			return err
		}
		p.full <- p.batch
		return nil
	}))
	group.Go(panics.Caught(func() error {
		for batch := range p.full {
			if err := storeBatch(batch, add); err != nil {
				return err
			}
			phase.Add(len(batch))
			p.free <- batch[:0]
		}
		return nil
	}))
	return group.Wait()
}

func storeBatch(batch []logRow, add addFunc) error {
	// The ids are counted in a loop of their own, so that the look-ups' waits for memory overlap.
	for i := range batch {
		x := &batch[i]
		x.tallies.student.countName(x.student)
		x.tallies.exercise.countName(x.Exercise)
		x.tallies.part.countName(history.ShowParts(x.loggedPart))
		x.tallies.response.countName(x.Response)
	}
	for i := range batch {
		if err := add(batch[i].student, batch[i].Interaction); err != nil {
			return err
		}
	}
	return nil
}

// nextRow returns the row to fill next. It still holds an earlier one.
func (p *logPipeline) nextRow() *logRow {
	n := len(p.batch)
	return &p.batch[:n+1][n]
}

// send passes on the row that nextRow returned.
func (p *logPipeline) send() error {
	p.batch = p.batch[:len(p.batch)+1]
	if len(p.batch) < cap(p.batch) {
		return nil
	}
	p.full <- p.batch
	select {
	case p.batch = <-p.free:
	case <-p.ctx.Done():
	}
	return p.ctx.Err()
}

// sendCopy passes on a row that was filled elsewhere, and that nothing changes afterwards.
func (p *logPipeline) sendCopy(x *logRow) error {
	*p.nextRow() = *x
	return p.send()
}
