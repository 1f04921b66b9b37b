// Package evidence computes the statistics of an experiment from tables of held-out cases. It trains nothing, words
// nothing, and knows no method by name.
//
// [Logs] and [Answers] hold the evidence of one training of each kind, and their files mirror each other. A [Study]
// averages each arm's repeats, compares the arms, and chooses the one to ship.
package evidence
