package teach

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// reading is all that follows from a question's spec and answers, before any mark.
type reading struct {
	base *Base
	// blank is the question as an item that has learned nothing.
	blank answers.Item
	class *answers.Class
	// wordings are in the class's order.
	wordings []wording
	// ids are in order, and place has the index of each one's wording.
	ids   []string
	place map[string]int

	// latest is what was learned from the marks of some revision.
	latest   *lesson
	revision int
}

// wording is a text that some students wrote, as it is read.
type wording struct {
	answers.Answer
	ids     []string
	encoded answers.Encoded
	// coverage is the share of a reference that it says.
	coverage float64
}

// read takes the answers in order of their ids.
func (b *Base) read(ctx context.Context, spec Spec, levels method.Scale, all []Answer) (r *reading, err error) {
	given := spec.context()
	r = &reading{base: b, place: map[string]int{}}
	r.blank = answers.Item{
		Scale:     levels,
		Question:  given.Question,
		Reference: given.Reference,
		Markup:    spec.Markup,
		Encoder:   answers.NoEncoder,
		Ideas:     new(0),
		Meaning:   &meaning.Key{Respells: true},
	}
	byText := map[string][]string{}
	for _, a := range all {
		text := strings.TrimSpace(answers.Plain(answers.Answer{Text: a.Text}, spec.Markup).Text)
		byText[text] = append(byText[text], a.ID)
		r.ids = append(r.ids, a.ID)
	}
	texts := answers.Shuffled(slices.Collect(maps.Keys(byText)))
	plain := lists.Map(texts, func(text string) answers.Answer { return answers.Answer{Text: text} })
	for i, e := range r.modelOf(&r.blank).EncodeAll(plain, b.device.Runtime().Threads) {
		coverage := answers.ReferenceCoverage(r.blank.Wording(given.Reference), e.Text)
		r.wordings = append(
			r.wordings,
			wording{Answer: plain[i], ids: byText[texts[i]], encoded: e, coverage: coverage},
		)
		for _, id := range byText[texts[i]] {
			r.place[id] = i
		}
	}
	return r, r.findIdeas(ctx)
}

// findIdeas reads the wordings with the encoder.
func (r *reading) findIdeas(ctx context.Context) (err error) {
	texts := lists.Map(r.wordings, func(w wording) string { return w.encoded.Text })
	references := lists.Map(answers.SplitReferences(r.blank.Reference), r.blank.Wording)
	if r.class, err = r.base.reader.ReadClass(ctx, texts, references, r.base.statesOf); err != nil {
		return err
	}
	for i, e := range r.class.Evidence {
		r.wordings[i].encoded.Evidence = e
	}
	rows := lists.Map(r.pool(), func(e answers.Evidence) linear.Row { return linear.DenseRow(e.Ideas) })
	r.class.Ideas.Unscored = linear.NewPool(rows, r.class.Ideas.Len())
	return nil
}

// pool returns a sample of the wordings, marked or not, which stands for the class.
func (r *reading) pool() []answers.Evidence {
	const most = 400
	return r.class.Evidence[:min(most, len(r.wordings))]
}

// modelOf returns a model that has the base's encoder, and one item.
func (r *reading) modelOf(it *answers.Item) *answers.Model {
	m := *r.base.reader.Model
	m.Items = []*answers.Item{it}
	m.Index()
	return &m
}

// bytes returns about how much memory it takes, with a lesson.
func (r *reading) bytes() int {
	const perByteOfText, perWording = 200, 2000
	features, width := r.class.Ideas.Len(), r.class.Ideas.Width()
	total := 4 * features * (width + 2*len(r.pool()))
	for _, w := range r.wordings {
		total += perWording + perByteOfText*len(w.Text) + 4*(features+width)
	}
	return total
}
