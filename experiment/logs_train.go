package experiment

import (
	"context"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/training"
)

func (p *logPipeline) train(
	ctx context.Context, options training.Options, repeat int,
) (*trained[*evidence.Logs], error) {
	result, err := dpa.Train(ctx, p.data.Data, p.config(repeat), options)
	if err != nil {
		return nil, err
	}
	found, err := evidence.NewLogs(result, p.Config, p.data.groups)
	if err != nil {
		return nil, err
	}
	t := &trained[*evidence.Logs]{evidence: found, stages: result.Stages, savePretrained: result.SavePretrained}
	if len(result.Outcomes) > 0 || p.From != "" {
		t.saveModel = result.Save
	}
	return t, nil
}
