package input

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

var corpusSchema = schema{roles: []string{"item", "text"}, need: [][]string{{"text"}}, lenient: true}

// Corpus is texts that can be read many times.
type Corpus struct {
	// Dir is the folder in which to cache what is made of the texts, and Version changes whenever they do.
	Dir, Version string
	// Read calls add with each text, without its markup.
	Read func(add func(text string) error) error
	// Sample has some of the texts that are rows of tables, by their item.
	Sample map[string][]string
}

// ReadCorpus checks text to pre-train on, and returns the way to read it: one text from each
// row of a table of answers, limited to d.Items, and one from each .txt or .md document.
func ReadCorpus(ctx context.Context, d Data, paths []string) (*Corpus, Summary, error) {
	if len(paths) == 0 {
		return nil, Summary{}, errors.New("the corpus is not set; " +
			"give tables of answers, text files or folders of them")
	}
	d = d.For("corpus")
	src, err := newSource(d.Mapping(), paths)
	if err != nil {
		return nil, Summary{}, err
	}
	if src.isPipe {
		src.close()
		return nil, Summary{}, errors.New("a corpus is read more than once, so it needs files and not a pipe")
	}
	read := func(add func(string) error, sample sampler) (Summary, error) {
		summary, err := readCorpus(ctx, d, paths, add, sample)
		if err != nil {
			return Summary{}, err
		}
		return summary, src.unchanged()
	}
	type survey struct {
		Summary Summary
		Sample  map[string][]string
	}
	found, err := store.Remember(src.Place, "survey-2", func() (survey, error) {
		sample := sampler{}
		summary, err := read(func(string) error { return nil }, sample)
		return survey{summary, sample.texts()}, err
	})
	corpus := &Corpus{Dir: src.Dir, Version: src.Version, Sample: found.Sample}
	corpus.Read = func(add func(string) error) error {
		_, err := read(add, nil)
		return err
	}
	return corpus, found.Summary, err
}

// readCorpus goes through the texts once. It offers those of tables to sample, unless that is nil.
func readCorpus(ctx context.Context, d Data, paths []string, add func(string) error, sample sampler) (Summary, error) {
	phase := progress.Begin(ctx, "reading the corpus", "texts")
	defer phase.End()
	s := newSummarizer(ctx)
	r := corpusReader{data: d, schema: corpusSchema, items: newItemFilter(d.Items), summary: s, sample: sample}
	r.schema.statements = surveyStatements(d, paths, s)
	r.add = func(text string) error {
		s.Used++
		phase.Add(1)
		return cmp.Or(add(text), ctx.Err())
	}
	if err := walk(d, paths, s, r.readFile); err != nil {
		return Summary{}, err
	}
	if s.Used == 0 {
		return Summary{}, noRows(s.finish(), paths, "text")
	}
	return s.finish(), nil
}

type corpusReader struct {
	data    Data
	schema  schema
	items   itemFilter
	summary *summarizer
	add     func(text string) error
	// sample may be nil.
	sample sampler
}

func (r *corpusReader) readFile(f *table.File) error {
	if ext := f.Extension(); ext == ".txt" || ext == ".md" {
		return r.readTextFile(f)
	}
	t, err := f.Table(r.schema.options(r.data))
	if err != nil {
		return err
	}
	sch := r.schema
	if r.data.Format == moodle {
		sch.marks = &moodleMarks{} // so that a Grades report, which has no text, is passed over
	}
	return readFile(r.data, &boundTable{Reader: t, file: f, summary: r.summary}, sch, r.readRows)
}

// readTextFile reads a file as one document, unless it is a table whose name ends in .txt.
func (r *corpusReader) readTextFile(f *table.File) error {
	o := r.schema.options(r.data)
	text, err := f.Text(o)
	if err != nil {
		return err
	}
	if f.Extension() == ".txt" {
		o.Encoding = "" // it has been decoded
		t, err := table.NewFile(r.summary.ctx, f.Name, strings.NewReader(text)).Table(o)
		if err == nil && isTable(t) {
			return readFile(r.data, &boundTable{Reader: t, file: f, summary: r.summary}, r.schema, r.readRows)
		}
		if err == nil {
			r.warnIfTabular(t)
		}
	}
	r.summary.Read++
	text = strings.TrimSpace(text)
	if text == "" {
		r.summary.drop("no text", f.Name, 1)
		return nil
	}
	r.summary.tally("(documents)", "text").addText(text)
	return r.add(text)
}

// isTable tells a table named .txt from prose that has the word "text" between two commas.
func isTable(t *table.Reader) bool {
	if !t.Found || len(t.Header) < 2 {
		return false
	}
	if t.Delimiter == '\t' {
		return true
	}
	isPhrase := func(name string) bool { return len(strings.Fields(name)) > 3 || strings.HasSuffix(name, ".") }
	return t.Line() <= 2 && !slices.ContainsFunc(t.Header, isPhrase)
}

// warnIfTabular warns of a document that begins as a tab-separated table does.
func (r *corpusReader) warnIfTabular(t *table.Reader) {
	hasHeader := t.Delimiter == '\t' && t.Line() == 1 && len(t.Header) > 1 && t.Header[0] != ""
	if !hasHeader {
		return
	}
	hasRow := t.Next()
	if hasRow {
		r.summary.warn("%s is read as one document; if it is a table of answers, set data.columns.text",
			message.Private(t.Name))
	}
}

func (r *corpusReader) readRows(t *boundTable) error {
	if len(r.items) > 0 && !t.fields["item"].present() {
		t.summary.warn("%s has no item column, so data.items doesn't limit it", t.name())
	}
	for t.next() {
		if !r.items.allows(t) {
			t.drop(otherItem)
			continue
		}
		item := t.id(t.fields["item"])
		text := t.fields["text"].tally.addText(t.text(t.fields["text"]))
		if t.markup != richtext.None {
			text = richtext.Plain(text)
		}
		if text == "" {
			t.drop("no text")
			continue
		}
		r.sample.offer(item, text)
		t.fail(r.add(text))
	}
	return nil
}
