package torch

// #include "bridge.h"
import "C"

// Counts is the work that the host has given a device.
type Counts struct {
	// Operators leaves out views, allocations, and whatever one operator calls on its own.
	Operators int64
	// Uploads are copies to the device. Waits are reads from it, which keep the host from running ahead.
	Uploads, Waits int64
}

// Counting runs f while every operator in the process is counted, which slows them down. Calls may not overlap.
func Counting(f func()) {
	C.ed_set_counting(1)
	defer C.ed_set_counting(0)
	f()
}

// Counted returns the running totals. Only their differences within a call of [Counting] have a meaning.
func Counted() Counts {
	c := C.ed_get_counts()
	return Counts{Operators: int64(c.operators), Uploads: int64(c.uploads), Waits: int64(c.waits)}
}
