package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/edscore-go/edscore/internal/data/meter"
)

// A client has readTimeout to send a body, and may pause for stallTimeout.
const (
	readTimeout  = time.Minute
	stallTimeout = 10 * time.Second
)

// quickBody is the most bytes of a body that are worked on without waiting for a turn.
const quickBody = 16 << 10

// limitBody returns the body, which fails past a limit, and takes so many copies of what arrives from an account. A
// body whose declared length doesn't fit is refused unread. The caller closes the body.
func (x *exchange) limitBody(limit int64, from *account, copies int64) (io.ReadCloser, error) {
	if x.request.ContentLength > limit {
		return nil, bodyProblem(&http.MaxBytesError{Limit: limit})
	}
	if err := from.hasRoom(copies * x.request.ContentLength); err != nil {
		return nil, err
	}
	return &watchedBody{
		ctx:        x.request.Context(),
		turns:      x.decoding,
		Reader:     http.MaxBytesReader(x.ResponseWriter, x.request.Body, limit),
		connection: http.NewResponseController(x.ResponseWriter),
		take:       func(bytes int64) error { return from.take(copies * bytes) },
		due:        time.Now().Add(readTimeout),
	}, nil
}

// watchedBody holds a turn from one read of a large body to the next, while its bytes are worked on. So a client that
// stalls holds none.
type watchedBody struct {
	io.Reader
	ctx        context.Context
	connection *http.ResponseController
	take       meter.Meter
	due        time.Time

	turns   *semaphore.Weighted
	hasTurn bool
	read    int
	err     error
}

func (b *watchedBody) Read(p []byte) (n int, _ error) {
	if b.err != nil { // A deadline that is set after the end would cancel the request.
		return 0, b.err
	}
	_ = b.Close()
	_ = b.connection.SetReadDeadline(time.Now().Add(min(stallTimeout, time.Until(b.due)))) // A recorder has none.
	n, b.err = b.Reader.Read(p)
	b.err = cmp.Or(b.take(int64(n)), b.err)
	if b.read += n; b.read > quickBody {
		err := b.turns.Acquire(b.ctx, 1)
		b.hasTurn = err == nil
		b.err = cmp.Or(err, b.err)
	}
	return n, b.err
}

// Close ends its turn.
func (b *watchedBody) Close() error {
	if b.hasTurn {
		b.turns.Release(1)
		b.hasTurn = false
	}
	return nil
}

// bodyProblem explains an error in reading a body.
func bodyProblem(err error) error {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooManyBytes.because("the request is over the limit of %d bytes; %s", large.Limit, sendLess)
	}
	return badRequest.because("the body can't be read: %v", err)
}
