package experiment

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
)

// logData is what an arm's tables hold.
type logData struct {
	dpa.Data
	tables []reading
	// groups has, for each column of groups, each student's group.
	groups map[string]map[string]string
}

func (p *logPipeline) inputs() []string {
	files := p.arm.data().Paths()
	origin := p.arm.path(cmp.Or(p.Base, p.From))
	if origin == "" {
		return files
	}
	for _, pattern := range []string{folder.Manifest, "pretrain-*/" + folder.Manifest} {
		names, _ := fs.Glob(os.DirFS(origin), pattern) // reading the encoder reports a bad path
		for _, name := range names {
			files = append(files, filepath.Join(origin, name))
		}
	}
	return files
}

func (p *logPipeline) read(ctx context.Context) (err error) {
	key := jsonKey(p.Data, p.Interval.Range, p.Outcome, p.Split)
	p.data, err = p.arm.experiment.shared.logs.get(key, func() (logData, error) { return p.readTables(ctx) })
	return err
}

func (p *logPipeline) readTables(ctx context.Context) (logData, error) {
	described := p.arm.data()
	logger := p.arm.experiment.logger
	outcomes, err := p.readOutcomes(ctx)
	if err != nil {
		return logData{}, err
	}
	log, logSummary, err := input.ReadLog(ctx, described, logger, dpa.OpenLog)
	if err != nil {
		return logData{}, err
	}
	data := logData{
		Data:   dpa.Data{Log: log, Scores: outcomes.Scores, Test: outcomes.Cohort},
		tables: []reading{{"log", logSummary}},
		groups: outcomes.Groups,
	}
	if data.Exercises, err = input.ReadExercises(ctx, described); err != nil {
		return logData{}, err
	}
	for i, summary := range outcomes.Summaries {
		err := described.CheckZones(logSummary, summary, slices.Concat(outcomes.Scores, outcomes.Cohort), log.History)
		if err != nil {
			return logData{}, err
		}
		name := "scores"
		if len(outcomes.Names) > 1 {
			name += " of " + outcomes.Names[i]
		}
		data.tables = append(data.tables, reading{name, summary})
	}
	if err := described.CheckUsed("student", append(outcomes.Summaries, logSummary)...); err != nil {
		return logData{}, p.arm.Doc.Locate(err)
	}
	if len(described.TestLog) == 0 {
		return data, nil
	}

	testLog, testSummary, err := input.ReadLog(ctx, described.AsTestLog(), logger, dpa.OpenLog)
	if err != nil {
		return logData{}, err
	}
	data.TestLog = testLog
	data.tables = append(data.tables, reading{"test_log", testSummary})
	return data, nil
}

// readOutcomes reads the table of scores, if there is one.
func (p *logPipeline) readOutcomes(ctx context.Context) (input.Outcomes, error) {
	described := p.arm.data()
	if len(described.Scores) == 0 {
		return input.Outcomes{}, nil
	}
	described.Scale = p.Interval.Range
	return input.ReadOutcomes(ctx, described, p.Outcome == dpa.KindYesNo, p.Split.Test)
}

// config returns the settings for one repeat, with their paths resolved.
func (p *logPipeline) config(repeat int) dpa.Config {
	config := p.Config
	config.Repeat = repeat
	config.KeepRepeats = p.Data.KeepsRepeats()
	config.Base = p.arm.path(p.Base)
	config.From = p.arm.path(p.From)
	config.WordingBase, _ = p.arm.locateBase(p.WordingBase)
	return config
}
