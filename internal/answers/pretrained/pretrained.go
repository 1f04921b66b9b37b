// Package pretrained reads an encoder as Hugging Face stores one.
package pretrained

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// The names of an encoder's files.
const (
	ConfigFile      = "config.json"
	SafetensorsFile = "model.safetensors"
	PyTorchFile     = "pytorch_model.bin"
)

// Encoder is the contents of its folder.
type Encoder struct {
	Architecture nn.Architecture
	// ConfigJSON is the file that Config came from.
	ConfigJSON []byte
	Config     nn.BERTConfig
	Tokenizer  *tokenizer.Tokenizer
	Weights    nn.BERTWeights
	// Files names those that the weights came from.
	Files []string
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

// Read reads a folder. lowercase, if set, overrides the tokenizer's casing.
func Read(dir string, lowercase *bool) (e *Encoder, err error) {
	e = &Encoder{}
	files := os.DirFS(dir)
	if e.ConfigJSON, err = fs.ReadFile(files, ConfigFile); err != nil {
		return nil, err
	}
	if e.Architecture, e.Config, err = nn.ParseConfig(e.ConfigJSON); err != nil {
		return nil, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	if e.Tokenizer, err = answers.OpenTokenizer(files, lowercase, e.Config); err != nil {
		return nil, err
	}
	arrays, names, err := readWeights(dir)
	if err != nil {
		return nil, err
	}
	e.Files = names
	if e.Weights, err = e.Architecture.Import(arrays, e.Config); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(names, ", "), err)
	}
	return e, nil
}

// Frozen returns its weights as a model keeps them for ideas.
func (e *Encoder) Frozen() nn.Arrays {
	arrays := nn.Arrays{}
	nn.Put(arrays, "bert.", e.Weights.Encoder)
	return arrays
}

// Reader puts it on a device. The reader's model has that one encoder, and no items.
func (e *Encoder) Reader(device ml.Device) (answers.Reader, error) {
	m := &answers.Model{
		BERT:           e.Config,
		Pooling:        answers.PoolMean,
		MaxLength:      e.Config.Positions,
		QuestionLength: answers.UsualQuestionLength,
		Outputs:        []int{0},
		Tokenizer:      e.Tokenizer,
	}
	params := nn.NewParams(device, 0)
	network := m.NewNetwork(0, answers.SourcesUnder(params.Root().In(device.Precision()).From(e.Frozen())))
	reader := answers.Reader{
		Model:    m,
		Network:  network,
		Runner:   device,
		PartSize: device.PartSize(answers.TokensPerGiB),
	}
	return reader, params.Err()
}

// readWeights reads model.safetensors, or else its shards, or else pytorch_model.bin.
// It also returns the names of the files.
func readWeights(dir string) (arrays nn.Arrays, names []string, err error) {
	names = []string{SafetensorsFile}
	if _, err = os.Stat(filepath.Join(dir, SafetensorsFile)); errors.Is(err, fs.ErrNotExist) {
		names, err = hub.Shards(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		arrays, err = weights.ReadPyTorch(filepath.Join(dir, PyTorchFile))
		return arrays, []string{PyTorchFile}, err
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
