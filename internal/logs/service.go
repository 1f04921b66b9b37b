package logs

import (
	"context"
	"io/fs"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/serving"
)

// historiesAtOnce bounds the histories that a call holds in encoded form.
const historiesAtOnce = 512

// Service predicts with a saved model. It is safe for concurrent use.
type Service struct {
	model    *Model
	networks []outcomeNetwork
	next     *NextNetwork
	wording  *WordingReader
	// added has the exercises that have been described since training, by their hashes.
	added    map[uint64]Known
	device   ml.Device
	partSize int
	batcher  *serving.Batcher[Encoded]
}

// ServiceOf returns the service behind a predictor of package predict, which sets this variable.
var ServiceOf func(predictor any) *Service

// Open loads the model at the root of a file system.
func Open(fsys fs.FS, settings serving.Settings) (s *Service, err error) {
	s = &Service{}
	s.device, err = settings.Load(func(device ml.Device) error {
		return folder.ReadModel(fsys, modelKind, func(c folder.Contents) error { return s.load(c, device) })
	})
	if err != nil {
		return nil, err
	}
	s.batcher = serving.NewBatcher(s.device.Workers(), s.fill)
	return s, nil
}

func (s *Service) load(c folder.Contents, device ml.Device) (err error) {
	if s.model, err = decode(c, (*Model).check); err != nil {
		return err
	}
	params := nn.NewParams(device, 0)
	root, err := params.Root().In(device.Precision()).FromFile(c.Files, weightsFile)
	if err != nil {
		return err
	}
	s.networks = s.model.newNetworks(root)
	if next := s.model.Next; next != nil {
		at := root.Sub(NextName)
		encoder := NewEncoder(at.Sub("encoder"), s.model.Codebook.Schema(s.model.Window), next.Encoding)
		s.next = NewNextNetwork(encoder, at)
	}
	if w := s.model.wording(); w != nil {
		s.wording = w.NewReader(root.Sub(WordingName), device)
	}
	s.partSize = device.PartSize(TokensPerGiB)
	return params.Err()
}

// Predict returns an estimate for each history, in order.
func (s *Service) Predict(ctx context.Context, histories []history.History) (_ []Estimate, err error) {
	defer panics.Recover(&err)
	if err := s.check(ctx, histories); err != nil {
		return nil, err
	}
	estimates := make([]Estimate, 0, len(histories))
	for chunk := range slices.Chunk(histories, historiesAtOnce) {
		readings := make([]reading, len(chunk))
		serving.Each(len(chunk), s.device.Runtime().Threads, func(i int) { readings[i] = s.model.read(chunk[i]) })
		decisions, err := s.decideAll(ctx, readings)
		if err != nil {
			return nil, err
		}
		for _, d := range decisions {
			estimates = append(estimates, d.Estimate)
		}
	}
	return estimates, nil
}

// check refuses a call before any of its work is done.
func (s *Service) check(ctx context.Context, histories []history.History) error {
	if err := s.batcher.Err(ctx); err != nil {
		return err
	}
	for _, h := range histories {
		if err := s.model.Check(h); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) decideAll(ctx context.Context, readings []reading) ([]decision, error) {
	batch := s.model.encodeAll(readings, s.device.Runtime().Threads)
	if err := s.batcher.Do(ctx, batch); err != nil {
		return nil, err
	}
	decisions := make([]decision, len(batch))
	for i, e := range batch {
		decisions[i] = s.model.decide(e)
	}
	return decisions, nil
}

// fill runs the networks on a batch. It shares them among the workers, so that even one history uses several threads.
func (s *Service) fill(ctx context.Context, batch []Encoded) error {
	return ml.Share(len(s.networks), s.device.Workers(), func(k int) error {
		return s.networks[k].fill(ctx, s.device, s.partSize, batch)
	})
}

// Model returns the manifest, which must not be changed.
func (s *Service) Model() *Model { return s.model }

// Runtime says where it runs.
func (s *Service) Runtime() ml.Runtime { return s.device.Runtime() }

// Close waits for the batches in progress and frees the model.
func (s *Service) Close() {
	s.batcher.Stop()
	s.device.Close()
}
