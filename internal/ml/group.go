package ml

import "time"

// Rendezvous says where the processes of a [Group] find each other.
type Rendezvous struct {
	Host string
	Port int
	// Serve is set for the one process, if any, that runs the store at that address.
	Serve      bool
	Rank, Size int
	// Timeout is the longest wait for the others, in joining and in every exchange.
	Timeout time.Duration
}

// A Group is the processes that train together. All must make the same calls in the same order.
type Group interface {
	Rank() int
	Size() int
	// Sum and SumFloats replace each value with its sum over the processes.
	Sum(values []float64)
	SumFloats(values []float32)
	// Broadcast returns rank 0's data.
	Broadcast(data []byte) []byte
}

// A GradientSum adds up one step over a [Group].
type GradientSum interface {
	// Watch has the next backward pass, which must be the step's last, send gradients as soon as it has made them. If
	// it fails, the step may be begun afresh: what has been sent by then is kept, and is not sent again.
	Watch()
	// Finish gives each weight the sum of its gradients, and leaves it none if no process had one. It replaces the
	// losses and the counts with their sums too. It returns the share of the gradients that were sent before the last
	// was made.
	Finish(counts []float64) (early float64)
	Close()
}
