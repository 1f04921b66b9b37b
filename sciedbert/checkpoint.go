package sciedbert

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// ErrUnavailable is wrapped by the error for a base that is not in the cache and could not be downloaded.
var ErrUnavailable = hub.ErrUnavailable

// checkpoint is an encoder as Hugging Face stores one: the base, or the outcome of a stage.
type checkpoint struct {
	pretrained.Encoder
	// entailment is nil unless the weights have a classifier of it.
	entailment *entailment
	// key identifies the config, the tokenizer and the weights.
	key string
}

// Fetch returns the folder of a base: the base itself if it is a folder, and otherwise its place in
// Hugging Face's cache, where it is downloaded if need be. The logger, which may be nil, gets the progress.
func Fetch(ctx context.Context, base string, logger *slog.Logger) (dir string, err error) {
	return pretrained.Fetch(ctx, base, logger)
}

func readCheckpoint(dir string, m Model) (*checkpoint, error) {
	read, err := pretrained.Read(dir, m.Lowercase)
	if err != nil {
		return nil, err
	}
	b := &checkpoint{Encoder: *read}
	if m.Dropout != nil {
		b.Config.Dropout = *m.Dropout
		b.Config.AttentionDropout = *m.Dropout
	}
	if b.entailment, err = findEntailment(b.ConfigJSON, b.Weights.Classifier); err != nil {
		return nil, fmt.Errorf("%s: %w", pretrained.ConfigFile, err)
	}
	if b.entailment == nil { // A classifier of anything else is of no use.
		b.Weights.Classifier = nil
	}
	if b.key, err = b.fingerprint(os.DirFS(dir), b.Files); err != nil {
		return nil, err
	}
	return b, nil
}

// fingerprint identifies the config, the tokenizer and the named files of weights.
func (b *checkpoint) fingerprint(files fs.FS, names []string) (string, error) {
	identity := []any{b.Config, b.Tokenizer.Files()}
	for _, name := range names {
		sum, err := folder.Checksum(files, name)
		if err != nil {
			return "", err
		}
		identity = append(identity, sum)
	}
	return schedule.Fingerprint(identity...), nil
}

// tokensPerGiB is about how many positions have activations that take 1 GiB in training, within limits that suit a CPU.
func (b *checkpoint) tokensPerGiB() int {
	const statesPerGiB = 9_500_000 // This counts one state for each layer and each unit of its width.
	return min(max(statesPerGiB/(b.Config.Layers*b.Config.Hidden), 256), 4096)
}

// save writes a folder that transformers loads, and that can be the base of another run.
func (b *checkpoint) save(dir string) error {
	config, err := b.exportedConfig()
	if err != nil {
		return err
	}
	settings := b.Tokenizer.Files()[tokenizer.ConfigFile]
	if settings, err = tokenizer.WithSetting(settings, "model_max_length", b.Config.Positions); err != nil {
		return err
	}
	files := answers.TokenizerFiles(b.Tokenizer)
	files[tokenizer.ConfigFile] = folder.Bytes(settings)
	files[pretrained.ConfigFile] = folder.Bytes(config)
	files[pretrained.SafetensorsFile] = folder.Weights(b.Architecture.Export(b.Weights, b.Config))
	return folder.Replace(dir, pretrained.ConfigFile, func(dir string) error {
		for name, content := range files {
			if _, err := folder.WriteFile(filepath.Join(dir, name), content); err != nil {
				return err
			}
		}
		return nil
	})
}

// exportedConfig returns the base's config.json, without what no longer holds: any task but entailment, its
// precision, its path and its tokenizer's class.
func (b *checkpoint) exportedConfig() ([]byte, error) {
	config := map[string]any{"model_type": "bert"}
	if err := json.Unmarshal(b.ConfigJSON, &config); err != nil {
		return nil, err
	}
	stale := []string{"dtype", "torch_dtype", "_name_or_path", "tokenizer_class", "tie_word_embeddings"}
	if b.entailment == nil {
		stale = append(stale, "id2label", "label2id")
	}
	for _, key := range stale {
		delete(config, key)
	}
	config["architectures"] = []string{b.Architecture.Class(b.Weights)}
	config["pad_token_id"] = b.Tokenizer.Special().Pad
	encoded, err := json.MarshalIndent(config, "", "  ")
	return append(encoded, '\n'), err
}

// readBase reads a base, which it first downloads if need be.
func readBase(ctx context.Context, base string, m Model, logger *slog.Logger) (*checkpoint, error) {
	dir, err := Fetch(ctx, base, logger)
	if err != nil {
		return nil, err
	}
	b, err := readCheckpoint(dir, m)
	if err != nil {
		return nil, fmt.Errorf("base: %s: %w", base, err)
	}
	return b, nil
}
