package experiment

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/training"
)

func (p *logPipeline) train(
	ctx context.Context, options training.Options, repeat int,
) (*trained[*evidence.Logs], products, error) {
	result, err := dpa.Train(ctx, p.data.Data, p.config(repeat), options)
	if err != nil {
		return nil, products{}, err
	}
	t, err := p.evidenceFrom(result)
	if err != nil {
		return nil, products{}, err
	}
	made := products{pretrained: func(dir string) error { return p.savePretrained(result, dir) }}
	if len(result.HeldOut.Targets) > 0 || p.From != "" {
		made.model = result.Save
	}
	return t, made, nil
}

func (p *logPipeline) evidenceFrom(result *dpa.Result) (*trained[*evidence.Logs], error) {
	table := result.HeldOut
	table.Cases = slices.Clone(table.Cases)
	for i, c := range table.Cases {
		for _, column := range slices.Sorted(maps.Keys(p.data.groups)) {
			if value := p.data.groups[column][c.Student]; value != "" {
				c.Groups = append(c.Groups, heldout.Group{Column: column, Value: value})
			}
		}
		table.Cases[i] = c
	}
	found, err := evidence.NewLogs(table)
	if err != nil {
		return nil, err
	}
	found.TimeUnit = p.Data.TimeUnit()
	return &trained[*evidence.Logs]{evidence: found, stages: result.Stages}, nil
}

func (p *logPipeline) ship(model, dir string, _ *evidence.Study[*evidence.Logs]) error {
	return folder.CopyModel(model, dir, p.Data.Stored(), func(*logs.Model) {})
}

// savePretrained gives each stage's encoder the settings by which its log was read.
func (p *logPipeline) savePretrained(result *dpa.Result, dir string) error {
	err := result.SavePretrained(dir)
	for _, stage := range stageFolders(dir, result.Stages) {
		err = cmp.Or(err, p.ship(stage, stage, nil))
	}
	return err
}
