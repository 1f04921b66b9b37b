// Command score is the smallest program that embeds a scorer. Run it after `make demo`.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func main() {
	scorer, err := score.Open("out/demo/answers/model")
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()
	answers := []score.Answer{{Item: "spoons", Text: "Metal conducts heat from the soup."}}
	scores, err := scorer.Score(context.Background(), answers)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores[0].Prediction, scores[0].Confidence, scores[0].Review)
}
