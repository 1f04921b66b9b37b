package serving

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// rowsPerThread is the number of rows that are worth a goroutine of their own.
const rowsPerThread = 8

// Each calls f on every number from 0 up to n, on up to the given number of goroutines. It is for the work before and
// after a network: a GPU scores a batch in about the time that one core takes to tokenize it.
// A panic in f becomes one of the caller's own goroutine.
func Each(n, threads int, f func(i int)) {
	err := ml.Share(n, min(threads, n/rowsPerThread), func(i int) error {
		f(i)
		return nil
	})
	if err != nil {
		panics.Fail("%w", err)
	}
}
