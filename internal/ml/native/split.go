package native

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

const (
	// leastShare is the multiply-adds, or their worth in time, below which a share isn't worth handing to a thread.
	leastShare = 1 << 18
	// sharesPerThread leaves the caller something to take over from a helper that starts late, or on a busy core.
	sharesPerThread = 24
	// rowWork is about how many multiply-adds of a product take as long as one element of a kernel that works on rows.
	rowWork = 16
)

// crew is the helpers of one call. They stay from one operation to the next, since waking a thread takes about as
// long as a small operation does.
type crew struct {
	*threads
	helpers atomic.Int32
	// job is the latest operation. It is nil between calls.
	job atomic.Pointer[job]
}

// job is an operation whose shares go to whichever thread asks first.
type job struct {
	items, shares int
	run           func(first, end int)
	next, done    atomic.Int64
	unfinished    sync.WaitGroup
	failure       atomic.Pointer[error]
}

// split calls run on ranges that cover n items, which take so many multiply-adds in all. Threads that the budget
// has to spare help. The caller waits only for shares that are under way.
func (c *crew) split(n, work int, run func(first, end int)) {
	shares := min(n, work/leastShare, sharesPerThread*c.count())
	if shares < 2 || c.count() == 1 {
		if n > 0 {
			run(0, n)
		}
		return
	}
	j := &job{items: n, shares: shares, run: run}
	j.unfinished.Add(shares)
	c.job.Store(j)
	for int(c.helpers.Load()) < shares-1 && c.borrow() {
		c.helpers.Add(1)
		go c.help()
		// Go keeps the newest goroutine for the thread that started it, and lets another take it only after a pause.
		go func() {}()
	}
	j.work()
	poll(func() bool { return int(j.done.Load()) == shares })
	j.unfinished.Wait()
	if err := j.failure.Load(); err != nil {
		panics.Fail("%w", *err)
	}
}

// help works until the call ends or pauses, or another call wants the thread.
func (c *crew) help() {
	defer c.helpers.Add(-1)
	defer c.release()
	for j := c.job.Load(); j != nil; j = c.job.Load() {
		j.work()
		moved := poll(func() bool { return c.job.Load() != j || c.waiting.Load() > 0 })
		if !moved || c.waiting.Load() > 0 {
			return
		}
	}
}

// dismiss ends a call.
func (c *crew) dismiss() { c.job.Store(nil) }

// poll waits for something for about a fifth of a millisecond, and lets other goroutines run meanwhile.
func poll(happened func() bool) bool {
	for range 200 {
		for range 400 {
			if happened() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

func (j *job) work() {
	for {
		share := int(j.next.Add(1)) - 1
		if share >= j.shares {
			return
		}
		err := panics.Catch(func() error {
			j.run(share*j.items/j.shares, (share+1)*j.items/j.shares)
			return nil
		})
		if err != nil {
			failure := err
			j.failure.Store(&failure)
		}
		j.unfinished.Done()
		j.done.Add(1)
	}
}

// run is some rows that follow each other.
type run struct{ first, rows int }

func (r run) of(m kernel.Matrix) kernel.Matrix { return m.RowRange(r.first, r.rows) }

func (r run) end() int { return r.first + r.rows }

// inRuns shares a kernel's work on the rows of a matrix.
func (c *crew) inRuns(m kernel.Matrix, f func(r run)) {
	c.split(m.Rows, rowWork*m.Rows*m.Columns, func(first, end int) { f(run{first, end - first}) })
}
