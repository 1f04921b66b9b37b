package experiment

import (
	"slices"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/study/present"
	"github.com/edscore-go/edscore/sciedbert"
)

func newAnswerStudy() study {
	return &studyOf[*evidence.Answers]{
		decode:           decodeAnswers,
		present:          present.Answers,
		writePredictions: present.WriteAnswerPredictions,
	}
}

// answerPipeline is an arm of kind sciedbert.
type answerPipeline struct {
	commonSettings   `yaml:",inline"`
	sciedbert.Config `yaml:",inline"`
	Stages           []textStage `yaml:"pretrain" json:"pretrain"`

	arm *arm
	// data is set by read.
	data answerData
}

// textStage is a stage with its corpus, which by default is data.train and data.unscored.
type textStage struct {
	stage        `yaml:",inline"`
	Corpus       []string `yaml:"corpus" json:"corpus" details:"Tables"`
	KeepTestText bool     `yaml:"keep_test_text" json:"keep_test_text,omitempty"`
	// Tables has the corpus's own settings, if it has any.
	Tables map[string]input.Data `yaml:"-" json:"tables,omitempty"`
	// readsUnscored is set if data.unscored follows the corpus.
	readsUnscored bool
}

func (p *answerPipeline) seed() uint64    { return p.Seed }
func (p *answerPipeline) labels() float64 { return p.Finetune.Labels }

func decodeAnswers(a *arm) (trainer[*evidence.Answers], error) {
	p := &answerPipeline{arm: a}
	if err := a.Doc.Decode(p); err != nil {
		return nil, err
	}
	if err := p.checkTables(); err != nil {
		return nil, err
	}
	p.Split.Untested = a.written.zeroTest
	p.Scale = p.Data.Scale
	p.Scales = p.Data.Scales
	p.Markup = p.Data.For("train").Markup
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
func (p *answerPipeline) checkTables() error {
	d := p.Data
	lacksCorpus := func(s textStage) bool { return len(s.Corpus) == 0 }
	canPretrainAlone := len(p.Stages) > 0 && (len(d.Unscored) > 0 || !slices.ContainsFunc(p.Stages, lacksCorpus))
	switch {
	case len(d.Train) == 0 && !canPretrainAlone && len(p.Remove) == 0:
		return p.arm.errorf("data", "kind sciedbert needs data.train; "+
			"only to pre-train, it needs a stage with a corpus or data.unscored")
	case len(d.Log)+len(d.Scores)+len(d.Exercises)+len(d.Features)+len(d.StudentFeatures)+len(d.TestLog) > 0:
		return p.arm.errorf("data", "log, test_log, scores, exercises and features are for kind dpa")
	}
	return nil
}

func (p *answerPipeline) buildStages() error {
	for i, s := range p.Stages {
		built, err := p.arm.buildStage(i, s.stage)
		if err != nil {
			return err
		}
		if len(s.Corpus) == 0 {
			p.Stages[i].Corpus = p.Data.Train
			p.Stages[i].readsUnscored = true
		}
		p.Pretrain = append(p.Pretrain, sciedbert.Stage{Stage: built, KeepTestText: s.KeepTestText})
	}
	return nil
}

func (p *answerPipeline) impersonal() pipeline {
	public := *p
	public.Data = p.Data.Impersonal()
	public.Data.Markup = p.Markup
	public.Stages = slices.Clone(p.Stages)
	for i, s := range p.Stages {
		public.Stages[i].Corpus = nil
		public.Stages[i].Tables = input.Data{Columns: p.Data.Columns, Tables: s.Tables}.Impersonal().Tables
	}
	return &public
}
