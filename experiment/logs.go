package experiment

import (
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/study/present"
	"github.com/edscore-go/edscore/training"
)

func newLogStudy() study {
	return &studyOf[*evidence.Logs]{
		decode:           decodeLogs,
		present:          present.Logs,
		writePredictions: present.WriteLogPredictions,
	}
}

// logPipeline is an arm of kind dpa.
type logPipeline struct {
	commonSettings `yaml:",inline"`
	dpa.Config     `yaml:",inline"`
	Stages         []stage  `yaml:"pretrain" json:"pretrain"`
	Split          logSplit `yaml:"split" json:"split,omitzero"`

	arm *arm
	// data is set by read.
	data logData
}

type logSplit struct {
	// Test has the values, in each of some columns of the scores, that mark the test cohort.
	Test map[string][]string `yaml:"test" json:"test,omitempty"`
}

func (p *logPipeline) seed() uint64    { return p.Seed }
func (p *logPipeline) labels() float64 { return p.Finetune.Labels }

func decodeLogs(a *arm) (trainer[*evidence.Logs], error) {
	p := &logPipeline{arm: a}
	// The default stage must be there for --set to change, before the settings that choose its objective are known.
	const unchosen = "(default)"
	if !a.written.hasBase {
		p.Stages = []stage{{Objective: unchosen}}
	}
	if err := a.Doc.Decode(p); err != nil {
		return nil, err
	}
	if len(p.Stages) > 0 && p.Stages[0].Objective == unchosen {
		p.Stages[0].Objective = p.DefaultStage(len(p.Data.Scores) > 0).Name
	}
	if err := p.checkTables(); err != nil {
		return nil, err
	}
	if err := p.shareScale(); err != nil {
		return nil, err
	}
	if err := p.buildStages(); err != nil {
		return nil, err
	}
	resolved, err := p.Resolve()
	if err != nil {
		return nil, a.Doc.Locate(err)
	}
	p.Config = resolved
	return p, nil
}

// checkTables refuses a data section that lacks a table which this kind needs, or has one of the other kind's.
func (p *logPipeline) checkTables() error {
	d := p.Data
	switch {
	case len(d.Log) == 0:
		return p.arm.errorf("data", "kind dpa needs data.log, and to predict scores data.scores")
	case len(d.Scores) == 0 && len(p.Split.Test)+len(d.StudentFeatures) > 0:
		return p.arm.errorf("data", "split.test and student_features name columns of data.scores, which is not set")
	case len(d.Train)+len(d.Test)+len(d.Unscored)+len(d.Items) > 0:
		return p.arm.errorf("data", "train, test, unscored and items are for kind sciedbert")
	case len(d.Scales) > 0:
		return p.arm.errorf("data.scales", "it is for the items of kind sciedbert; a test has one data.scale")
	}
	return nil
}

// shareScale makes data.scale the intervals' range. Either of the two declares the test's limits.
func (p *logPipeline) shareScale() error {
	scale, err := metrics.NewScale(p.Data.Scale)
	if err != nil {
		return p.arm.errorf("data.scale", "%w", err)
	}
	if scale == nil {
		return nil
	}
	limits := []float64{scale.Min, scale.Max}
	if len(p.Interval.Range) > 0 && !slices.Equal(p.Interval.Range, limits) {
		return p.arm.errorf("interval.range", "it differs from data.scale; give only data.scale")
	}
	p.Interval.Range = limits
	return nil
}

func (p *logPipeline) buildStages() error {
	p.Pretrain = []training.Stage{} // nil would ask for the default stage
	for i, s := range p.Stages {
		built, err := p.arm.buildStage(i, s)
		if err != nil {
			return err
		}
		p.Pretrain = append(p.Pretrain, built)
	}
	return nil
}

func (p *logPipeline) impersonal() pipeline {
	public := *p
	public.Data = p.Data.Impersonal()
	public.Split.Test = map[string][]string{}
	for column := range p.Split.Test {
		public.Split.Test[column] = []string{"…"}
	}
	return &public
}
