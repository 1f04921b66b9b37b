package sciedbert

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// withIdeas returns a lesson whose answers have their features by the ideas of their questions, as an encoder reads
// them. If alone is set it also returns one that has no unscored answers, and ideas that were found without those.
func (t *trainer) withIdeas(ctx context.Context, from *checkpoint, l lesson, alone bool) (lessons []lesson, err error) {
	lessons = []lesson{l.toBeRead(from, t.Seed)}
	if alone {
		l.pool = nil
		lessons = append(lessons, l.toBeRead(from, t.Seed))
	}
	reading := *l.model
	reading.Outputs = []int{0}
	task := encoderTask{model: &reading}
	t.Log.Info(fmt.Sprintf("%s: the frozen encoder reads %d answers",
		l.label("ideas"), len(l.taught)+len(lessons[0].pool)+len(l.tested)))

	phase := progress.Begin(ctx, "finding ideas", "questions")
	defer phase.End()

	byQuestion := lists.Map(lessons, lesson.byQuestion)
	err = t.withScorer(task, from.Frozen(), func(n answers.Network, device ml.Device, partSize int) error {
		finder := ideaFinder{
			Reader: answers.Reader{Model: l.model, Network: n, Runner: device, PartSize: partSize},
			seed:   t.Seed,
		}
		for _, name := range slices.Sorted(maps.Keys(byQuestion[0])) {
			versions := lists.Map(byQuestion, func(all map[string]*question) *question { return all[name] })
			if err := finder.fill(ctx, versions); err != nil {
				return err
			}
			phase.Add(1)
		}
		return nil
	})
	return lessons, err
}

// toBeRead returns a copy whose answers can be given the ideas that an encoder finds.
func (l lesson) toBeRead(by *checkpoint, seed uint64) lesson {
	textOf := func(e answers.Encoded) []string { return []string{e.Item.Name, e.Text} }
	l.reading = schedule.Fingerprint(by.key, seed, l.model.MaxLength, l.labelled(), lists.Map(l.pool, textOf))
	l.taught = slices.Clone(l.taught)
	l.pool = slices.Clone(l.pool)
	l.tested = slices.Clone(l.tested)
	l.ideas = map[*answers.Item]*ideas.Set{}
	return l
}

// question is the answers of a lesson that share their ideas.
type question struct {
	items []*answers.Item
	// sources has the answers that ideas may be found in, of which so many at the start are unscored. others has those
	// of the test.
	sources, others []*answers.Encoded
	unscored        int
	// ideas is the lesson's.
	ideas map[*answers.Item]*ideas.Set
}

func (l lesson) byQuestion() map[string]*question {
	questions := map[string]*question{}
	ofItem := map[*answers.Item]*question{}
	for _, it := range l.model.Items {
		name := it.QuestionName()
		if questions[name] == nil {
			questions[name] = &question{ideas: l.ideas}
		}
		questions[name].items = append(questions[name].items, it)
		ofItem[it] = questions[name]
	}

	for i, e := range l.pool {
		q := ofItem[e.Item]
		q.sources = append(q.sources, &l.pool[i])
		q.unscored++
	}
	// A file may be sorted by score, so the labelled answers are taken in the order of a hash.
	order := stats.Indexes(len(l.taught))
	positions := lists.Map(l.taught, func(a taught) float64 { return l.Position("ideas", a.Scored.Text) })
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(positions[i], positions[j]) })
	for _, i := range order {
		q := ofItem[l.taught[i].Encoded.Item]
		q.sources = append(q.sources, &l.taught[i].Encoded)
	}
	for i, e := range l.tested {
		if q := ofItem[e.Item]; q != nil {
			q.others = append(q.others, &l.tested[i])
		}
	}
	return questions
}

// ideaFinder finds the ideas of one question after another.
type ideaFinder struct {
	answers.Reader
	seed uint64
}

// fill finds the ideas of a question in each of some lessons, and gives its answers their features. The encoder reads
// each text only once.
func (f ideaFinder) fill(ctx context.Context, versions []*question) error {
	read := map[string]ideas.States{}
	sets := make([]*ideas.Set, len(versions))
	known := make([]map[string][]float32, len(versions))
	for v, q := range versions {
		var err error
		if sets[v], known[v], err = f.find(ctx, q, read); err != nil {
			return err
		}
		for _, it := range q.items {
			q.ideas[it] = sets[v]
		}
	}

	// A test answer is read as any new one is, even if ideas were found in the same text.
	tested := lists.GroupBy(versions[0].others, func(e *answers.Encoded) string { return e.Text })
	asNew := lists.Map(versions, func(*question) map[string][]float32 { return map[string][]float32{} })
	all := slices.Concat(versions[0].sources, versions[0].others)
	for chunk := range slices.Chunk(distinctTexts(all), textsAtOnce) {
		states, err := f.statesOf(ctx, chunk, read)
		if err != nil {
			return err
		}
		for v, set := range sets {
			lacking := lists.Filter(stats.Indexes(len(chunk)), func(i int) bool {
				return known[v][chunk[i]] == nil || tested[chunk[i]] != nil
			})
			features, err := set.Features(ctx, f.Runner, stats.Pick(states, lacking))
			if err != nil {
				return err
			}
			for k, i := range lacking {
				asNew[v][chunk[i]] = features[k]
			}
		}
	}
	for v, q := range versions {
		for _, e := range q.others {
			e.Ideas = asNew[v][e.Text]
		}
		asSource := maps.Clone(asNew[v])
		maps.Copy(asSource, known[v])
		for _, e := range q.sources {
			e.Ideas = asSource[e.Text]
		}
		rowOf := func(text string) linear.Row { return linear.DenseRow(asSource[text]) }
		sets[v].Unscored = linear.NewPool(lists.Map(distinctTexts(q.sources[:q.unscored]), rowOf), sets[v].Len())
	}
	return nil
}

// textsAtOnce bounds the answers whose states are held, beyond those that ideas are found in.
const textsAtOnce = 128

// find returns a question's ideas, and the features of the answers that it found them in. It adds their states to read.
func (f ideaFinder) find(
	ctx context.Context, q *question, read map[string]ideas.States,
) (*ideas.Set, map[string][]float32, error) {
	var sample []string
	pieces := 0
	wordings := map[string]bool{}
	for _, e := range q.sources {
		if wording := answers.NormalizeText(e.Text); pieces < ideas.EnoughPieces && !wordings[wording] {
			wordings[wording] = true
			sample = append(sample, e.Text)
			pieces += e.Pieces
		}
	}
	texts := slices.Concat(sample, lists.Map(answers.SplitReferences(q.items[0].Reference), q.items[0].Wording))
	states, err := f.statesOf(ctx, texts, read)
	if err != nil {
		return nil, nil, err
	}
	for i, text := range texts {
		read[text] = states[i]
	}

	set, features, err := ideas.Find(
		ctx,
		f.Runner,
		states[:len(sample)],
		states[len(sample):],
		f.Model.BERT.Hidden,
		f.seed,
	)
	known := map[string][]float32{}
	for i := range features {
		known[sample[i]] = features[i]
	}
	return set, known, err
}

// statesOf returns those of some texts. It has the encoder read the ones that aren't in read.
func (f ideaFinder) statesOf(
	ctx context.Context,
	texts []string,
	read map[string]ideas.States,
) ([]ideas.States, error) {
	states := lists.Map(texts, func(text string) ideas.States { return read[text] })
	unread := lists.Filter(stats.Indexes(len(texts)), func(i int) bool { return states[i] == nil })
	fresh, err := f.StatesOf(ctx, stats.Pick(texts, unread))
	for k := range fresh {
		states[unread[k]] = fresh[k]
	}
	return states, err
}

func distinctTexts(all []*answers.Encoded) []string {
	texts := lists.Map(all, func(e *answers.Encoded) string { return e.Text })
	slices.Sort(texts)
	return slices.Compact(texts)
}

// keepIdeas gives a fold's model the ideas of a lesson, and the frozen encoder that they need. It returns the weights
// of all the model's encoders.
func (t *trainer) keepIdeas(from *checkpoint, l lesson, encoders []nn.Arrays) []nn.Arrays {
	m := l.model
	if t.Finetune.Encoder != EncoderFrozen || len(encoders) == 0 {
		m.Outputs = append(m.Outputs, 0)
		encoders = append(encoders, from.Frozen())
	}
	places := map[*ideas.Set]int{}
	for _, it := range m.Items {
		set := l.ideas[it]
		if _, isKept := places[set]; !isKept {
			places[set] = len(m.Ideas)
			m.Ideas = append(m.Ideas, &answers.Ideas{Encoder: len(encoders) - 1, Set: set})
		}
		it.Ideas = new(places[set])
	}
	return encoders
}
