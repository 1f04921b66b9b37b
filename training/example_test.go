package training_test

import (
	"fmt"

	"github.com/edscore-go/edscore/training"
)

// This callback prints each head's loss and accuracy, whenever a point of the learning curve is logged.
func ExampleProgress() {
	options := training.Options{Progress: func(p training.Progress) {
		if p.Metrics == nil {
			return
		}
		for _, head := range p.Metrics.Heads {
			fmt.Printf("%s, step %d: %s has the loss %.2f", p.Stage, p.Step, head.Name, head.Loss)
			if head.Accuracy != nil {
				fmt.Printf(" and the accuracy %.2f", *head.Accuracy)
			}
			fmt.Println()
		}
	}}

	// Given these options, dpa.Train and sciedbert.Train make calls like this one.
	options.Progress(training.Progress{
		Stage: "pretrain-1-dpa",
		Step:  100,
		Point: &training.Point{Step: 100, Loss: 0.7},
		Metrics: &training.Metrics{Heads: []training.HeadMetrics{
			{Name: "generator/elapsed_time", Loss: 0.05, Weight: 1},
			{Name: "original", Loss: 0.65, Weight: 1, Accuracy: new(0.61)},
		}},
	})
	// Output:
	// pretrain-1-dpa, step 100: generator/elapsed_time has the loss 0.05
	// pretrain-1-dpa, step 100: original has the loss 0.65 and the accuracy 0.61
}
