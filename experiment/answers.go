package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

// answers is an arm of kind sciedbert.
type answers struct {
	common           `yaml:",inline"`
	sciedbert.Config `yaml:",inline"`
	Stages           []textStage `yaml:"pretrain" json:"pretrain"`
	arm              *arm
}

// textStage is a stage with its corpus, which by default is data.train.
type textStage struct {
	stage        `yaml:",inline"`
	Corpus       []string `yaml:"corpus" json:"corpus" details:"Tables"`
	KeepTestText bool     `yaml:"keep_test_text" json:"keep_test_text,omitempty"`
	// Tables has the corpus's own settings, if it has any.
	Tables map[string]input.Data `yaml:"-" json:"tables,omitempty"`
}

// corpusData returns the settings that a stage's corpus is read with. A file of data.train is read as it is there.
func (p *answers) corpusData(s textStage) input.Data {
	d := p.arm.data()
	inTrain := func(path string) bool { return slices.Contains(p.Data.Train, path) }
	own, hasOwn := d.Tables["train"]
	switch {
	case s.Tables != nil:
		d.Tables = s.Tables
	case hasOwn && slices.ContainsFunc(s.Corpus, inTrain):
		d.Tables = map[string]input.Data{"corpus": own}
	}
	return d
}

func decodeAnswers(a *arm) (pipeline, error) {
	p := &answers{arm: a}
	if err := a.Doc.Decode(p); err != nil {
		return nil, err
	}
	switch d := p.Data; {
	case len(d.Train) == 0 && (len(p.Stages) == 0 || slices.ContainsFunc(p.Stages, func(s textStage) bool { return len(s.Corpus) == 0 })):
		return nil, a.blame(errors.New("data: kind sciedbert needs data.train, or only to pre-train, a corpus for each stage"))
	case len(d.Log)+len(d.Scores)+len(d.Exercises)+len(d.Features)+len(d.StudentFeatures)+len(d.TestLog) > 0:
		return nil, a.blame(errors.New("data: log, test_log, scores, exercises and features are for kind dpa"))
	}
	var keys map[string]any
	if err := a.Doc.Decode(&keys); err != nil {
		return nil, err
	}
	split, _ := keys["split"].(map[string]any)
	p.Split.Untested = split["test"] == 0 || split["test"] == 0.0
	p.Scale, p.Scales = p.Data.Scale, p.Data.Scales
	for i, s := range p.Stages {
		built, err := a.buildStage(i, s.stage)
		if err != nil {
			return nil, err
		}
		if len(s.Corpus) == 0 {
			p.Stages[i].Corpus = p.Data.Train
		}
		p.Pretrain = append(p.Pretrain, sciedbert.Stage{Stage: built, KeepTestText: s.KeepTestText})
	}
	var err error
	if p.Config, err = p.Resolve(); err != nil {
		return nil, a.blame(err)
	}
	return p, nil
}

// paths resolves paths of the experiment file.
func (p *answers) paths(paths ...string) []string {
	return input.Data{Train: paths}.Resolve(p.arm.dir()).Train
}

// base returns the base as a folder beside the experiment file if it is one, or is written as one.
func (p *answers) base() (name string, isFolder bool) {
	path := p.paths(p.Base)[0]
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasPrefix(p.Base, ".") {
		return path, true
	}
	return p.Base, false
}

func (p *answers) inputs() []string {
	files := p.arm.data().Paths()
	for _, s := range p.Stages {
		files = append(files, p.paths(s.Corpus...)...)
	}
	if p.From != "" {
		files = append(files, filepath.Join(p.paths(p.From)[0], folder.Manifest))
	}
	if dir, isFolder := p.base(); isFolder {
		names := []string{"config.json", "vocab.txt", "tokenizer_config.json", "added_tokens.json", "model.safetensors", "pytorch_model.bin"}
		if _, err := os.Stat(filepath.Join(dir, "vocab.txt")); err != nil { // with one, a released run's record lacks it
			names = append(names, "tokenizer.json")
		}
		shards, _ := hub.Shards(dir) // most have none, and reading the base reports a damaged list
		for _, name := range append(names, shards...) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// contents is what some files hold, and what was understood of them.
type contents[T any] struct {
	rows    T
	summary input.Summary
}

func (p *answers) readScored(table string, paths []string) (contents[[]sciedbert.Scored], error) {
	return once(p.arm, jsonKey(table, p.Data.Mapping(), paths), func() (c contents[[]sciedbert.Scored], err error) {
		var rows []input.Answer
		rows, c.summary, err = input.ReadAnswers(p.arm.data().For(table), p.paths(paths...))
		for _, a := range rows {
			c.rows = append(c.rows, sciedbert.Scored{
				Answer: sciedbert.Answer{Item: a.Item, Text: a.Text, Question: a.Question, Reference: score.References(a.References...)},
				ID:     a.ID, Group: a.Group, Student: a.Student, Criterion: a.Criterion, Score: a.Score, SecondScore: a.SecondScore,
			})
		}
		return c, err
	})
}

// read returns the arm's data, its settings with the corpora and the base's folder, and the tables that it read.
func (p *answers) read(ctx context.Context) (data sciedbert.Data, config sciedbert.Config, tables []reading, err error) {
	if len(p.Data.Train) > 0 {
		train, err := p.readScored("train", p.Data.Train)
		if err != nil {
			return data, config, nil, err
		}
		data.Train, tables = train.rows, []reading{{"train", train.summary}}
	}
	if len(p.Data.Test) > 0 {
		test, err := p.readScored("test", p.Data.Test)
		if err != nil {
			return data, config, nil, err
		}
		data.Test, tables = test.rows, append(tables, reading{"test", test.summary})
	}
	config = p.Config
	config.Pretrain = slices.Clone(p.Pretrain)
	for i, s := range p.Stages {
		key := jsonKey("corpus", p.corpusData(s).Mapping(), s.Corpus)
		corpus, err := once(p.arm, key, func() (c contents[*input.Corpus], err error) {
			c.rows, c.summary, err = input.ReadCorpus(ctx, p.corpusData(s), p.paths(s.Corpus...))
			return c, err
		})
		if err != nil {
			return data, config, nil, p.arm.blame(fmt.Errorf("pretrain.%d.corpus: %w", i, err))
		}
		config.Pretrain[i].Stream = &sciedbert.Stream{Dir: corpus.rows.Dir, Version: corpus.rows.Version, Read: corpus.rows.Read}
		for _, item := range slices.Sorted(maps.Keys(corpus.rows.Sample)) {
			for _, text := range corpus.rows.Sample[item] {
				config.Unscored = append(config.Unscored, sciedbert.Answer{Item: item, Text: text})
			}
		}
		tables = append(tables, reading{fmt.Sprintf("pretrain.%d.corpus", i), corpus.summary})
	}
	config.From = p.paths(p.From)[0]
	if p.Base == "" {
		return data, config, tables, nil
	}
	base, isFolder := p.base()
	if config.Base, err = once(p.arm, jsonKey("base", base), func() (string, error) {
		return sciedbert.Fetch(ctx, base, p.arm.experiment.logger)
	}); err != nil {
		return data, config, nil, p.arm.blame(err)
	}
	if _, err := os.Stat(base); err != nil && !isFolder {
		p.arm.bases[p.Base] = hub.Commit(config.Base)
	}
	return data, config, tables, nil
}

func (p *answers) check(ctx context.Context) (*inspection, error) {
	data, config, tables, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	o, err := sciedbert.Check(ctx, data, config)
	if err != nil {
		return nil, err
	}
	p.Finetune.Encoder, p.Model.Pooling = o.Encoder, o.Pooling // so that the run's record has them
	in := &inspection{
		Tables: tables, Overview: o, work: map[string]float64{jsonKey(p): o.FinetuneTokens},
		Warnings: append(p.arm.unusedKeys(p.Data.UnusedForAnswers()), o.Warnings...),
		facts:    append([]string{fmt.Sprintf("Base: %s. Text is %s.", cmp.Or(p.Base, p.From), o.Casing)}, finetuningFacts(o)...),
	}
	if p.Data.Columns["student"].Column != "" && p.Split.By != "student" {
		in.Warnings = append(in.Warnings, "data.columns.student is used only by split.by: student; without that, a student's answers may both train and test")
	}
	if p.readsMarkupOtherwise() {
		in.Warnings = append(in.Warnings, "data.markup differs from that of the model in from, "+
			"so an answer with HTML that it learned from is not recognised, and may be tested")
	}
	for i, c := range o.Corpora {
		in.facts = append(in.facts, fmt.Sprintf("%s reads %d word pieces in %d windows. Test answers found in its corpus: %d.", c.Stage, c.Pieces, c.Windows, c.Overlap))
		in.work[jsonKey(p.Data, p.Seed, p.Base, p.Model, p.Split, p.Stages[:i+1])] = c.Tokens
	}
	return in, nil
}

// readsMarkupOtherwise reports whether the model that training goes on from read HTML in another way.
func (p *answers) readsMarkupOtherwise() bool {
	earlier, err := input.LoadMapping(p.paths(p.From)[0], nil)
	keepsTags := func(d input.Data) bool { return d.For("train").Markup == "none" }
	return p.From != "" && err == nil && keepsTags(earlier) != keepsTags(p.Data)
}

func finetuningFacts(o sciedbert.Overview) []string {
	if len(o.Items) == 0 {
		return []string{"There are no scored answers, so the run only pre-trains."}
	}
	facts := []string{
		fmt.Sprintf("Items: %d. Encoders to fine-tune: %d. Folds: %d.", len(o.Items), o.Encoders, o.Folds),
		fmt.Sprintf("%d answers train, %d validate and %d test.", o.Train, o.Validation, o.Test),
	}
	if o.Encoder == "frozen" {
		facts[0] = fmt.Sprintf("Items: %d, on one frozen encoder. Folds: %d.", len(o.Items), o.Folds)
	}
	facts = append(facts, "Guards against junk are on, but for any that a warning names.")
	if o.Unscored > 0 {
		facts = append(facts, fmt.Sprintf("%d unscored answers set how widely the scores spread.", o.Unscored))
	}
	if o.Entailment {
		facts = append(facts, "The base keeps its entailment head, and reads each answer before its reference.")
	}
	if o.NewItem != nil {
		facts = append(facts, "The model will also score new questions, as one of: "+strings.Join(o.NewItem.Levels, ", ")+".")
	}
	return facts
}

func (p *answers) train(ctx context.Context, options training.Options, repeat int) (*outcome, error) {
	data, config, _, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	config.Repeat = repeat
	r, err := sciedbert.Train(ctx, data, config, options)
	if err != nil {
		return nil, err
	}
	detail, rivals := newAnswerDetail(r, p.Config), slices.Clone(answerMethods[1:])
	if p.From != "" {
		rivals = append(rivals, previousModel)
	}
	o := &outcome{
		detail: detail, stages: r.Stages, saveModel: r.Save, savePretrained: r.SavePretrained, validation: -r.Validation, rows: detail.rows(r),
		seed: p.Seed, labels: p.Finetune.Labels,
		columns: append([]string{"fold", "id", "item", "group", "score", "second_score", "prediction", "confidence", "review", "note"}, rivals...),
	}
	o.examine = func(ctx context.Context, model string) error { return examineAnswers(ctx, o, model, data.Train) }
	if len(data.Train) == 0 {
		o.saveModel = nil
	}
	tested := []string{detail.metric}
	if detail.config.Split.Untested { // only validation data can then tell arms apart
		tested = append(tested, jsonKey(p.Data, p.Split))
	}
	for _, each := range r.Predictions {
		a, s := each.Answer, each.Model
		tested = append(tested, jsonKey(each.Fold, a.ID, a.Item, a.Text, a.Score, s.Prediction != ""))
		row := []any{foldName(each.Fold), a.ID, a.Item, a.Group, a.Score, a.SecondScore, s.Prediction, s.Confidence, s.Review, s.Note}
		for _, method := range rivals {
			row = append(row, each.Methods[method])
		}
		o.predictions = append(o.predictions, row)
	}
	o.test = testKey(tested)
	return o, nil
}

// pool gives each repeat cells of its own.
func (p *answers) pool(repeats []*outcome) any {
	pooled := repeats[0].detail.(answerDetail)
	cells := len(pooled.cells())
	pooled.tested, pooled.agreements, pooled.repeats = nil, map[string][]sciedbert.Agreement{}, len(repeats)
	for repeat, o := range repeats {
		d := o.detail.(answerDetail)
		for item, agreements := range d.agreements {
			pooled.agreements[item] = append(pooled.agreements[item], agreements...)
		}
		for _, t := range d.tested {
			t.cell += repeat * cells
			t.repeat = repeat
			pooled.tested = append(pooled.tested, t)
		}
	}
	return pooled
}
