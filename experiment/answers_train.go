package experiment

import (
	"context"
	"encoding/gob"
	"io"

	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

func (p *answerPipeline) train(
	ctx context.Context, options training.Options, repeat int,
) (*trained[*evidence.Answers], products, error) {
	result, err := sciedbert.Train(ctx, p.data.Data, p.config(repeat), options)
	if err != nil {
		return nil, products{}, err
	}
	t, err := p.evidenceFrom(result)
	if err != nil {
		return nil, products{}, err
	}
	made := products{
		result:     func(w io.Writer) error { return gob.NewEncoder(w).Encode(result) },
		pretrained: result.SavePretrained,
	}
	if !t.evidence.PretrainedOnly() {
		made.model = result.Save
	}
	return t, made, nil
}

func (p *answerPipeline) recall(encoded io.Reader) (*trained[*evidence.Answers], error) {
	var result sciedbert.Result
	if err := gob.NewDecoder(encoded).Decode(&result); err != nil {
		return nil, err
	}
	return p.evidenceFrom(&result)
}

func (p *answerPipeline) evidenceFrom(result *sciedbert.Result) (*trained[*evidence.Answers], error) {
	found, err := evidence.NewAnswers(result, p.Config, jsonKey(p.Data, p.Split))
	return &trained[*evidence.Answers]{evidence: found, stages: result.Stages}, err
}
