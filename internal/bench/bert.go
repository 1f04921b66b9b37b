package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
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
	// Threads, if set, limits scoring.
	Threads int `json:"threads,omitempty"`
	// Size names Base in the result.
	Size string `json:"size"`
	// Base is a checkpoint's config.json. An empty object is BERT-base.
	Base string `json:"-"`
}

// Sizes has the config.json of each size that the peers time.
var Sizes = map[string]string{
	"base":   `{}`,
	"minilm": `{"num_hidden_layers": 6, "hidden_size": 384, "intermediate_size": 1536}`,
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
	architecture, config, err := nn.ParseConfig([]byte(b.Base))
	if err != nil {
		return Timing{}, err
	}
	words, vocabulary := randomVocabulary(config.Vocabulary)
	rng := seed.Rand(1, "bench")
	texts := func(n int) []string { return randomTexts(rng, words, n) }
	if b.Job == "score" {
		if err := writeRandomScorer(dir, config, vocabulary); err != nil {
			return Timing{}, err
		}
		return b.score(ctx, dir, texts(b.Batch*b.Steps))
	}
	if err := writeRandomBERT(dir, architecture, config, vocabulary); err != nil {
		return Timing{}, err
	}
	scored := func(n int) (answers []sciedbert.Scored) {
		for i, text := range texts(n) {
			answers = append(answers, sciedbert.Scored{Answer: sciedbert.Answer{Text: text}, Score: fmt.Sprint(i % 4)})
		}
		return answers
	}
	n := b.Batch * b.Steps
	data := sciedbert.Data{Train: scored(12), Test: scored(4)}
	settings := sciedbert.Config{
		Preset:   "paper",
		Base:     dir,
		Model:    sciedbert.Model{Window: 256},
		Finetune: sciedbert.Finetune{Steps: 1, Batch: b.Batch},
		Split:    sciedbert.Split{Validation: 1e-6}, // too few to stop early on, so no step validates
	}
	if b.Job == "mlm" {
		stage := training.Stage{Objective: pretrain.MLM{}, Steps: b.stageSteps(), Batch: b.Batch}
		settings.Pretrain = []sciedbert.Stage{{Stage: stage, Corpus: texts(withHeldOut(n))}}
	} else {
		data.Train = scored(n)
		settings.Finetune.Steps = b.stageSteps()
	}
	return b.timeTraining(ctx, func(ctx context.Context, o training.Options) error {
		_, err := sciedbert.Train(ctx, data, settings, o)
		return err
	})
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

// randomVocabulary returns the words of a vocabulary with so many entries, and its vocab.txt.
func randomVocabulary(size int) (words []string, file []byte) {
	special := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for i := range size - len(special) {
		words = append(words, fmt.Sprint("w", i))
	}
	return words, []byte(strings.Join(append(special, words...), "\n"))
}

// writeRandomBERT writes a checkpoint with an MLM head, so that no step is spent warming one up.
func writeRandomBERT(dir string, architecture nn.Architecture, config nn.BERTConfig, vocabulary []byte) error {
	all, err := nn.Outline(1, func(root nn.Path) {
		bert := nn.NewBERT(root.Sub("encoder"), config, 1)
		nn.NewMLMHead(root.Sub("head"), bert.BERTEmbedding, config, config.Hidden, nil)
	})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(config)
	if err != nil {
		return err
	}
	weights := nn.BERTWeights{Encoder: nn.Below(all, "encoder."), Head: nn.Below(all, "head.")}
	for name, content := range map[string]folder.Content{
		"config.json":       folder.Bytes(encoded),
		"model.safetensors": folder.Weights(architecture.Export(weights, config)),
		"vocab.txt":         folder.Bytes(vocabulary),
	} {
		if _, err := folder.WriteFile(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return nil
}
