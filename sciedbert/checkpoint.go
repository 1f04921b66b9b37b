package sciedbert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// ErrUnavailable is wrapped by the error for a base that is not in the cache and could not be downloaded.
var ErrUnavailable = hub.ErrUnavailable

const (
	configFile      = "config.json"
	safetensorsFile = "model.safetensors"
	pytorchFile     = "pytorch_model.bin"
)

// checkpoint is an encoder as Hugging Face stores one: the base, or the outcome of a stage.
type checkpoint struct {
	architecture nn.Architecture
	// configJSON is the file that config came from.
	configJSON []byte
	config     nn.BERTConfig
	tokenizer  *tokenizer.Tokenizer
	weights    nn.BERTWeights
	// entailment is nil unless the weights have a classifier of it.
	entailment *entailment
	// key identifies the config, the tokenizer and the weights.
	key string
}

// Fetch returns the folder of a base: the base itself if it is a folder, and otherwise its place in
// Hugging Face's cache, where it is downloaded if need be. The logger, which may be nil, gets the progress.
func Fetch(ctx context.Context, base string, logger *slog.Logger) (dir string, err error) {
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	if dir, err = hub.Fetch(ctx, base, logDownload(base, logger)); err != nil {
		return "", fmt.Errorf("base: %w", err)
	}
	return dir, nil
}

// logDownload reports a file as it starts, and after every 20 MB.
func logDownload(name string, log *slog.Logger) func(string, int64, int64) {
	const (
		megabyte = 1e6
		every    = 20 * megabyte
	)
	next := map[string]int64{}
	return func(file string, done, total int64) {
		if done < next[file] {
			return
		}
		next[file] = done + every
		message := fmt.Sprintf("downloading %s of %s", file, name)
		if total > every {
			message += fmt.Sprintf(": %d of %d MB", done/megabyte, total/megabyte)
		}
		log.Info(message)
	}
}

func readCheckpoint(dir string, m Model) (b *checkpoint, err error) {
	b = &checkpoint{}
	files := os.DirFS(dir)
	if b.configJSON, err = fs.ReadFile(files, configFile); err != nil {
		return nil, err
	}
	if b.architecture, b.config, err = nn.ParseConfig(b.configJSON); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	if m.Dropout != nil {
		b.config.Dropout = *m.Dropout
		b.config.AttentionDropout = *m.Dropout
	}
	if b.tokenizer, err = answers.OpenTokenizer(files, m.Lowercase, b.config); err != nil {
		return nil, err
	}
	arrays, names, err := readWeights(dir)
	if err != nil {
		return nil, err
	}
	if b.weights, err = b.architecture.Import(arrays, b.config); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(names, ", "), err)
	}
	if b.entailment, err = findEntailment(b.configJSON, b.weights.Classifier); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	if b.entailment == nil { // A classifier of anything else is of no use.
		b.weights.Classifier = nil
	}
	if b.key, err = b.fingerprint(files, names); err != nil {
		return nil, err
	}
	return b, nil
}

// fingerprint identifies the config, the tokenizer and the named files of weights.
func (b *checkpoint) fingerprint(files fs.FS, names []string) (string, error) {
	identity := []any{b.config, b.tokenizer.Files()}
	for _, name := range names {
		sum, err := folder.Checksum(files, name)
		if err != nil {
			return "", err
		}
		identity = append(identity, sum)
	}
	return schedule.Fingerprint(identity...), nil
}

// readWeights reads model.safetensors, or else its shards, or else pytorch_model.bin.
// It also returns the names of the files.
func readWeights(dir string) (arrays nn.Arrays, names []string, err error) {
	names = []string{safetensorsFile}
	if _, err = os.Stat(filepath.Join(dir, safetensorsFile)); errors.Is(err, fs.ErrNotExist) {
		names, err = hub.Shards(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		arrays, err = weights.ReadPyTorch(filepath.Join(dir, pytorchFile))
		return arrays, []string{pytorchFile}, err
	} else if err != nil {
		return nil, nil, err
	}
	arrays = nn.Arrays{}
	for _, name := range names {
		shard, _, err := weights.Read(os.DirFS(dir), name)
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(arrays, shard)
	}
	return arrays, names, nil
}

// tokensPerGiB is about how many positions have activations that take 1 GiB in training, within limits that suit a CPU.
func (b *checkpoint) tokensPerGiB() int {
	const statesPerGiB = 9_500_000 // This counts one state for each layer and each unit of its width.
	return min(max(statesPerGiB/(b.config.Layers*b.config.Hidden), 256), 4096)
}

// save writes a folder that transformers loads, and that can be the base of another run.
func (b *checkpoint) save(dir string) error {
	config, err := b.exportedConfig()
	if err != nil {
		return err
	}
	settings := b.tokenizer.Files()[tokenizer.ConfigFile]
	if settings, err = tokenizer.WithSetting(settings, "model_max_length", b.config.Positions); err != nil {
		return err
	}
	files := answers.TokenizerFiles(b.tokenizer)
	files[tokenizer.ConfigFile] = folder.Bytes(settings)
	files[configFile] = folder.Bytes(config)
	files[safetensorsFile] = folder.Weights(b.architecture.Export(b.weights, b.config))
	return folder.Replace(dir, configFile, func(dir string) error {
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
	if err := json.Unmarshal(b.configJSON, &config); err != nil {
		return nil, err
	}
	stale := []string{"dtype", "torch_dtype", "_name_or_path", "tokenizer_class", "tie_word_embeddings"}
	if b.entailment == nil {
		stale = append(stale, "id2label", "label2id")
	}
	for _, key := range stale {
		delete(config, key)
	}
	config["architectures"] = []string{b.architecture.Class(b.weights)}
	config["pad_token_id"] = b.tokenizer.Special().Pad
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
