package answers

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/eval/cluster"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// Class is some different answers to one question, with the ideas that recur in them.
type Class struct {
	Ideas *ideas.Set
	// Evidence has that of each answer.
	Evidence []Evidence
	gists    [][]float32
}

// StatesOf returns the states of some texts.
type StatesOf func(ctx context.Context, texts []string) ([]ideas.States, error)

// StatesOf reads some texts.
func (r Reader) StatesOf(ctx context.Context, texts []string) ([]ideas.States, error) {
	return r.States(ctx, lists.Map(texts, r.Model.Pieces))
}

// Shuffled returns some texts once each, in an order that depends on nothing but the texts.
func Shuffled(texts []string) []string {
	return method.Splitter{}.Order("class", slices.Values(texts))
}

// ReadClass finds the ideas in the first of some different answers, and measures them all. The reader's encoder must
// be the one that statesOf reads with.
func (r Reader) ReadClass(ctx context.Context, texts, references []string, statesOf StatesOf) (*Class, error) {
	sample, pieces := 0, 0
	for ; sample < len(texts) && pieces < ideas.EnoughPieces; sample++ {
		pieces += min(MostPieces, len(r.Model.Pieces(texts[sample])))
	}
	states, err := statesOf(ctx, slices.Concat(texts[:sample], references))
	if err != nil {
		return nil, err
	}
	set, features, err := ideas.Find(ctx, r.Runner, states[:sample], states[sample:], r.Model.BERT.Hidden, 0)
	if err != nil {
		return nil, err
	}
	c := &Class{Ideas: set}
	c.add(texts[:sample], states, features)

	const textsAtOnce = 32
	for chunk := range slices.Chunk(texts[sample:], textsAtOnce) {
		if states, err = statesOf(ctx, chunk); err != nil {
			return nil, err
		}
		if features, err = set.Features(ctx, r.Runner, states); err != nil {
			return nil, err
		}
		c.add(chunk, states, features)
	}
	return c, nil
}

func (c *Class) add(texts []string, states []ideas.States, features [][]float32) {
	for i, text := range texts {
		c.Evidence = append(c.Evidence, Evidence{Text: text, Grams: tfidf.Count(text), Ideas: features[i]})
		c.gists = append(c.gists, states[i].Gist(c.Ideas.Width()))
	}
}

// Points returns a vector for each answer, whose dot products say how alike two are: in their ideas, their gist and
// their letters, each beside the usual answer's. It is the mean of those three cosines.
func (c *Class) Points() [][]float32 {
	const sketchSize = 1024
	views := [][][]float32{
		lists.Map(c.Evidence, func(e Evidence) []float32 { return e.Ideas }),
		c.gists,
		lists.Map(c.Evidence, func(e Evidence) []float32 { return e.Grams.Sketch(sketchSize) }),
	}
	points := make([][]float32, len(c.Evidence))
	for _, view := range views {
		for i, direction := range directions(view, 1/math.Sqrt(float64(len(views)))) {
			points[i] = append(points[i], direction...)
		}
	}
	return points
}

// directions returns the way from the mean of some vectors to each, at a given length.
func directions(vectors [][]float32, length float64) [][]float32 {
	if len(vectors) == 0 {
		return nil
	}
	mean := make([]float64, len(vectors[0]))
	for _, vector := range vectors {
		floats.AddScaled(mean, 1/float64(len(vectors)), stats.Convert[float64](vector))
	}
	return lists.Map(vectors, func(vector []float32) []float32 {
		offset := stats.Convert[float64](vector)
		floats.Sub(offset, mean)
		floats.Scale(length/max(1e-6, floats.Norm(offset, 2)), offset)
		return stats.Convert[float32](offset)
	})
}

// Likeness returns how like each of some points the first ones are, and each of some others. Some hundreds of
// candidates are enough to choose from, unless more are wanted.
func Likeness(
	ctx context.Context,
	r ml.Runner,
	points, others [][]float32,
	wanted int,
) (candidates, rest [][]float32, err error) {
	const enough, rowsAtOnce = 600, 256
	count := min(len(points), max(enough, wanted))
	from := slices.Concat(points[:count], others)
	rows := make([][]float32, len(from))
	one := func(int) int { return 1 }
	for block := range slices.Chunk(points, enough) {
		width := len(block[0])
		err := ml.InParts(ctx, r, len(from), rowsAtOnce, one, func(b ml.Backend, start, end int) {
			own := b.Floats(slices.Concat(from[start:end]...), end-start, width)
			products := own.Linear(b.Floats(slices.Concat(block...), len(block), width), nil).Float().Values()
			for i := range end - start {
				rows[start+i] = append(rows[start+i], products[i*len(block):][:len(block)]...)
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return rows[:count], rows[count:], nil
}

// Choose picks up to count of some points for a person to mark, so that every point is as like a marked one as it can
// be. It returns them in order, each with the points that it is nearest to.
func Choose(
	ctx context.Context,
	r ml.Runner,
	points, marked [][]float32,
	weights []float64,
	count int,
) ([]cluster.Group, error) {
	if len(points) == 0 {
		return nil, nil
	}
	candidates, toMarked, err := Likeness(ctx, r, points, marked, count)
	if err != nil {
		return nil, err
	}
	covered := slices.Repeat([]float32{-1}, len(points))
	for _, row := range toMarked {
		for i, alike := range row {
			covered[i] = max(covered[i], alike)
		}
	}
	likeness := cluster.Likeness{Rows: candidates, Weights: weights}
	return likeness.Around(likeness.Cover(count, covered)), nil
}
