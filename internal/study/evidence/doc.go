// Package evidence computes the statistics of an experiment from what its arms predicted. It trains nothing, and
// words nothing.
//
// [Logs] and [Answers] hold the evidence of one training of each kind, and their files mirror each other. A [Study]
// averages each arm's repeats, compares the arms, and chooses the one to ship.
package evidence
