package experiment

import (
	"context"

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
	made := products{result: encodeResult(result), pretrained: result.SavePretrained}
	if !t.evidence.PretrainedOnly() {
		made.model = result.Save
	}
	return t, made, nil
}

func (p *answerPipeline) recall(from archive) (*trained[*evidence.Answers], error) {
	result, err := readResult[sciedbert.Result](from)
	if err != nil {
		return nil, err
	}
	return p.evidenceFrom(result)
}

func (p *answerPipeline) evidenceFrom(result *sciedbert.Result) (*trained[*evidence.Answers], error) {
	found, err := evidence.NewAnswers(result, p.Config, jsonKey(p.Data, p.Split))
	return &trained[*evidence.Answers]{evidence: found, stages: result.Stages}, err
}
