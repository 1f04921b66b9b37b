package experiment

import (
	"context"

	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/training"
)

func (p *answerPipeline) train(
	ctx context.Context, options training.Options, repeat int,
) (*trained[*evidence.Answers], error) {
	result, err := sciedbert.Train(ctx, p.data.Data, p.config(repeat), options)
	if err != nil {
		return nil, err
	}
	found, err := evidence.NewAnswers(result, p.Config, jsonKey(p.Data, p.Split))
	if err != nil {
		return nil, err
	}
	t := &trained[*evidence.Answers]{evidence: found, stages: result.Stages, savePretrained: result.SavePretrained}
	if !found.PretrainedOnly() {
		t.saveModel = result.Save
	}
	return t, nil
}
