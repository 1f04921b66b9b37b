package torch

// #include "bridge.h"
import "C"

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"
)

// libtorch counts the machine's cores, whereas GOMAXPROCS also knows a container's quota.
func init() {
	if quota := runtime.GOMAXPROCS(0); quota < Threads() && os.Getenv("OMP_NUM_THREADS") == "" {
		C.ed_set_threads(C.int(quota))
	}
}

// Threads returns the number of threads that one CPU operation uses.
func Threads() int { return int(C.ed_threads()) }

const (
	watchInterval = 200 * time.Millisecond
	// crowdedShare is the share of its time that a thread may wait for a core before the machine counts as busy.
	crowdedShare = 0.15
)

// LoadWatcher has libtorch's threads sleep between operations while the machine is busy. Otherwise they spin,
// which is faster on free cores and far slower on shared ones. The number of threads stays the same, and so does
// every result. Its methods must be called on the thread that computes.
type LoadWatcher struct {
	looked   time.Time
	waited   time.Duration
	sleeping bool
}

// Look is called between steps.
func (w *LoadWatcher) Look() {
	elapsed := time.Since(w.looked)
	if elapsed < watchInterval || Threads() == 1 || os.Getenv("OMP_WAIT_POLICY") != "" {
		return
	}
	waited := timeWaitedForCores(os.DirFS("/proc/self/task"))
	shareWaited := (waited - w.waited).Seconds() / (float64(Threads()) * elapsed.Seconds())
	w.setSleeping(shareWaited > crowdedShare)
	w.looked = time.Now()
	w.waited = waited
}

// Stop leaves the threads as they were found.
func (w *LoadWatcher) Stop() { w.setSleeping(false) }

func (w *LoadWatcher) setSleeping(sleeping bool) {
	if sleeping != w.sleeping {
		C.ed_set_spinning(C.int(flag(!sleeping)))
		check()
	}
	w.sleeping = sleeping
}

// timeWaitedForCores adds up how long Linux says that each thread has been ready to run without running.
func timeWaitedForCores(threads fs.FS) (total time.Duration) {
	names, _ := fs.Glob(threads, "*/schedstat") // the pattern is sound
	for _, name := range names {
		var running, waiting time.Duration
		text, _ := fs.ReadFile(threads, name) // a thread that has just ended adds nothing
		_, _ = fmt.Sscan(string(text), &running, &waiting)
		total += waiting
	}
	return total
}
