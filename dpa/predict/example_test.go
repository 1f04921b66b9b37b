package predict_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
)

func ExamplePredictor_Predict() {
	predictor, err := predict.Open("../testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	history := predict.History{Interactions: []predict.Interaction{
		{Exercise: "q1", Part: "1", Response: "b", Correct: new(1.0), Elapsed: new(12 * time.Second)},
		{Exercise: "q2", Response: "a", Correct: new(0.0), Elapsed: new(31 * time.Second)},
	}}
	estimates, err := predictor.Predict(context.Background(), []predict.History{history})
	if err != nil {
		log.Print(err)
		return
	}
	e := estimates[0]
	fmt.Printf("%.0f (%.0f to %.0f)\n", e.Value, e.Low, e.High)
	if e.Reasons.Has(predict.ReasonShort) {
		fmt.Println("ask again after more than", e.Interactions, "interactions")
	}
	// Output:
	// 641 (432 to 849)
	// ask again after more than 2 interactions
}

func ExamplePredictor_Explain() {
	predictor, err := predict.Open("../testdata/format-2-outcomes")
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	wrong := predict.Interaction{Exercise: "q1", Correct: new(0.0)}
	history := predict.History{Interactions: slices.Repeat([]predict.Interaction{wrong}, 20)}
	explanations, err := predictor.Explain(context.Background(), []predict.History{history})
	if err != nil {
		log.Print(err)
		return
	}
	top := explanations[0].Factors[0]
	fmt.Printf("%s is %s, where %s is typical\n", top.Name, top.Value, top.Usual)
	// Output: correct is 0%, where 54% is typical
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
	answered := predict.Interaction{Exercise: "q1", Correct: new(1.0)}
	if _, err := session.Add(ctx, answered); err != nil {
		log.Print(err)
		return
	}
	chances, err := session.Chances(ctx, predict.Interaction{Exercise: "q2"}, predict.Interaction{Exercise: "q3"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.2f\n", chances)
	// Output: [0.65 0.52]
}
