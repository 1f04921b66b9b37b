package teach_test

import (
	"context"
	"fmt"
	"log"

	"github.com/edscore-go/edscore/sciedbert/teach"
)

func Example() {
	ctx := context.Background()
	// An app would open sentence-transformers/all-MiniLM-L6-v2.
	base, err := teach.OpenBase(ctx, "../testdata/tiny")
	if err != nil {
		log.Fatal(err)
	}
	defer base.Close()
	question, err := base.NewQuestion(teach.Spec{
		Wording:    "Why does the spoon get hot?",
		References: []string{"Metal conducts heat."},
		Scale:      teach.Scale{Low: 0, High: 1},
	})
	if err != nil {
		log.Fatal(err)
	}
	err = question.Add(ctx,
		teach.Answer{ID: "a1", Text: "The metal conducts the heat."},
		teach.Answer{ID: "a2", Text: "It is in a glass."},
	)
	if err != nil {
		log.Fatal(err)
	}
	if err := question.Mark(ctx, teach.Mark{ID: "a2", Score: "0"}); err != nil {
		log.Fatal(err)
	}
	scores, err := question.Scores(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range scores {
		fmt.Println(s.ID, s.Prediction, s.Marked, s.Review)
	}
	// Output:
	// a1 1 false true
	// a2 0 true false
}
