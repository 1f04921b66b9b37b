package bench

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
	"github.com/edscore-go/edscore/internal/text/wordpiece"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// writeRandomScorer writes the model that the peers time: [CLS] through the pooler, to four classes.
func writeRandomScorer(dir string, config nn.BERTConfig, vocabulary []byte) error {
	pieces, err := wordpiece.New(vocabulary, wordpiece.Options{})
	if err != nil {
		return err
	}
	item := &answers.Item{
		Scale:    method.Scale{Levels: []string{"a", "b", "c", "d"}},
		Decision: answers.NetworkAlone(),
	}
	model := answers.Model{
		BERT:           config,
		Pooling:        answers.PoolCLS,
		MaxLength:      config.Positions,
		QuestionLength: 1,
		Outputs:        []int{len(item.Levels)},
		Items:          []*answers.Item{item},
		Tokenizer:      tokenizer.FromWordPiece(pieces),
	}
	weights, err := nn.Outline(1, func(root nn.Path) { model.NewNetwork(0, answers.SourcesUnder(root)) })
	if err != nil {
		return err
	}
	return model.Save(dir, []nn.Arrays{weights})
}

func (b BERT) score(ctx context.Context, model string, texts []string) (Timing, error) {
	options := []score.Option{sciedbert.WithDevice(b.Device), score.WithPrecision(b.Precision)}
	if b.Threads != 0 {
		options = append(options, score.WithThreads(b.Threads))
	}
	began := time.Now()
	scorer, err := sciedbert.Open(model, options...)
	opening := time.Since(began)
	if err != nil {
		return Timing{}, err
	}
	defer scorer.Close()
	var answers []sciedbert.Answer
	var pieces int64
	for _, text := range texts {
		answers = append(answers, sciedbert.Answer{Text: text})
		pieces += int64(len(strings.Fields(text))) + 2 // with [CLS] and [SEP]
	}
	var w stopwatch
	var waits []float64
	noWait := func() error { return nil } // a call returns only once its device is done
	if err := w.lap(noWait, 0); err != nil {
		return Timing{}, err
	}
	for pass := range int64(1 + b.Passes) {
		calls := slices.Collect(slices.Chunk(answers, b.Batch))
		if b.Callers > 0 {
			calls = slices.Collect(slices.Chunk(answers, 1))
		}
		var callers errgroup.Group
		callers.SetLimit(max(1, b.Callers))
		waits = make([]float64, len(calls))
		for i, call := range calls {
			callers.Go(func() error {
				began := time.Now()
				_, err := scorer.Score(ctx, call)
				waits[i] = float64(time.Since(began).Microseconds()) / 1000
				return err
			})
		}
		if err := callers.Wait(); err != nil {
			return Timing{}, err
		}
		if err := w.lap(noWait, (pass+1)*pieces); err != nil {
			return Timing{}, err
		}
	}
	t := w.timing(b.Steps)
	t.Work = w.work(b.Steps)
	t.Kernels = scorer.Info().Runtime.Kernels
	slices.Sort(waits)
	t.Open = float64(opening.Milliseconds())
	t.P50 = stat.Quantile(0.5, stat.Empirical, waits, nil)
	t.P99 = stat.Quantile(0.99, stat.Empirical, waits, nil)
	return t, nil
}
