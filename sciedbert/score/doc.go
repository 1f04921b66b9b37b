// Package score scores written answers in an app, with a model that edscore has trained.
//
// It is pure Go. It links no libtorch and needs no C compiler, so it builds for any platform that Go does.
// Call [Open] once, and then [Scorer.Score] from any number of goroutines. It never prints, exits or panics.
//
// Package predict does the same for test scores from interaction logs.
package score
