// Package seed derives every random stream of a run from its one seed. A stream is
// named for its purpose, so what it gives never depends on what ran before it, and
// a checkpoint's random state is just its step.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// For returns the seed of the stream that the labels name.
func For(seed uint64, labels ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendln(nil, seed, labels))
	return binary.LittleEndian.Uint64(sum[:])
}

// Rand returns the stream that the labels name.
func Rand(seed uint64, labels ...any) *rand.Rand {
	return rand.New(rand.NewPCG(For(seed, labels...), 0))
}

// Uniform returns a number from 0 up to 1 that depends only on the seed and the labels. Splitting
// data by it keeps a row's place whatever other rows there are.
func Uniform(seed uint64, labels ...any) float64 {
	const bits = 53 // as many as a float64 holds exactly
	return float64(For(seed, labels...)>>(64-bits)) / (1 << bits)
}

// Repeat returns the seed that training draws from in one of several repeats, of which the first is 0.
func Repeat(seed uint64, repeat int) uint64 {
	if repeat == 0 {
		return seed
	}
	return For(seed, "repeat", repeat)
}
