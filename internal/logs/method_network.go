package logs

import "github.com/edscore-go/edscore/internal/method"

func init() {
	const prior = 0.15
	Methods.Add(entry{
		Info: method.Info{Name: "network", About: "the fine-tuned network", Needs: method.Network},
		For:  func(method.Scalar) (fitter, float64) { return method.Given(fitted(&finetuned{})), prior },
		New:  func() fitted { return &finetuned{} },
	})
}

// finetuned is a fold's network. It runs on batches, ahead of the other methods, and leaves its prediction.
type finetuned struct{}

func (*finetuned) Predict(e Evidence) float64 { return e.Network }
