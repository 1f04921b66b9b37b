// Diagnostic measures how well chosen and random exercises predict a test score.
//
// Usage: diagnostic FOLDER, which has the log.csv.gz and scores.csv of an exam in which everyone answered everything.
// Each fifth of the students is tested on a model of the rest.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/training"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// way is one of giving a student some exercises. It is told how many they have answered, and returns false to stop.
type way struct {
	name     string
	isChosen bool
	goesOn   func(answered int, d predict.Diagnosis) bool

	misses, held, lengths, predictMisses []float64
}

func upTo(count int) func(int, predict.Diagnosis) bool {
	return func(answered int, _ predict.Diagnosis) bool { return answered < count }
}

func main() {
	const folds = 5
	if len(os.Args) != 2 {
		log.Fatal("usage: diagnostic FOLDER")
	}
	ctx := context.Background()
	files := input.Data{Log: []string{"log.csv.gz"}, Scores: []string{"scores.csv"}}.Resolve(filepath.Clean(os.Args[1]))
	answers, _, err := input.ReadLog(ctx, files, slog.Default(), dpa.OpenLog)
	scores := must(input.ReadOutcomes(ctx, must(files, err), false, nil)).Scores
	ways := []*way{
		{name: "20 chosen", isChosen: true, goesOn: upTo(20)},
		{name: "chosen until done", isChosen: true, goesOn: func(_ int, d predict.Diagnosis) bool { return !d.Done }},
		{name: "20 random", goesOn: upTo(20)},
		{name: "30 random", goesOn: upTo(30)},
		{name: "40 random", goesOn: upTo(40)},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for fold := range folds {
		data := dpa.Data{Log: answers}
		for i, score := range scores {
			score.Fold = ""
			if i%folds == fold {
				data.Test = append(data.Test, score)
			} else {
				data.Scores = append(data.Scores, score)
			}
		}
		predictor := train(ctx, data)
		for _, score := range data.Test {
			for _, w := range ways {
				w.try(ctx, predictor, answers.History(score.Student), score.Value, rng)
			}
		}
		_ = predictor.Close()
	}
	fmt.Println("exercises,answers,mae,coverage,mae_of_predict")
	for _, w := range ways {
		fmt.Printf(
			"%s,%.1f,%.2f,%.3f,%.2f\n",
			w.name,
			stat.Mean(
				w.lengths,
				nil,
			),
			stat.Mean(w.misses, nil),
			stat.Mean(w.held, nil),
			stat.Mean(w.predictMisses, nil),
		)
	}
}

// train leaves out the networks, which a diagnostic doesn't use.
func train(ctx context.Context, data dpa.Data) *predict.Predictor {
	config := dpa.Config{Finetune: dpa.Finetune{Ship: dpa.ShipBaseline}}
	dir := must(os.MkdirTemp("", "diagnostic"))
	defer os.RemoveAll(dir)
	must(0, must(dpa.Train(ctx, data, config, training.Options{})).Save(dir))
	return must(predict.Open(dir))
}

func (w *way) try(ctx context.Context, p *predict.Predictor, h predict.History, score float64, rng *rand.Rand) {
	rows := h.Interactions
	byExercise := lists.GroupBy(rows, func(x predict.Interaction) string { return x.Exercise })
	order := rng.Perm(len(rows))
	session := must(p.NewSession(ctx))
	h.Interactions = nil
	d := must(session.Choose(predict.GoalScore, 1, rows...))
	for w.goesOn(len(h.Interactions), d) {
		row := rows[order[len(h.Interactions)]]
		if w.isChosen {
			row = byExercise[d.Choices[0].Exercise][0]
		}
		h.Interactions = append(h.Interactions, row)
		must(session.Add(ctx, row))
		d = must(session.Choose(predict.GoalScore, 1, rows...))
	}
	w.lengths = append(w.lengths, float64(len(h.Interactions)))
	w.misses = append(w.misses, math.Abs(d.Score.Value-score))
	w.held = append(w.held, stats.Indicator(d.Score.Low <= score && score <= d.Score.High))
	w.predictMisses = append(w.predictMisses, math.Abs(must(p.Predict(ctx, []predict.History{h}))[0].Value-score))
}
