package predict_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
)

func ExamplePredictor_Predict() {
	predictor, err := predict.Open("../testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	estimates, err := predictor.Predict(context.Background(), []predict.History{{Interactions: []predict.Interaction{
		{Exercise: "q1", Part: "1", Response: "b", Correct: new(1.0), Elapsed: new(12 * time.Second)},
		{Exercise: "q2", Response: "a", Correct: new(0.0), Elapsed: new(31 * time.Second)},
	}}})
	if err != nil {
		log.Print(err)
		return
	}
	e := estimates[0]
	fmt.Println(e.Interactions, e.Low < e.Value && e.Value < e.High, e.Reasons.Has(predict.ReasonShort))
	// Output: 2 true true
}

func ExamplePredictor_Info() {
	predictor, err := predict.Open("../testdata/format-1", predict.WithThreads(2))
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	info := predictor.Info()
	fmt.Println(info.Encoder, info.Members, info.MaxLength, info.Level, info.Runtime.Threads)
	// Output: performer 5 23 0.9 2
}

func ExamplePredictor_NewSession() {
	predictor, err := predict.Open("../testdata/format-2-outcomes")
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()
	ctx := context.Background()

	session, err := predictor.NewSession(ctx)
	if err != nil {
		log.Print(err)
		return
	}
	before, _ := session.Chances(ctx, predict.Interaction{Exercise: "q2"})
	if _, err := session.Add(ctx, predict.Interaction{Exercise: "q1", Correct: new(1.0)}); err != nil {
		log.Print(err)
		return
	}
	chances, err := session.Chances(ctx, predict.Interaction{Exercise: "q2"}, predict.Interaction{Exercise: "q3"})
	fmt.Println(len(chances), chances[0] > before[0], err)
	// Output: 2 true <nil>
}
