package sciedbert_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

func ExampleTrain() {
	var data sciedbert.Data
	for i := range 40 {
		data.Train = append(data.Train,
			sciedbert.Scored{Answer: sciedbert.Answer{Text: fmt.Sprint("metal conducts heat ", i)}, Score: "correct"},
			sciedbert.Scored{Answer: sciedbert.Answer{Text: fmt.Sprint("wood is cold ", i)}, Score: "incorrect"})
	}
	config := sciedbert.Config{
		Base: "testdata/tiny", // or a name, such as sentence-transformers/all-MiniLM-L6-v2
		Pretrain: []sciedbert.Stage{{
			Stage:  training.Stage{Name: "mlm", Objective: pretrain.MLM{}, Steps: 10},
			Corpus: []string{"Heat moves from the soup into the spoon.", "The glass gets cold."},
		}},
	}
	result, err := sciedbert.Train(context.Background(), data, config, training.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("model:", result.Mean("model", "accuracy"))
	fmt.Printf("majority: %.1f\n", result.Mean("majority", "accuracy"))

	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println("saved:", result.Save(filepath.Join(dir, "model")) == nil)
	// Output:
	// model: 1
	// majority: 0.5
	// saved: true
}
