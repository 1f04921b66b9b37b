package score_test

import (
	"context"
	"fmt"
	"log"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func ExampleScorer_Score() {
	scorer, err := score.Open("../testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()

	scores, err := scorer.Score(context.Background(), []score.Answer{
		{Item: "spoon", Text: "The soup is hot, and heat moves, and metal conducts."},
		{Item: "spoon", Text: ""},
	})
	if err != nil {
		log.Print(err)
		return
	}
	for _, s := range scores {
		if s.Reasons.Has(score.ReasonEmpty) {
			fmt.Println("ask the student again:", s.Note)
		} else {
			fmt.Println("score:", s.Prediction)
		}
	}
	// Output:
	// score: 2
	// ask the student again: the answer is empty
}

func ExampleScorer_Info() {
	scorer, err := score.Open("../testdata/format-1", score.WithPrecision(score.PrecisionInt8), score.WithThreads(2))
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()

	info := scorer.Info()
	for _, item := range info.Items {
		fmt.Println(item.Name, item.Levels)
	}
	fmt.Println(info.MaxLength, info.Runtime.Precision, info.Runtime.Threads)
	// Output:
	// glass [0 1 2]
	// spoon [0 1 2]
	// 96 int8 2
}

func ExampleScorer_Explain() {
	scorer, err := score.Open("../testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()

	answer := score.Answer{Item: "spoon", Text: "the soup is hot and metal conducts"}
	explanations, err := scorer.Explain(context.Background(), []score.Answer{answer})
	if err != nil {
		log.Print(err)
		return
	}
	top := explanations[0].Spans[0]
	fmt.Printf("%q raised the score: %v\n", answer.Text[top.Start:top.End], top.Effect > 0)
	// Output: "conducts" raised the score: true
}
