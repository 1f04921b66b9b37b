package teach

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/serving"
)

// ErrClosed is the error of a call that needs the encoder after [Base.Close].
var ErrClosed = ml.ErrClosed

// Base is a frozen encoder, which any number of questions share. It is safe for concurrent use.
type Base struct {
	encoder *pretrained.Encoder
	device  ml.Device
	reader  answers.Reader
	// states has what the encoder made of recent texts, and readings what recent questions made of their answers.
	states   *cache[string, ideas.States]
	readings *cache[uint64, *reading]
	// questions counts those that have been made, and so numbers them.
	questions atomic.Uint64
}

// Option adjusts [OpenBase].
type Option func(*options)

type options struct {
	serving.Settings
	memory int
}

// WithThreads sets the most threads that run the encoder at once, for all questions together. The default is
// GOMAXPROCS.
func WithThreads(n int) Option { return func(o *options) { o.Threads = &n } }

// WithLogger has a logger told of the progress of a download.
func WithLogger(logger *slog.Logger) Option { return func(o *options) { o.Logger = logger } }

// WithMemory sets about how many bytes hold what was worked out for recent questions. The default is 512 MB.
// A question that has dropped out reads its answers again, and gives the same results.
func WithMemory(bytes int) Option { return func(o *options) { o.memory = bytes } }

// OpenBase loads an encoder: a folder, or a Hugging Face name such as sentence-transformers/all-MiniLM-L6-v2, which
// it downloads if that is not in the cache.
func OpenBase(ctx context.Context, name string, opts ...Option) (*Base, error) {
	o := options{memory: 512 << 20}
	for _, option := range opts {
		option(&o)
	}
	dir, err := pretrained.Fetch(ctx, name, o.Logger)
	if err != nil {
		return nil, err
	}
	b := &Base{states: newCache[string, ideas.States](o.memory / 2), readings: newCache[uint64, *reading](o.memory / 2)}
	b.device, err = o.Load(func(device ml.Device) (err error) {
		if b.encoder, err = pretrained.Read(dir, nil); err == nil {
			b.reader, err = b.encoder.Reader(device)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("base: %s: %w", name, err)
	}
	return b, nil
}

// Close waits for the work in progress and frees the encoder. Its questions can still be changed and marshalled.
func (b *Base) Close() error {
	b.device.Close()
	return nil
}

// statesOf has the encoder read the texts that it hasn't read lately.
func (b *Base) statesOf(ctx context.Context, texts []string) ([]ideas.States, error) {
	states := lists.Map(texts, b.states.get)
	unread := lists.Filter(stats.Indexes(len(texts)), func(i int) bool { return states[i] == nil })
	fresh, err := b.reader.StatesOf(ctx, stats.Pick(texts, unread))
	if err != nil {
		return nil, err
	}
	for k, i := range unread {
		states[i] = fresh[k]
		b.states.put(texts[i], fresh[k], len(texts[i])+4*len(fresh[k]))
	}
	return states, nil
}
