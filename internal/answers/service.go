package answers

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/serving"
)

// These bound the answers that a call holds in encoded form, and the bytes of their texts.
const (
	answersAtOnce = 512
	bytesAtOnce   = 1 << 20
)

// Service scores with a saved model. It is safe for concurrent use.
type Service struct {
	model    *Model
	networks []Network
	device   ml.Device
	partSize int
	batcher  *serving.Batcher[Encoded]
}

// ServiceOf returns the service behind a scorer of package score, which sets this variable.
var ServiceOf func(scorer any) *Service

// Open loads the model at the root of a file system.
func Open(fsys fs.FS, settings serving.Settings) (s *Service, err error) {
	s = &Service{model: &Model{}}
	s.device, err = settings.Load(func(device ml.Device) error {
		return s.model.open(fsys, func(files fs.FS) error { return s.load(files, device) })
	})
	if err != nil {
		return nil, err
	}
	s.model.reviewBelow = settings.ReviewBelow
	s.batcher = serving.NewBatcher(s.device.Workers(), s.fill)
	s.batcher.Key = Encoded.encoder
	s.batcher.Positions = Encoded.positions
	return s, nil
}

func (s *Service) load(fsys fs.FS, device ml.Device) error {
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
func (s *Service) Score(ctx context.Context, answers []Answer) (_ []Score, err error) {
	defer panics.Recover(&err)
	if err := s.batcher.Err(ctx); err != nil {
		return nil, err
	}
	if answers, err = s.read(answers); err != nil {
		return nil, err
	}
	threads := s.device.Runtime().Threads
	scores := make([]Score, 0, len(answers))
	size := func(i int) int { return max(len(answers[i].Text), bytesAtOnce/answersAtOnce) }
	for _, span := range ml.Chunks(len(answers), bytesAtOnce, size) {
		chunk := answers[span[0]:span[1]]
		expanded := s.model.expand(chunk)
		batch := s.model.EncodeAll(expanded, threads)
		if err := s.batcher.Do(ctx, batch); err != nil {
			return nil, err
		}
		decided := make([]Score, len(expanded))
		serving.Each(len(expanded), threads, func(i int) { decided[i] = s.model.Decide(expanded[i], batch[i]) })
		scores = append(scores, s.model.collapse(chunk, decided)...)
	}
	return scores, nil
}

// read returns each answer as the model reads it.
func (s *Service) read(answers []Answer) ([]Answer, error) {
	read := make([]Answer, len(answers))
	for i, a := range answers {
		if err := richtext.CheckMarkup(a.Markup); err != nil {
			return nil, fmt.Errorf("answer %d: the markup %w", i+1, err)
		}
		read[i] = s.model.Read(a)
	}
	return read, nil
}

// fill runs each encoder on the answers of a batch that need it.
func (s *Service) fill(ctx context.Context, batch []Encoded) error {
	for encoder, own := range s.model.ByEncoder(batch) {
		if err := s.networks[encoder].Fill(ctx, s.device, s.partSize, own); err != nil {
			return err
		}
	}

	byIdeas := map[*Ideas][]*Encoded{}
	for i, e := range batch {
		if e.Item != nil && e.Item.Ideas != nil {
			own := s.model.Ideas[*e.Item.Ideas]
			byIdeas[own] = append(byIdeas[own], &batch[i])
		}
	}
	for own, asking := range byIdeas {
		if err := s.reader(own.Encoder).Fill(ctx, own.Set, asking); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) reader(encoder int) Reader {
	return Reader{Model: s.model, Network: s.networks[encoder], Runner: s.device, PartSize: s.partSize}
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
