// Package score scores written answers in an app, with a model that edscore has trained.
//
// It is pure Go, and builds for any platform that Go does.
// Call [Open] once, and then [Scorer.Score] from any number of goroutines. It never prints, exits or panics.
//
// Package [github.com/edscore-go/edscore/sciedbert] trains the model, and [github.com/edscore-go/edscore/dpa/predict]
// is this package's twin for interaction logs.
package score
