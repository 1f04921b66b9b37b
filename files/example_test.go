package files_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/edscore-go/edscore/files"
	"github.com/edscore-go/edscore/sciedbert/score"
)

func ExampleAnswers() {
	scorer, err := score.Open("../sciedbert/testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()
	ctx := context.Background()

	options := files.Options{Set: []string{"data.columns.text=Reply", "data.columns.id=Answer ID"}}
	answers, err := files.Answers(ctx, scorer, options, "testdata/answers.csv")
	if err != nil {
		log.Print(err)
		return
	}
	for _, a := range answers {
		scores, err := scorer.Score(ctx, []score.Answer{a.Answer})
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(a.ID, scores[0].Prediction)
	}
	// Output:
	// a1 2
	// a2 0
}

func ExampleHistories() {
	options := files.Options{Warn: func(message string) { fmt.Println(filepath.ToSlash(message)) }}
	histories, err := files.Histories(context.Background(), nil, options, "testdata/log.csv")
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range histories {
		fmt.Println(h.Student, len(h.Interactions))
	}
	// Output:
	// testdata/log.csv:4: dropped this row: no student
	// ana 2
	// ben 1
}
