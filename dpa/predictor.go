package dpa

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// Estimate is a predicted score.
type Estimate struct {
	Value float64
	// Low to High holds the true score as often as the model's interval level says, 90% by default.
	Low, High float64
	// Interactions is the number that were read.
	Interactions int
	// Note says what was unusual about the history, if anything.
	Note string
}

// ErrClosed is the error of a call after [Predictor.Close].
var ErrClosed = torch.ErrClosed

// Predictor predicts scores with a saved model. It is safe for concurrent use.
type Predictor struct {
	manifest manifest
	params   *nn.Params
	frozen   encoder
	networks []network
	pool     *torch.Pool
}

// Option changes how a model is opened.
type Option func(*openOptions)

type openOptions struct {
	device  string
	workers int
	logger  *slog.Logger
}

// WithDevice runs the model on "auto" (the default), "cpu", "cuda" or "cuda:N".
func WithDevice(device string) Option { return func(o *openOptions) { o.device = device } }

// WithWorkers sets how many batches are run at once. By default they and libtorch's threads fill the cores.
func WithWorkers(n int) Option { return func(o *openOptions) { o.workers = n } }

// WithLogger names a logger for the warning that one of the device's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) Option { return func(o *openOptions) { o.logger = logger } }

// Open loads the model that [Result.Save] wrote to dir.
func Open(dir string, options ...Option) (*Predictor, error) {
	p, err := OpenFS(os.DirFS(dir), options...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return p, nil
}

// OpenFS loads the model at the root of fsys.
func OpenFS(fsys fs.FS, options ...Option) (*Predictor, error) {
	o := openOptions{workers: torch.Workers()}
	for _, option := range options {
		option(&o)
	}
	if o.workers < 1 {
		return nil, fmt.Errorf("a predictor needs at least one worker, not %d", o.workers)
	}
	device, err := torch.ParseDevice(o.device)
	if err != nil {
		return nil, err
	}
	device.WarnOfFailures(o.logger)
	p := &Predictor{params: nn.NewParams(device, 0)}
	if err := folder.ReadModel(fsys, kind, &p.manifest); err != nil {
		return nil, err
	}
	if err := p.manifest.check(); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", folder.Manifest, err)
	}
	p.pool = torch.NewPool(o.workers)
	if err := p.pool.Do(context.Background(), func() error { return p.build(fsys) }); err != nil {
		p.pool.Close(p.params.Free)
		return nil, err
	}
	return p, nil
}

func (p *Predictor) build(fsys fs.FS) error {
	root, err := p.params.Root().FromFile(fsys, weightsFile)
	if err != nil {
		return err
	}
	m := p.manifest
	schema := m.Codebook.schema(m.Window)
	if m.FrozenInputs != nil {
		p.frozen = newEncoder(root.Sub(frozenName), m.Tower, schema, m.FrozenInputs)
	}
	for k := range m.Members {
		at := root.Sub("member", k)
		p.networks = append(p.networks, newNetwork(newEncoder(at.Sub("encoder"), m.Tower, schema, m.Inputs), at.Sub("head")))
	}
	return p.params.Err()
}

// Close waits for the batches in progress and frees the model. Later calls of Predict fail.
func (p *Predictor) Close() error {
	p.pool.Close(p.params.Free)
	return nil
}

// Predict estimates a score for each history, in order. An estimate doesn't depend on the
// other histories. One that is empty, too long, or has unseen exercises gets an answer and a note.
func (p *Predictor) Predict(ctx context.Context, histories []History) ([]Estimate, error) {
	for _, h := range histories {
		if err := h.check(); err != nil {
			return nil, err
		}
	}
	m, estimates := p.manifest, make([]Estimate, 0, len(histories))
	for _, chunk := range train.Chunks(len(histories), p.networks[0].partSize, func(i int) int { return min(m.Window, len(histories[i].Interactions)+1) }) {
		var batch examples
		var notes []string
		for _, h := range histories[chunk[0]:chunk[1]] {
			past, untimed := before(h.Interactions, h.TakenAt)
			batch.add(m.Codebook, past, m.Window, h.TakenAt)
			notes = append(notes, m.note(past, untimed, &batch))
		}
		var values []float64
		if err := p.pool.Do(ctx, func() error { values = p.values(batch); return nil }); err != nil {
			return nil, err
		}
		for i, value := range values {
			e := m.Calibration.estimate(value, batch.length(i))
			e.Note = notes[i]
			estimates = append(estimates, e)
		}
	}
	return estimates, nil
}

// values returns the mean of the members' predictions.
func (p *Predictor) values(batch examples) []float64 {
	values, pooled := make([]float64, batch.seqs.Len()), make([][]float64, batch.seqs.Len())
	if p.manifest.FrozenInputs != nil {
		pooled = p.frozen.apply(p.frozen.pool, batch.seqs)
	}
	for k, m := range p.manifest.Members {
		for i, score := range m.Scaling.scores(p.networks[k].apply(p.networks[k].score, batch.seqs)) {
			values[i] += mixed(m.Mix, m.parts(batch.summaries[i], pooled[i], score)) / float64(len(p.networks))
		}
	}
	return values
}

// note describes what is unusual about the history that was last added to the batch.
func (m manifest) note(p past, untimed int, batch *examples) string {
	var notes []string
	window, unseen := p.latest(m.Window-1), 0
	switch {
	case len(p) == 0:
		notes = append(notes, "no history: this is the average score")
	case len(p) > len(window):
		notes = append(notes, fmt.Sprintf("read the latest %d of %d interactions", len(window), len(p)))
	case len(p) < m.Calibration.Shortest:
		notes = append(notes, fmt.Sprintf("shorter than any history in training (%d), so drawn towards the average score", m.Calibration.Shortest))
	}
	for _, row := range window {
		if _, ok := m.Codebook.Exercises[row.Exercise]; !ok {
			unseen++
		}
	}
	if unseen > 0 {
		notes = append(notes, fmt.Sprintf("%d interactions are with exercises unseen in training", unseen))
	}
	if untimed > 0 {
		notes = append(notes, fmt.Sprintf("%d interactions have no time and were left out", untimed))
	}
	// A column that went missing would otherwise pass as a long run of unknown values.
	var absent []string
	for j, f := range m.Codebook.Features {
		derived := slices.Contains([]string{pretrain.Exercise, featureDifficulty, featureCredit}, f.Name) || f.Name == pretrain.InactiveTime && len(window) == 1
		if f.Usual && !derived && len(window) > 0 && batch.lacks(batch.seqs.Len()-1, j) {
			absent = append(absent, f.Name)
		}
	}
	if len(absent) > 0 {
		notes = append(notes, "no known value of "+strings.Join(absent, ", ")+", which training had")
	}
	return strings.Join(notes, "; ")
}
