package sciedbert_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

// madeUpAnswers returns 80 scored answers to one question.
func madeUpAnswers() (data sciedbert.Data) {
	for i := range 40 {
		right := sciedbert.Answer{Text: fmt.Sprint("metal conducts heat ", i)}
		wrong := sciedbert.Answer{Text: fmt.Sprint("wood is cold ", i)}
		data.Train = append(data.Train, sciedbert.Scored{Answer: right, Score: "correct"})
		data.Train = append(data.Train, sciedbert.Scored{Answer: wrong, Score: "incorrect"})
	}
	return data
}

func ExampleTrain() {
	config := sciedbert.Config{
		Base: "testdata/tiny", // Or give a name, such as sentence-transformers/all-MiniLM-L6-v2.
		Pretrain: []sciedbert.Stage{{
			Stage:  training.Stage{Name: "mlm", Objective: pretrain.MLM{}, Steps: 10},
			Corpus: []string{"Heat moves from the soup into the spoon.", "The glass gets cold."},
		}},
	}
	result, err := sciedbert.Train(context.Background(), madeUpAnswers(), config, training.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []string{sciedbert.MethodModel, sciedbert.MethodMajority} {
		fmt.Printf("%s: %.1f\n", method, result.Mean(method, sciedbert.MetricAccuracy))
	}

	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := result.Save(dir); err != nil {
		log.Print(err)
	}
	// Output:
	// model: 1.0
	// majority: 0.5
}

func ExampleCheck() {
	config := sciedbert.Config{Base: "testdata/tiny"}
	overview, err := sciedbert.Check(context.Background(), madeUpAnswers(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("levels:", overview.Items[0].Levels)
	fmt.Println(overview.Train, "answers train,", overview.Validation, "validate, and", overview.Test, "test")
	// Output:
	// levels: [correct incorrect]
	// 59 answers train, 0 validate, and 21 test
}

func ExampleSuggest() {
	unscored := []sciedbert.Answer{
		{Text: "metal conducts heat"},
		{Text: "the metal conducts heat"},
		{Text: "it gets cold because of the air and the water in the glass"},
		{Text: "it gets cold because of the air and the water in a glass"},
	}
	suggestions, err := sciedbert.Suggest(context.Background(), "testdata/tiny", unscored, 2, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range suggestions {
		fmt.Println(s.Reason)
	}
	// Output:
	// it is typical of 2 of 4 answers
	// it is typical of 2 of 4 answers
}

func ExampleOpen() {
	scorer, err := sciedbert.Open("testdata/format-1", sciedbert.WithDevice(training.DeviceAuto))
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()

	answer := sciedbert.Answer{Item: "spoon", Text: "The soup is hot, and heat moves, and metal conducts."}
	scores, err := scorer.Score(context.Background(), []sciedbert.Answer{answer})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("score:", scores[0].Prediction)
	// Output: score: 2
}
