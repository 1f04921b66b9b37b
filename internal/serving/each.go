package serving

import "sync"

// rowsPerThread is the number of rows that are worth a goroutine of their own.
const rowsPerThread = 8

// Each calls f on every number from 0 up to n, on up to the given number of goroutines. It is for the work before and
// after a network: a GPU scores a batch in about the time that one core takes to tokenize it.
func Each(n, threads int, f func(i int)) {
	threads = max(1, min(threads, n/rowsPerThread))
	share := func(first int) {
		for i := first; i < n; i += threads {
			f(i)
		}
	}
	var others sync.WaitGroup
	for first := 1; first < threads; first++ {
		others.Go(func() { share(first) })
	}
	share(0)
	others.Wait()
}
