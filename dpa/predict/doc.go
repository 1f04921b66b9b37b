// Package predict estimates test scores from interaction logs in an app, with a model that edscore has trained.
//
// It is pure Go, and builds for any platform that Go does.
// Call [Open] once, and then [Predictor.Predict] from any number of goroutines. [Predictor.NewSession] follows
// one student: their next answer, their mastery, and what to ask them. It never prints, exits or panics.
//
// Package [github.com/edscore-go/edscore/dpa] trains the model, and [github.com/edscore-go/edscore/sciedbert/score]
// is this package's twin for written answers.
package predict
