package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"
)

// mostFailures is how many connections may end without getting any further before a download is given up.
const mostFailures = 3

// download completes f in w, which may hold its start, and verifies it. If the content is wrong, w is emptied.
func (r *remote) download(ctx context.Context, commit string, f file, w *os.File) error {
	size, err := w.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size >= f.size { // the hub would refuse such a range
		size = 0
	}
	size, err = r.resumeUntilDone(ctx, commit, f, w, size)
	if ctx.Err() != nil || isLocal(err) {
		return cmp.Or(ctx.Err(), err)
	}
	if err == nil {
		err = f.verify(w, size)
		if err != nil {
			err = errors.Join(err, w.Truncate(0))
		}
	}
	if err != nil {
		return fmt.Errorf("%w: downloading %s from %s: %w; try again", ErrUnavailable, f.name, r.endpoint.Host, err)
	}
	return nil
}

// isLocal says whether an error is in writing the file, and so is no fault of the hub's.
func isLocal(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

// resumeUntilDone takes up each broken connection where it stopped. It returns how many bytes w then holds.
func (r *remote) resumeUntilDone(ctx context.Context, commit string, f file, w *os.File, size int64) (int64, error) {
	failures := 0
	furthest := size
	for {
		err := r.retryWhileBusy(ctx, func() (err error) {
			size, err = r.resume(ctx, commit, f, w, size)
			return err
		})
		if size <= furthest {
			failures++
		}
		furthest = max(furthest, size)
		_, isBusy := errors.AsType[busyError](err)
		if err == nil || isBusy || isLocal(err) || failures == mostFailures {
			return size, err
		}
		if err := sleep(ctx, time.Duration(failures)*200*time.Millisecond); err != nil {
			return size, err
		}
	}
}

// resume fetches f from byte done onwards, and returns how many bytes w then holds.
func (r *remote) resume(ctx context.Context, commit string, f file, w *os.File, done int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := timeout("HF_HUB_DOWNLOAD_TIMEOUT", 30*time.Second)
	stall := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing arrived for %v", patience)) })
	defer stall.Stop()

	response, err := r.request(ctx, http.MethodGet, commit, f.name, done)
	if err != nil {
		return done, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusPartialContent: // the rest follows
	case http.StatusOK: // the server ignored the range, and sends it all
		done = 0
		if err := w.Truncate(0); err != nil {
			return 0, err
		}
	default:
		return done, statusError(response)
	}

	r.progress(f.name, done, f.size)
	buffer := make([]byte, 1<<18)
	for f.size < 0 || done <= f.size { // a reply that runs on is left to fail verification
		n, err := response.Body.Read(buffer)
		if n > 0 {
			if _, err := w.WriteAt(buffer[:n], done); err != nil {
				return done, err
			}
			done += int64(n)
			r.progress(f.name, done, f.size)
			stall.Reset(patience)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return done, cmp.Or(context.Cause(ctx), err)
		}
	}
	return done, nil
}
