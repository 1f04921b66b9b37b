//go:build !unix

package main

import "context"

// untilHangup adds nothing here: on Windows, closing the terminal sends SIGTERM.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}

func outliveReaders() {}
