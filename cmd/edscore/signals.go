package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// grace is how long a command has to end by itself after Ctrl-C.
const grace = 500 * time.Millisecond

// finishing is set while the command has work to finish before it ends, such as a checkpoint to save.
// Whatever else a command writes can be cut off at any moment.
var finishing atomic.Bool

// untilSignal returns a context that ends at Ctrl-C or SIGTERM. After Ctrl-C, so does the process
// within the grace, unless it is finishing. A second signal ends it at once.
func untilSignal(stderr io.Writer) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		signal.Stop(signals)
		outliveReaders()
		cancel()
		if first != os.Interrupt {
			return
		}
		time.Sleep(grace)
		if finishing.Load() {
			fmt.Fprintln(stderr, "\nfinishing first; press Ctrl-C again to stop at once")
			return
		}
		fmt.Fprintln(stderr, "\nedscore: interrupted")
		os.Exit(1)
	}()
	return ctx
}
