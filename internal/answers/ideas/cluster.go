package ideas

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/seed"
)

const (
	// There are at most mostIdeas of each size of phrase, and one for every phrasesPerIdea.
	mostIdeas      = 400
	phrasesPerIdea = 4
	// rounds is the number of steps of k-means.
	rounds = 4
	// leastAnswers must have an idea. So no idea is what only one student wrote.
	leastAnswers = 2
)

// clustering is the phrases of one size in some answers, divided by spherical k-means.
type clustering struct {
	width int
	// phrases has those of each answer end to end, and starts the number of each answer's first, and then their count.
	phrases []float32
	starts  []int
	// ideaOf has the cluster of each phrase, or -1 if that was dropped. sums has the sum of each cluster's phrases.
	ideaOf []int
	sums   [][]float32
}

func (c *clustering) phrase(i int) []float32 { return c.phrases[i*c.width:][:c.width] }

func (s *Set) cluster(
	ctx context.Context, r ml.Runner, answers []States, reach int, baseSeed uint64,
) (*clustering, error) {
	c := &clustering{width: s.Width(), starts: []int{0}}
	for _, answer := range answers {
		if len(answer) > 0 {
			c.phrases = s.appendPhrases(c.phrases, answer, reach)
		}
		c.starts = append(c.starts, len(c.phrases)/c.width)
	}
	count := c.starts[len(answers)]
	c.ideaOf = make([]int, count)
	clusters := min(mostIdeas, (count+phrasesPerIdea-1)/phrasesPerIdea)
	for _, i := range seed.Rand(baseSeed, "ideas", reach).Perm(count)[:clusters] {
		c.sums = append(c.sums, slices.Clone(c.phrase(i)))
	}

	for range rounds {
		centres := c.centres()
		one := func(int) int { return 1 }
		err := ml.InParts(ctx, r, count, piecesAtOnce, one, func(b ml.Backend, start, end int) {
			copy(c.ideaOf[start:], s.cosines(b, c.phrases[start*c.width:end*c.width], centres).ArgMax())
		})
		if err != nil {
			return nil, err
		}
		for _, sum := range c.sums {
			clear(sum)
		}
		for i, idea := range c.ideaOf {
			addTo(c.sums[idea], c.phrase(i), 1)
		}
	}
	c.dropRare()
	return c, nil
}

// centres returns the direction of each cluster, end to end.
func (c *clustering) centres() []float32 {
	centres := slices.Concat(c.sums...)
	for centre := range slices.Chunk(centres, c.width) {
		normalise(centre)
	}
	return centres
}

// ideasOf lists the clusters that an answer has a phrase in.
func (c *clustering) ideasOf(answer int) []int {
	ideas := slices.Compact(slices.Sorted(slices.Values(c.ideaOf[c.starts[answer]:c.starts[answer+1]])))
	return slices.DeleteFunc(ideas, func(idea int) bool { return idea < 0 })
}

// dropRare removes the clusters that too few answers have a phrase in.
func (c *clustering) dropRare() {
	answers := make([]int, len(c.sums))
	for answer := range len(c.starts) - 1 {
		for _, idea := range c.ideasOf(answer) {
			answers[idea]++
		}
	}
	var kept [][]float32
	renumbered := slices.Repeat([]int{-1}, len(c.sums))
	for idea, sum := range c.sums {
		if answers[idea] >= leastAnswers {
			renumbered[idea] = len(kept)
			kept = append(kept, sum)
		}
	}
	c.sums = kept
	for i, idea := range c.ideaOf {
		c.ideaOf[i] = renumbered[idea]
	}
}

// discountOwn measures an answer against each idea as that would be without it. Otherwise the answers that ideas were
// found in would seem to have more of them than a new answer does.
func (c *clustering) discountOwn(answer int, strengths []float32) {
	first, end := c.starts[answer], c.starts[answer+1]
	for _, idea := range c.ideasOf(answer) {
		others := slices.Clone(c.sums[idea])
		for i := first; i < end; i++ {
			if c.ideaOf[i] == idea {
				addTo(others, c.phrase(i), -1)
			}
		}
		normalise(others)
		strengths[idea] = 0
		for i := first; i < end; i++ {
			if c.ideaOf[i] == idea { // Its other phrases are nearer to other ideas.
				strengths[idea] = max(strengths[idea], strength(dot(others, c.phrase(i))))
			}
		}
	}
}
