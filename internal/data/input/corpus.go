package input

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/data/table"
)

var corpusLayout = layout{roles: []string{"item", "text"}, need: [][]string{{"text"}}, lenient: true}

// Corpus is texts that can be read many times, with the folder and the version under which to cache what is made of them.
type Corpus struct {
	Dir, Version string
	Read         func(add func(text string) error) error
	// Sample has some of the texts that are rows of tables, by their item.
	Sample map[string][]string
}

// ReadCorpus checks text to pre-train on, and returns the way to read it: one text from each
// row of a table of answers, limited to d.Items, and one from each .txt or .md document.
func ReadCorpus(ctx context.Context, d Data, paths []string) (*Corpus, Summary, error) {
	if len(paths) == 0 {
		return nil, Summary{}, errors.New("the corpus is not set; give tables of answers, text files or folders of them")
	}
	d = d.For("corpus")
	src, err := newSource(d.Mapping(), paths)
	if err != nil {
		return nil, Summary{}, err
	}
	if src.once {
		src.close()
		return nil, Summary{}, errors.New("a corpus is read more than once, so it needs files and not a pipe")
	}
	read := func(add func(string) error, sample sampler) (Summary, error) {
		phase := progress.Begin(ctx, "reading the corpus", "texts")
		defer phase.End()
		r := corpusReader{data: d, items: newItemFilter(d.Items), summary: newSummarizer(), sample: sample}
		r.add = func(text string) error {
			r.summary.Used++
			phase.Add(1)
			return cmp.Or(add(text), ctx.Err())
		}
		if err := walk(d, paths, r.summary, r.readFile); err != nil {
			return Summary{}, err
		}
		if r.summary.Used == 0 {
			return Summary{}, noRows(r.summary.finish(), paths, "text")
		}
		return r.summary.finish(), src.unchanged()
	}
	type survey struct {
		Summary Summary
		Sample  map[string][]string
	}
	found, err := store.Remember(src.Place, "survey", func() (survey, error) {
		sample := sampler{}
		summary, err := read(func(string) error { return nil }, sample)
		return survey{summary, sample.texts()}, err
	})
	return &Corpus{Dir: src.Dir, Version: src.Version, Sample: found.Sample, Read: func(add func(string) error) error {
		_, err := read(add, nil)
		return err
	}}, found.Summary, err
}

type corpusReader struct {
	data    Data
	items   itemFilter
	summary *summarizer
	add     func(text string) error
	// sample may be nil.
	sample sampler
}

func (r *corpusReader) readFile(f *table.File) error {
	o := corpusLayout.options(r.data)
	if ext := f.Extension(); ext != ".txt" && ext != ".md" {
		t, err := f.Table(o)
		if err != nil {
			return err
		}
		l := corpusLayout
		if r.data.Format == moodle {
			l.marks = moodleMarks{} // so that a grades report, which has no text, is passed over
		}
		return readFile(r.data, &sheet{Reader: t, file: f, summary: r.summary}, l, r.readRows)
	}
	text, err := f.Text(o)
	if err != nil {
		return err
	}
	if f.Extension() == ".txt" {
		o.Encoding = "" // it has been decoded
		t, err := table.NewFile(f.Name, strings.NewReader(text)).Table(o)
		if err == nil && isTable(t) {
			return readFile(r.data, &sheet{Reader: t, file: f, summary: r.summary}, corpusLayout, r.readRows)
		}
		if err == nil && t.Delimiter == '\t' && t.Line() == 1 && len(t.Header) > 1 && t.Header[0] != "" && t.Next() {
			r.summary.warn("%s is read as one document; if it is a table of answers, set data.columns.text", f.Name)
		}
	}
	r.summary.Read++
	if text = strings.TrimSpace(text); text == "" {
		r.summary.drop("no text", f.Name, 1)
		return nil
	}
	return r.add(r.summary.tally("(documents)", "text").addText(text))
}

// isTable tells a table named .txt from prose that has the word "text" between two commas.
func isTable(t *table.Reader) bool {
	phrase := func(name string) bool { return len(strings.Fields(name)) > 3 || strings.HasSuffix(name, ".") }
	return t.Found && len(t.Header) > 1 && (t.Delimiter == '\t' || t.Line() <= 2 && !slices.ContainsFunc(t.Header, phrase))
}

func (r *corpusReader) readRows(t *sheet) error {
	if len(r.items) > 0 && !t.fields["item"].present() {
		t.summary.warn("%s has no item column, so data.items doesn't limit it", t.Name)
	}
	for t.next() {
		if r.items.rejects(t) {
			continue
		}
		item := t.id(t.fields["item"])
		if text := t.text(t.fields["text"]); text != "" {
			r.sample.offer(item, text)
			t.fail(r.add(text))
		} else {
			t.drop("no text")
		}
	}
	return nil
}
