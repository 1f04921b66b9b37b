package experiment

import (
	"context"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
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
	found, err := evidence.NewAnswers(result.HeldOut, jsonKey(p.Data, p.Split))
	return &trained[*evidence.Answers]{evidence: found, stages: result.Stages}, err
}

// ship has the model hold each question that the report will say people should score.
func (p *answerPipeline) ship(model, dir string, study *evidence.Study[*evidence.Answers]) error {
	return folder.CopyModel(model, dir, p.Data.Stored(), func(m *answers.Model) {
		tested := study.Shipped.Pooled
		if tested.Untested() {
			return
		}
		m.Index()
		verdict := tested.Verdict(study.DifferencesOf(study.Best))
		if verdict.Advice.Against() {
			m.HoldAll()
		}
		for _, item := range verdict.Unready {
			m.HoldItem(item.Name)
		}
		m.FlagHeld(tested.Cases)
	})
}
