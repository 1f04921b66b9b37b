//go:build unix

package main

import (
	"context"
	"os/signal"
	"syscall"
)

// untilHangup returns a context that also ends when the terminal is closed, unless that is ignored, as under nohup.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// outliveReaders keeps a write to a closed pipe from ending the process. A signal reaches every program of a pipeline.
func outliveReaders() { signal.Ignore(syscall.SIGPIPE) }
