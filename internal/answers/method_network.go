package answers

import "github.com/edscore-go/edscore/internal/method"

func init() {
	const prior = 0.7
	Methods.Add(entry{
		Info: method.Info{Name: "network", About: "the encoder with its head", Needs: method.Network},
		For:  func(Subject) (fitter, float64) { return method.Given(fitted(&finetuned{})), prior },
		New:  func() fitted { return &finetuned{} },
	})
}

// finetuned is an item's network. It runs on batches, ahead of the other methods, and leaves its logits.
type finetuned struct{}

func (*finetuned) Predict(e Evidence) []float64 { return e.Logits }

// NetworkAlone returns the decision that takes the network's logits as they are.
func NetworkAlone() Decision {
	member, _ := Methods.Member("network", 1) // The name is in the catalogue.
	return Decision{Blend: Blend{member}}
}
