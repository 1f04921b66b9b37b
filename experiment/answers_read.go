package experiment

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/hub"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// answerData is what an arm's tables hold.
type answerData struct {
	sciedbert.Data
	tables []reading
	// corpora has the parts of each stage's. unscored is nil unless data.unscored is set.
	corpora  [][]*input.Corpus
	unscored *input.Corpus
	// base is the folder that the base is in. It is empty if the arm has no base.
	base string
}

// contents is what some files hold, and what was understood of them.
type contents[T any] struct {
	rows    T
	summary input.Summary
}

func (p *answerPipeline) inputs() []string {
	files := p.arm.data().Paths()
	for _, s := range p.Stages {
		files = append(files, p.arm.paths(s.Corpus...)...)
	}
	if p.From != "" {
		files = append(files, filepath.Join(p.arm.path(p.From), folder.Manifest))
	}
	if dir, isFolder := p.arm.locateBase(p.Base); isFolder {
		files = append(files, baseFiles(dir)...)
	}
	return files
}

// baseFiles lists the files in a base's folder that decide what is learned.
func baseFiles(dir string) []string {
	names := []string{
		"config.json", "vocab.txt", "tokenizer_config.json", "added_tokens.json",
		"model.safetensors", "pytorch_model.bin",
	}
	if !exists(filepath.Join(dir, "vocab.txt")) { // with one, a released run's record lacks tokenizer.json
		names = append(names, "tokenizer.json")
	}
	shards, _ := hub.Shards(dir) // most have none, and reading the base reports a damaged list
	var files []string
	for _, name := range append(names, shards...) {
		if file := filepath.Join(dir, name); exists(file) {
			files = append(files, file)
		}
	}
	return files
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (p *answerPipeline) read(ctx context.Context) (err error) {
	p.data = answerData{}
	p.data.Train, err = p.readScored(ctx, "train", p.Data.Train)
	if err != nil {
		return err
	}
	p.data.Test, err = p.readScored(ctx, "test", p.Data.Test)
	if err != nil {
		return err
	}
	if err := p.readUnscored(ctx); err != nil {
		return err
	}
	for i, s := range p.Stages {
		corpus, err := p.readCorpus(ctx, fmt.Sprintf("pretrain.%d.corpus", i), s)
		if err != nil {
			return err
		}
		parts := []*input.Corpus{corpus}
		if s.readsUnscored {
			parts = append(parts, p.data.unscored)
		}
		p.data.corpora = append(p.data.corpora, lists.Filter(parts, func(c *input.Corpus) bool { return c != nil }))
	}
	return p.fetchBase(ctx)
}

// readScored reads a table of scored answers, if it has any paths, and lists it among the arm's tables.
func (p *answerPipeline) readScored(ctx context.Context, table string, paths []string) ([]sciedbert.Scored, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	key := jsonKey(table, p.Data.Mapping(), paths)
	read, err := p.arm.experiment.shared.answers.get(key, func() (contents[[]sciedbert.Scored], error) {
		answers, summary, err := input.ReadAnswers(ctx, p.arm.data().For(table), p.arm.paths(paths...))
		return contents[[]sciedbert.Scored]{toScored(answers), summary}, err
	})
	if err != nil {
		return nil, err
	}
	p.data.tables = append(p.data.tables, reading{table, read.summary})
	return read.rows, nil
}

func toScored(answers []input.Answer) []sciedbert.Scored {
	var scored []sciedbert.Scored
	for _, a := range answers {
		scored = append(scored, sciedbert.Scored{
			Answer: sciedbert.Answer{
				Item:      a.Item,
				Text:      a.Text,
				Question:  a.Question,
				Reference: score.References(a.References...),
				Markup:    a.Markup,
			},
			ID:          a.ID,
			Groups:      a.Groups,
			Student:     a.Student,
			Criterion:   a.Criterion,
			Score:       a.Score,
			SecondScore: a.SecondScore,
		})
	}
	return scored
}

// readUnscored reads data.unscored as a corpus, with any settings of its own.
func (p *answerPipeline) readUnscored(ctx context.Context) (err error) {
	s := textStage{Corpus: p.Data.Unscored}
	if own, has := p.Data.Tables["unscored"]; has {
		s.Tables = map[string]input.Data{"corpus": own}
	}
	p.data.unscored, err = p.readCorpus(ctx, "data.unscored", s)
	return err
}

// readCorpus reads the corpus that the setting with some key names. It is nil if that names no files.
func (p *answerPipeline) readCorpus(ctx context.Context, setting string, s textStage) (*input.Corpus, error) {
	if len(s.Corpus) == 0 {
		return nil, nil
	}
	described := p.describeCorpus(s)
	key := jsonKey(described.Mapping(), s.Corpus)
	read, err := p.arm.experiment.shared.corpora.get(key, func() (contents[*input.Corpus], error) {
		corpus, summary, err := input.ReadCorpus(ctx, described, p.arm.paths(s.Corpus...))
		return contents[*input.Corpus]{corpus, summary}, err
	})
	if err != nil {
		return nil, p.arm.errorf(setting, "%w", err)
	}
	p.data.tables = append(p.data.tables, reading{strings.TrimPrefix(setting, "data."), read.summary})
	return read.rows, nil
}

// describeCorpus returns the settings that a stage's corpus is read with. A file of data.train is read as it is there.
func (p *answerPipeline) describeCorpus(s textStage) input.Data {
	described := p.arm.data()
	inTrain := func(path string) bool { return slices.Contains(p.Data.Train, path) }
	train, trainHasSettings := described.Tables["train"]
	switch {
	case s.Tables != nil:
		described.Tables = s.Tables
	case trainHasSettings && slices.ContainsFunc(s.Corpus, inTrain):
		described.Tables = map[string]input.Data{"corpus": train}
	}
	return described
}

// fetchBase finds the base's folder, and downloads it if need be.
func (p *answerPipeline) fetchBase(ctx context.Context) error {
	if p.Base == "" {
		return nil
	}
	e := p.arm.experiment
	base, isFolder := p.arm.locateBase(p.Base)
	dir, err := e.shared.bases.get(base, func() (string, error) { return sciedbert.Fetch(ctx, base, e.logger) })
	if err != nil {
		return fmt.Errorf("%s: %w", p.arm.Doc.Where("base"), err) // which names the key itself
	}
	p.data.base = dir
	if !isFolder && !exists(base) {
		p.arm.bases[p.Base] = hub.Commit(dir)
	}
	return nil
}

// config returns the settings for one repeat, with their paths resolved and with the corpora that were read.
func (p *answerPipeline) config(repeat int) sciedbert.Config {
	config := p.Config
	config.Repeat = repeat
	config.Base = p.data.base
	config.From = p.arm.path(p.From)
	config.Pretrain = slices.Clone(p.Pretrain)
	for i, parts := range p.data.corpora {
		config.Pretrain[i].Stream = streamOf(parts)
	}

	pools := slices.Concat(p.data.corpora...)
	if p.data.unscored != nil {
		pools = []*input.Corpus{p.data.unscored}
	}
	for _, corpus := range pools {
		for _, item := range slices.Sorted(maps.Keys(corpus.Sample)) {
			for _, text := range corpus.Sample[item] {
				plain := sciedbert.Answer{Item: item, Text: text, Markup: richtext.None}
				config.Unscored = append(config.Unscored, plain)
			}
		}
	}
	return config
}

// streamOf reads the parts of a corpus in turn.
func streamOf(parts []*input.Corpus) *sciedbert.Stream {
	stream := &sciedbert.Stream{Dir: parts[0].Dir}
	for _, part := range parts {
		stream.Version += part.Version
	}
	stream.Read = func(add func(string) error) error {
		for _, part := range parts {
			if err := part.Read(add); err != nil {
				return err
			}
		}
		return nil
	}
	return stream
}
