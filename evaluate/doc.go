// Package evaluate says how far to trust a model, from its predictions on cases that it didn't learn from. It gives the
// figures, the verdict and the report of an edscore run, for data that is in memory.
//
// The cases come in a [heldout.Table]. Training with package sciedbert or dpa gives one, and you can fill one in for
// any other system. This package is pure Go.
package evaluate
