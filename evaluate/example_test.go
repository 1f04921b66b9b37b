package evaluate_test

import (
	"bytes"
	"fmt"
	"log"
	"strconv"

	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/evaluate/heldout"
)

// Any system's scores can be judged. Here they would come from a database, with a teacher's marks.
func Example() {
	var table heldout.Table
	for i := range 90 {
		mark := i % 3
		score := mark
		if i%10 == 0 {
			score = 1
		}
		table.Cases = append(table.Cases, heldout.Case{
			Target: "spoons",
			Truth:  heldout.Label{Level: strconv.Itoa(mark)},
			By:     map[string]heldout.Prediction{heldout.Model: {Label: heldout.Label{Level: strconv.Itoa(score)}}},
		})
	}
	evaluation, err := evaluate.New(table)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(evaluation.Advice)
	fmt.Printf("QWK %.2f\n", evaluation.Figure(heldout.Model, "qwk"))

	var page bytes.Buffer
	if err := evaluation.WriteReport(&page, "Our scorer"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Use the model to score this question, and have people check the answers that it flags.
	// QWK 0.95
}

func ExampleQWK() {
	fmt.Printf("%.4f\n", evaluate.QWK([]float64{1, 2, 4, 4}, []float64{1, 4, 2, 4}))
	// Output: 0.4074
}
