package answers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/cluster"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
)

// Suggestion is an answer that a person should score next.
type Suggestion struct {
	// Index is its place among the answers that were given.
	Index int
	// Reason says in English why it was chosen.
	Reason string
}

// Suggest chooses up to count answers of each item for a person to score next. It passes over the answers that the
// model learned from, and favours those that it is unsure of.
func (s *Service) Suggest(ctx context.Context, answers []Answer, count int) ([]Suggestion, error) {
	if len(s.networks) == 0 {
		return nil, errors.New("the model has no encoder to compare answers with; suggest from a base instead")
	}
	answers, err := s.read(answers)
	if err != nil {
		return nil, err
	}
	return suggest(answers, count, s.model.HasLearned, func(own []Answer) ([][]float64, []float64, error) {
		encoder := 0
		if it := s.model.firstItem(own[0]); it != nil && it.Encoder != NoEncoder {
			encoder = it.Encoder
		}
		embeddings, err := s.networks[encoder].Embeddings(ctx, s.device, s.partSize, s.model.encodeAlone(own))
		if err != nil {
			return nil, nil, err
		}
		scores, err := s.Score(ctx, own)
		return embeddings, uncertainties(scores), err
	})
}

// SuggestByEncoder is [Service.Suggest] for an encoder that has learned no scores. The model needs no items.
func (m *Model) SuggestByEncoder(
	ctx context.Context, encoder nn.Arrays, device ml.Device, answers []Answer, count int,
) ([]Suggestion, error) {
	params := nn.NewParams(device, 0)
	sources := SourcesUnder(params.Root().In(device.Precision()))
	sources.BERT = sources.BERT.From(encoder)
	n := m.NewNetwork(0, sources)
	if err := params.Err(); err != nil {
		return nil, err
	}
	noneLearned := func(Answer) bool { return false }
	return suggest(answers, count, noneLearned, func(own []Answer) ([][]float64, []float64, error) {
		embeddings, err := n.Embeddings(ctx, device, device.PartSize(TokensPerGiB), m.encodeAlone(own))
		return embeddings, nil, err
	})
}

// An embedder returns an embedding for each of one item's answers. It also returns a model's uncertainty about each
// answer's score, or nil if no model can score them.
type embedder func([]Answer) (embeddings [][]float64, uncertainties []float64, err error)

// suggest divides each item's candidates into count groups of like answers, and takes the answer nearest to
// the centre of each. The groups weigh about the same, where an answer weighs as much as its score is uncertain.
func suggest(answers []Answer, count int, isLearned func(Answer) bool, embed embedder) (_ []Suggestion, err error) {
	defer panics.Recover(&err)
	if count < 1 {
		return nil, fmt.Errorf("the count of answers to suggest must be at least 1, not %d", count)
	}
	var suggestions []Suggestion
	for _, indexes := range candidates(answers, isLearned) {
		own := stats.Pick(answers, indexes)
		embeddings, weights, err := embed(own)
		if err != nil {
			return nil, err
		}
		for _, group := range cluster.Divide(pointsOf(own, embeddings), weights, count) {
			reason := fmt.Sprintf("it is typical of %d of %d answers", group.Size, len(own))
			if weights != nil {
				reason += fmt.Sprintf(", and the model is %.0f%% sure of its score", 100*(1-weights[group.Central]))
			}
			suggestions = append(suggestions, Suggestion{Index: indexes[group.Central], Reason: reason})
		}
	}
	return suggestions, nil
}

// candidates lists the indexes of each item's answers, with the items in order of appearance. It leaves out an answer
// that is blank, was learned from, or has the same words as an earlier one.
func candidates(answers []Answer, isLearned func(Answer) bool) (lists [][]int) {
	type wording struct{ item, text string }
	seen := map[wording]bool{}
	listOf := map[string]int{}
	for i, a := range answers {
		key := wording{item: a.Item, text: NormalizeText(a.Text)}
		if seen[key] || strings.TrimSpace(a.Text) == "" || isLearned(a) {
			continue
		}
		seen[key] = true
		if _, ok := listOf[a.Item]; !ok {
			listOf[a.Item] = len(lists)
			lists = append(lists, nil)
		}
		lists[listOf[a.Item]] = append(lists[listOf[a.Item]], i)
	}
	return lists
}

// uncertainties returns one less the confidence of each score. It is nil if any answer could not be scored.
func uncertainties(scores []Score) (all []float64) {
	for _, s := range scores {
		if s.Prediction == "" {
			return nil
		}
		all = append(all, 1-s.Confidence)
	}
	return all
}

// pointsOf scales embeddings to unit length, and adds the answer's length to each as one more coordinate.
// Scores follow the length, and an embedding hides it.
func pointsOf(answers []Answer, embeddings [][]float64) (points [][]float64) {
	const (
		lengthWeight = 0.5 // This is the spread of the lengths, as a share of that of the embeddings.
		tiny         = 1e-12
	)
	lengths := make([]float64, len(answers))
	mean := make([]float64, len(embeddings[0]))
	for i, embedding := range embeddings {
		floats.Scale(1/max(floats.Norm(embedding, 2), tiny), embedding)
		floats.AddScaled(mean, 1/float64(len(answers)), embedding)
		lengths[i] = math.Sqrt(float64(countWords(answers[i].Text)))
	}
	spread := math.Sqrt(max(0, 1-floats.Dot(mean, mean)))
	scale := lengthWeight * spread / max(stat.PopStdDev(lengths, nil), tiny)
	for i, embedding := range embeddings {
		points = append(points, append(embedding, scale*(lengths[i]-lengths[0])))
	}
	return points
}

// encodeAlone encodes answers without their context, which an item's answers have in common.
func (m *Model) encodeAlone(answers []Answer) []Sequence {
	sequences := make([]Sequence, len(answers))
	for i, a := range answers {
		sequences[i] = m.Encode(&Item{}, a)
	}
	return sequences
}
