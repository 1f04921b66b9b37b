package server

import (
	"sync"

	"golang.org/x/sync/semaphore"
)

// A budget is bytes of memory or of disk that the requests in progress share.
type budget struct {
	what string
	free *semaphore.Weighted
	// most is the most that one request may have. Its first allowance is not counted, so a small one is never refused.
	most, allowance int64
}

func newBudget(what string, size, allowance int64) *budget {
	return &budget{what: what, free: semaphore.NewWeighted(size), most: size / 4 * 3, allowance: allowance}
}

// An account is what one request has taken of a budget.
type account struct {
	*budget
	mu         sync.Mutex
	used, held int64
}

// take refuses bytes that there is no room for, at once.
func (a *account) take(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.used+bytes > a.most {
		return tooManyBytes.because(
			"the request would take over the limit of %d bytes of %s; %s",
			a.most,
			a.what,
			sendLess,
		)
	}
	if lacking := a.used + bytes - a.allowance - a.held; lacking > 0 {
		lacking = max(lacking, a.allowance) // so that a reader's many small takings don't each lock the budget
		if !a.free.TryAcquire(lacking) {
			return tooManyAtOnce.because("the requests in progress have all the server's %s; try again", a.what)
		}
		a.held += lacking
	}
	a.used += bytes
	return nil
}

func (a *account) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.free.Release(a.held)
	a.held = 0
}

// hasRoom returns the error that taking some bytes would, and takes none.
func (b *budget) hasRoom(bytes int64) error {
	trial := account{budget: b}
	defer trial.close()
	return trial.take(bytes)
}
