package sciedbert

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/text/wordpiece"
)

// ErrUnavailable is wrapped by the error for a base that is not in the cache and could not be downloaded.
var ErrUnavailable = hub.ErrUnavailable

const (
	configFile      = "config.json"
	safetensorsFile = "model.safetensors"
	pytorchFile     = "pytorch_model.bin"
)

// checkpoint is a BERT as Hugging Face stores one: the base, or the outcome of a stage.
type checkpoint struct {
	config    nn.BERTConfig
	tokenizer *wordpiece.Tokenizer
	weights   nn.BERTWeights
	// key identifies all three.
	key string
}

// Fetch returns the folder of a base: the base itself if it is a folder, and otherwise its place in
// Hugging Face's cache, where it is downloaded if need be. The logger, which may be nil, gets the progress.
func Fetch(ctx context.Context, base string, logger *slog.Logger) (dir string, err error) {
	if dir, err = hub.Fetch(ctx, base, logDownload(base, cmp.Or(logger, slog.New(slog.DiscardHandler)))); err != nil {
		return "", fmt.Errorf("base: %w", err)
	}
	return dir, nil
}

// logDownload reports a file as it starts, and after every 20 MB.
func logDownload(name string, log *slog.Logger) func(string, int64, int64) {
	const megabyte, every = 1e6, 20e6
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

func readCheckpoint(dir string, m Model) (*checkpoint, error) {
	b, files := &checkpoint{}, os.DirFS(dir)
	encoded, err := fs.ReadFile(files, configFile)
	if err != nil {
		return nil, err
	}
	if b.config, err = nn.ParseBERTConfig(encoded); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	if m.Dropout != nil {
		b.config.Dropout, b.config.AttentionDropout = *m.Dropout, *m.Dropout
	}
	if b.tokenizer, err = answers.OpenTokenizer(files, m.Lowercase, b.config); err != nil {
		return nil, err
	}
	name := safetensorsFile
	arrays, _, err := weights.Read(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		name = pytorchFile
		arrays, err = weights.ReadPyTorch(filepath.Join(dir, name))
	}
	if err != nil {
		return nil, err
	}
	if b.weights, err = nn.ImportBERT(arrays, b.config); err == nil {
		err = b.weights.Check(b.config)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	sum, err := folder.Checksum(files, name)
	b.key = schedule.Fingerprint(b.config, b.tokenizer.Files(), sum)
	return b, err
}

// tokensPerGiB is about how many positions have activations in the encoder that take 1 GiB, within limits that suit a CPU.
func (b *checkpoint) tokensPerGiB() int {
	return min(max(9_500_000/(b.config.Layers*b.config.Hidden), 256), 4096)
}

// save writes a folder that transformers loads, and that can be the base of another run.
func (b *checkpoint) save(dir string) error {
	architecture := "BertModel"
	if b.weights.Head != nil {
		architecture = "BertForMaskedLM"
	}
	config, err := json.MarshalIndent(struct {
		Architectures []string `json:"architectures"`
		ModelType     string   `json:"model_type"`
		Pad           int32    `json:"pad_token_id"`
		nn.BERTConfig
	}{[]string{architecture}, "bert", b.tokenizer.Special().Pad, b.config}, "", "  ")
	if err != nil {
		return err
	}
	files := answers.TokenizerFiles(b.tokenizer)
	files[configFile], files[safetensorsFile] = folder.Bytes(append(config, '\n')), folder.Weights(b.weights.Export())
	return folder.Replace(dir, configFile, func(dir string) error {
		for name, content := range files {
			if _, err := folder.WriteFile(filepath.Join(dir, name), content); err != nil {
				return err
			}
		}
		return nil
	})
}
