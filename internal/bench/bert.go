package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

// BERT is the paper's plain method on a BERT with random weights, and answers of about 45 word pieces.
type BERT struct {
	Settings
	// Job is "mlm", "finetune" or "score".
	Job string `json:"job"`
	// Callers, if set, has so many goroutines each score one answer at a time.
	Callers int `json:"callers"`
	// Base is a checkpoint's config.json. An empty object is BERT-base.
	Base string `json:"-"`
}

// Run times it.
func (b BERT) Run(ctx context.Context) (Timing, error) {
	return b.measure(func() (Timing, error) { return b.run(ctx) })
}

func (b BERT) run(ctx context.Context) (Timing, error) {
	dir, err := os.MkdirTemp("", "edscore-bench-")
	if err != nil {
		return Timing{}, err
	}
	defer os.RemoveAll(dir)
	words, err := writeRandomBERT(dir, b.Base)
	if err != nil {
		return Timing{}, err
	}
	rng := seed.Rand(1, "bench")
	texts := func(n int) []string { return randomTexts(rng, words, n) }
	scored := func(n int) (answers []sciedbert.Scored) {
		for i, text := range texts(n) {
			answers = append(answers, sciedbert.Scored{Answer: sciedbert.Answer{Text: text}, Score: fmt.Sprint(i % 4)})
		}
		return answers
	}
	n, data := b.Batch*b.Steps, sciedbert.Data{Train: scored(12), Test: scored(4)}
	config := sciedbert.Config{
		Preset: "paper", Base: dir, Model: sciedbert.Model{Window: 256}, Finetune: sciedbert.Finetune{Steps: 1, Batch: b.Batch},
		Split: sciedbert.Split{Validation: 1e-6}, // too few to stop early on, so no step validates
	}
	switch b.Job {
	case "mlm":
		stage := training.Stage{Objective: pretrain.MLM{}, Steps: b.stageSteps(), Batch: b.Batch}
		config.Pretrain = []sciedbert.Stage{{Stage: stage, Corpus: texts(withHeldOut(n))}}
	case "finetune":
		data.Train, config.Finetune.Steps = scored(n), b.stageSteps()
	default:
		result, err := sciedbert.Train(ctx, data, config, training.Options{Device: b.Device})
		if err != nil {
			return Timing{}, err
		}
		model := filepath.Join(dir, "model")
		if err := result.Save(model); err != nil {
			return Timing{}, err
		}
		return b.score(ctx, model, texts(n))
	}
	return b.timeTraining(ctx, func(ctx context.Context, o training.Options) error {
		_, err := sciedbert.Train(ctx, data, config, o)
		return err
	})
}

func (b BERT) score(ctx context.Context, model string, texts []string) (Timing, error) {
	began := time.Now()
	scorer, err := sciedbert.Open(model, sciedbert.WithDevice(b.Device), sciedbert.WithPrecision(b.Precision))
	opening := time.Since(began)
	if err != nil {
		return Timing{}, err
	}
	defer scorer.Close()
	var answers []sciedbert.Answer
	var pieces int64
	for _, text := range texts {
		answers, pieces = append(answers, sciedbert.Answer{Text: text}), pieces+int64(len(strings.Fields(text)))+2
	}
	var w stopwatch
	var waits []float64
	if err := w.lap(torch.CPU, 0); err != nil { // a call returns only once its device is done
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
		if err := w.lap(torch.CPU, (pass+1)*pieces); err != nil {
			return Timing{}, err
		}
	}
	t := w.timing(b.Steps)
	t.Work = w.work(b.Steps)
	slices.Sort(waits)
	t.Open, t.P50, t.P99 = float64(opening.Milliseconds()), stat.Quantile(0.5, stat.Empirical, waits, nil), stat.Quantile(0.99, stat.Empirical, waits, nil)
	return t, nil
}

// randomTexts makes answers whose lengths, with [CLS] and [SEP], are log-normal from 8 to 256.
func randomTexts(rng *rand.Rand, words []string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		chosen := make([]string, logNormal(rng, 45, 0.6, 8, 256)-2)
		for j := range chosen {
			chosen[j] = words[rng.IntN(len(words))]
		}
		texts[i] = strings.Join(chosen, " ")
	}
	return texts
}

// writeRandomBERT writes a checkpoint with an MLM head, so that no step is spent warming one up. It returns its words.
func writeRandomBERT(dir, configJSON string) (words []string, err error) {
	config, err := nn.ParseBERTConfig([]byte(configJSON))
	if err != nil {
		return nil, err
	}
	special := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for i := range config.Vocabulary - len(special) {
		words = append(words, fmt.Sprint("w", i))
	}
	var arrays nn.Arrays
	err = torch.Do(func() error {
		params := nn.NewParams(torch.CPU, 1)
		defer params.Free()
		bert := nn.NewBERT(params.Root().Sub("encoder"), config, 1)
		nn.NewMLMHead(params.Root().Sub("head"), bert.BERTEmbedding, config, config.Hidden, nil)
		all := params.Arrays()
		arrays = nn.BERTWeights{Encoder: nn.Below(all, "encoder."), Head: nn.Below(all, "head.")}.Export()
		return nil
	})
	for name, content := range map[string]folder.Content{
		"config.json": folder.Bytes([]byte(configJSON)), "model.safetensors": folder.Weights(arrays),
		"vocab.txt": folder.Bytes([]byte(strings.Join(append(special, words...), "\n"))),
	} {
		if err == nil {
			_, err = folder.WriteFile(filepath.Join(dir, name), content)
		}
	}
	return words, err
}
