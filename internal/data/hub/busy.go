package hub

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	// busyRetries is how often a request is repeated for a busy hub. The hub's limits are reset within longestWait.
	busyRetries = 5
	longestWait = 6 * time.Minute
)

// busyError is a failure that may pass, as huggingface_hub has them. wait is negative if the hub named no time.
type busyError struct {
	cause error
	wait  time.Duration
}

func (e busyError) Error() string { return e.cause.Error() }
func (e busyError) Unwrap() error { return e.cause }

var (
	busyStatuses = []int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	// rateLimitReset finds the seconds in a RateLimit header, such as "api";r=0;t=55.
	rateLimitReset = regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)
)

func statusError(response *http.Response) error {
	e := busyError{cause: errors.New(response.Status), wait: -1}
	if !slices.Contains(busyStatuses, response.StatusCode) {
		return e.cause
	}
	after := response.Header.Get("Retry-After")
	reset := rateLimitReset.FindStringSubmatch(response.Header.Get("RateLimit"))
	var rounding time.Duration
	if reset != nil && response.StatusCode == http.StatusTooManyRequests {
		after = reset[1]
		rounding = time.Second
	}
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		e.wait = time.Duration(seconds)*time.Second + rounding
	} else if at, err := http.ParseTime(after); err == nil {
		e.wait = max(0, time.Until(at))
	}
	return e
}

// connectionError marks a connection that broke as worth another try. One that was never made is not: the machine is
// more likely offline.
func connectionError(err error) error {
	op, isOp := errors.AsType[*net.OpError](err)
	if isOp && (op.Op == "read" || op.Op == "write") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return busyError{cause: err, wait: -1}
	}
	return err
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
			busy.wait = min(time.Second<<retry, 8*time.Second)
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
