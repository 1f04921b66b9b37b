package hub

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"
)

const (
	// busyRetries is how often a request is repeated for a busy hub. The hub's limits are reset within longestWait.
	busyRetries = 5
	longestWait = 6 * time.Minute
)

// busyError is a reply of 429 or 503. wait is negative if it has no Retry-After.
type busyError struct {
	status string
	wait   time.Duration
}

func (e busyError) Error() string { return e.status }

func statusError(response *http.Response) error {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return errors.New(response.Status)
	}
	e := busyError{status: response.Status, wait: -1}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		e.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		e.wait = max(0, time.Until(at))
	}
	return e
}

// retryWhileBusy repeats a request while the hub is busy.
// It waits as long as the hub asks, or else twice as long each time.
func (r *remote) retryWhileBusy(ctx context.Context, request func() error) error {
	for retry := 0; ; retry++ {
		err := request()
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy || !r.waits || retry == busyRetries || busy.wait > longestWait {
			return err
		}
		if busy.wait < 0 {
			busy.wait = time.Second << retry
		}
		if err := sleep(ctx, busy.wait); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
