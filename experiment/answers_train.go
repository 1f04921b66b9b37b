package experiment

import (
	"cmp"
	"context"
	"path/filepath"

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
	found, err := evidence.NewAnswers(result.HeldOut, jsonKey(p.Data, p.Split))
	if err != nil {
		return nil, products{}, err
	}
	made := products{pretrained: func(dir string) error { return p.savePretrained(result, dir) }}
	if !found.PretrainedOnly() {
		made.model = result.Save
	}
	return &trained[*evidence.Answers]{evidence: found, stages: result.Stages}, made, nil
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

// savePretrained gives each stage's encoder the settings by which its answers were read.
func (p *answerPipeline) savePretrained(result *sciedbert.Result, dir string) error {
	err := result.SavePretrained(dir)
	for _, stage := range stageFolders(dir, result.Stages) {
		err = cmp.Or(err, folder.WriteAtomically(filepath.Join(stage, folder.InputFile), p.Data.Stored(), 0o644))
	}
	return err
}
