package answers

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/serving"
)

// answersAtOnce bounds the answers that a call holds in encoded form.
const answersAtOnce = 512

// Service scores with a saved model. It is safe for concurrent use.
type Service struct {
	model    *Model
	networks []Network
	device   ml.Device
	partSize int
	batcher  *serving.Batcher[Encoded]
}

// Open loads the model at the root of a file system.
func Open(fsys fs.FS, settings serving.Settings, open serving.Opener) (s *Service, err error) {
	s = &Service{model: &Model{}}
	s.device, err = settings.Load(open, func(device ml.Device) error {
		return folder.ReadModel(fsys, modelKind, s.model, func(files fs.FS) error { return s.load(files, device) })
	})
	if err != nil {
		return nil, err
	}
	if below := settings.ReviewBelow; below != nil {
		s.model.setThresholds(*below)
	}
	s.batcher = serving.NewBatcher(s.device.Workers(), s.fill)
	s.batcher.Lane = encoderOf
	return s, nil
}

func encoderOf(r Encoded) int {
	if r.Item == nil {
		return NoEncoder
	}
	return r.Item.Encoder
}

func (m *Model) setThresholds(confidence float64) {
	for _, it := range m.Items {
		it.Threshold = confidence
	}
	if m.NewItem != nil {
		m.NewItem.Threshold = confidence
	}
}

func (s *Service) load(fsys fs.FS, device ml.Device) error {
	if err := s.model.read(fsys); err != nil {
		return err
	}
	var first *nn.Params
	for encoder := range s.model.Outputs {
		params := nn.NewParams(device, 0)
		if first == nil {
			first = params
		} else if s.model.SharesWords {
			params.Borrow(first, wordsName)
		}
		root, err := params.Root().In(device.Precision()).FromFile(fsys, encoderFile(encoder))
		if err != nil {
			return err
		}
		s.networks = append(s.networks, s.model.NewNetwork(encoder, SourcesUnder(root)))
		if err := params.Err(); err != nil {
			return fmt.Errorf("%s: %w", encoderFile(encoder), err)
		}
	}
	s.partSize = device.PartSize(TokensPerGiB)
	return nil
}

// Score returns a score for each answer, in order.
func (s *Service) Score(ctx context.Context, answers []Answer) ([]Score, error) {
	if err := s.batcher.Err(ctx); err != nil {
		return nil, err
	}
	threads, scores := s.device.Runtime().Threads, make([]Score, 0, len(answers))
	for some := range slices.Chunk(answers, answersAtOnce) {
		expanded := s.model.expand(some)
		readings := s.model.EncodeAll(expanded, threads)
		if err := s.batcher.Do(ctx, readings); err != nil {
			return nil, err
		}
		judged := make([]Score, len(expanded))
		serving.Each(len(expanded), threads, func(i int) { judged[i] = s.model.Decide(expanded[i], readings[i]) })
		scores = append(scores, s.model.collapse(some, judged)...)
	}
	return scores, nil
}

func (s *Service) fill(ctx context.Context, readings []Encoded) error {
	for encoder, own := range s.model.ByEncoder(readings) {
		if err := s.networks[encoder].Fill(ctx, s.device, s.partSize, own); err != nil {
			return err
		}
	}
	return nil
}

// Close waits for the batches in progress and frees the model.
func (s *Service) Close() {
	s.batcher.Stop()
	s.device.Close()
}
