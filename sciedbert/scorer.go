package sciedbert

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

// ErrClosed is the error of a call after [Scorer.Close].
var ErrClosed = torch.ErrClosed

// answersAtOnce bounds the answers that a call holds in encoded form.
const answersAtOnce = 512

// Scorer scores answers with a saved model. It is safe for concurrent use.
type Scorer struct {
	model    *model
	networks []network
	params   *nn.Params
	pool     *torch.Pool
	batcher  *batcher
}

// Option adjusts [Open] and [OpenFS].
type Option func(*openSettings)

type openSettings struct {
	device, precision string
	workers           int
	logger            *slog.Logger
}

// WithDevice scores on "auto" (the default), "cpu", "cuda" or "cuda:N".
func WithDevice(name string) Option { return func(s *openSettings) { s.device = name } }

// WithPrecision scores in "fp32" (the default), or rounds the encoder's weights and activations to "bf16" or "int8".
// bf16 is meant for a GPU. int8 takes less time and memory on a CPU with AVX-512 VNNI; elsewhere it gives the same
// scores more slowly.
func WithPrecision(name string) Option { return func(s *openSettings) { s.precision = name } }

// WithWorkers sets how many batches are scored at once. By default they and libtorch's threads fill the cores.
func WithWorkers(n int) Option { return func(s *openSettings) { s.workers = n } }

// WithLogger names a logger for the warning that one of the device's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) Option { return func(s *openSettings) { s.logger = logger } }

// Open loads the model in a folder.
func Open(dir string, options ...Option) (*Scorer, error) {
	s, err := OpenFS(os.DirFS(dir), options...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return s, nil
}

// OpenFS loads the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...Option) (*Scorer, error) {
	settings := openSettings{precision: "fp32", workers: torch.Workers()}
	for _, option := range options {
		option(&settings)
	}
	if settings.workers < 1 {
		return nil, fmt.Errorf("a scorer needs at least one worker, not %d", settings.workers)
	}
	precision, err := nn.ParsePrecision(settings.precision)
	if err != nil {
		return nil, err
	}
	device, err := torch.ParseDevice(settings.device)
	if err != nil {
		return nil, err
	}
	device.WarnOfFailures(settings.logger)
	s := &Scorer{params: nn.NewParams(device, 0)}
	s.params.Precision = precision
	if s.model, err = readModel(fsys); err != nil {
		return nil, err
	}
	s.pool = torch.NewPool(settings.workers)
	for encoder := range s.model.Outputs {
		if err := s.pool.Do(context.Background(), func() error { return s.load(fsys, encoder) }); err != nil {
			s.pool.Close(s.params.Free)
			return nil, err
		}
	}
	if precision != nn.FP32 || device != torch.CPU {
		torch.ReleaseMemory() // that of the weights as they were read
	}
	s.batcher = newBatcher(settings.workers, s.fill)
	return s, nil
}

func (s *Scorer) load(fsys fs.FS, encoder int) error {
	root, err := s.params.Root().Faster(0).FromFile(fsys, encoderFile(encoder))
	if err != nil {
		return err
	}
	s.networks = append(s.networks, s.model.newNetwork(s.params.Device, encoder, startAt(root)))
	if err := s.params.Err(); err != nil {
		return fmt.Errorf("%s: %w", encoderFile(encoder), err)
	}
	return nil
}

// Score returns a score for each answer, in order. An answer that is empty, too long or
// to an unknown item is not an error: its own score has a note. If ctx is cancelled, Score
// returns after the batch in progress. Small calls from many goroutines share batches.
func (s *Scorer) Score(ctx context.Context, answers []Answer) ([]Score, error) {
	if s.batcher.closed.Err() != nil {
		return nil, ErrClosed
	}
	scores := make([]Score, 0, len(answers))
	for some := range slices.Chunk(answers, answersAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		readings := s.model.read(some)
		if err := s.batcher.do(ctx, readings); err != nil {
			return nil, err
		}
		for i, a := range some {
			scores = append(scores, s.model.judge(a, readings[i]))
		}
	}
	return scores, nil
}

func (s *Scorer) fill(ctx context.Context, readings []reading) error {
	for encoder, n := range s.networks {
		if err := n.fill(ctx, s.pool.Do, encoder, readings); err != nil {
			return err
		}
	}
	return nil
}

// Items lists the questions that the model scores.
func (s *Scorer) Items() []Item { return s.model.items() }

// Close waits for the batches in progress and frees the model. It may be called more than once.
func (s *Scorer) Close() error {
	s.batcher.stop()
	s.pool.Close(s.params.Free)
	return nil
}
