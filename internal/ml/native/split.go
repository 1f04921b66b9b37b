package native

import (
	"sync"
	"sync/atomic"

	"github.com/edscore-go/edscore/internal/panics"
)

const (
	// leastShare is the multiply-adds, or their worth in time, below which a share isn't worth waking a thread for.
	leastShare = 1 << 19
	// sharesPerThread leaves the caller something to take over from a helper that starts late, or on a busy core.
	sharesPerThread = 24
)

// job is an operation whose shares go to whichever thread asks first.
type job struct {
	items, shares int
	run           func(first, end int)
	next          atomic.Int64
	unfinished    sync.WaitGroup
	failure       atomic.Pointer[error]
}

// split calls run on ranges that cover n items, which take so many multiply-adds in all. Threads that the device
// has to spare help. The caller waits only for shares that are under way, and nothing spins.
func (b *backend) split(n, work int, run func(first, end int)) {
	shares := min(n, work/leastShare, sharesPerThread*cap(b.threads))
	helpers := 0
	for helpers < shares-1 {
		borrowed := b.borrowThread()
		if !borrowed {
			break
		}
		helpers++
	}
	if helpers == 0 {
		run(0, n)
		return
	}
	j := &job{items: n, shares: shares, run: run}
	j.unfinished.Add(shares)
	for range helpers {
		go j.work()
	}
	// Go keeps the newest goroutine for the thread that started it, and lets another take it only after a pause.
	go func() {}()
	j.work()
	j.unfinished.Wait()
	for range helpers {
		<-b.threads
	}
	if err := j.failure.Load(); err != nil {
		panics.Fail("%w", *err)
	}
}

func (b *backend) borrowThread() bool {
	select {
	case b.threads <- struct{}{}:
		return true
	default:
		return false
	}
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
	}
}
