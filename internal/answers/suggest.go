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
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Suggestion is an answer that a person should score next.
type Suggestion struct {
	// Index is its place among the answers that were given.
	Index int
	// Reason says in English why it was chosen.
	Reason string
}

// suggest chooses, for each item in order of appearance, up to count answers that have different words. It divides an item's
// answers into count groups of like answers, and takes the one nearest to each centre. If the item is known to the model, which may be nil,
// then its training answers are left out, and doubt weighs each of the others.
func suggest(m *Model, answers []Answer, count int,
	embed func([]Answer) ([][]float64, error), doubt func([]Answer) ([]float64, error),
) (suggestions []Suggestion, err error) {
	if count < 1 {
		return nil, fmt.Errorf("the count of answers to suggest must be at least 1, not %d", count)
	}
	for _, indexes := range candidates(m, answers) {
		own := make([]Answer, len(indexes))
		for i, index := range indexes {
			own[i] = answers[index]
		}
		points, err := embed(own)
		if err != nil {
			return nil, err
		}
		weights, err := doubt(own)
		if err != nil {
			return nil, err
		}
		for _, group := range cluster.Divide(describe(own, points), weights, count) {
			reason := fmt.Sprintf("it is typical of %d of %d answers", group.Size, len(own))
			if weights != nil {
				reason += fmt.Sprintf(", and the model is %.0f%% sure of its score", 100*(1-weights[group.Central]))
			}
			suggestions = append(suggestions, Suggestion{Index: indexes[group.Central], Reason: reason})
		}
	}
	return suggestions, nil
}

// lengthWeight is that of an answer's length beside its embedding, which hides the length although scores follow it.
const lengthWeight = 0.5

// describe scales embeddings to unit length, and adds to each the answer's length.
func describe(answers []Answer, embeddings [][]float64) (points [][]float64) {
	lengths, mean := make([]float64, len(answers)), make([]float64, len(embeddings[0]))
	for i, embedding := range embeddings {
		floats.Scale(1/max(floats.Norm(embedding, 2), 1e-12), embedding)
		floats.AddScaled(mean, 1/float64(len(answers)), embedding)
		lengths[i] = math.Sqrt(float64(len(wordPattern.FindAllStringIndex(answers[i].Text, -1))))
	}
	spread := math.Sqrt(max(0, 1-floats.Dot(mean, mean)))
	scale := lengthWeight * spread / max(stat.PopStdDev(lengths, nil), 1e-12)
	for i, embedding := range embeddings {
		points = append(points, append(embedding, scale*(lengths[i]-lengths[0])))
	}
	return points
}

// candidates lists, for each item, the first of the answers that have the same words, unless they are blank or were learned from.
func candidates(m *Model, answers []Answer) (lists [][]int) {
	place, seen := map[string]int{}, map[[2]string]bool{}
	for i, a := range answers {
		key := [2]string{a.Item, NormalizeText(a.Text)}
		if it := m.firstItem(a); seen[key] || strings.TrimSpace(a.Text) == "" || it != nil && it.HasLearned(a.Text) {
			continue
		}
		seen[key] = true
		if _, ok := place[a.Item]; !ok {
			place[a.Item], lists = len(lists), append(lists, nil)
		}
		lists[place[a.Item]] = append(lists[place[a.Item]], i)
	}
	return lists
}

// firstItem returns the item that scores an answer or its first criterion. It is nil if there is none, or no model.
func (m *Model) firstItem(a Answer) *Item {
	if m == nil {
		return nil
	}
	return m.ItemFor(m.expand([]Answer{a})[0])
}

// SuggestByEncoder is [suggest] for an encoder that has learned no scores. The model needs no items.
func (m *Model) SuggestByEncoder(ctx context.Context, encoder nn.Arrays, device ml.Device, answers []Answer, count int) ([]Suggestion, error) {
	params := nn.NewParams(device, 0)
	start := SourcesUnder(params.Root().In(device.Precision()))
	start.BERT = start.BERT.From(encoder)
	n := m.NewNetwork(0, start)
	if err := params.Err(); err != nil {
		return nil, err
	}
	embed := func(own []Answer) ([][]float64, error) {
		return n.Embeddings(ctx, device, device.PartSize(TokensPerGiB), m.encodeAlone(own))
	}
	return suggest(nil, answers, count, embed, func([]Answer) ([]float64, error) { return nil, nil })
}

// encodeAlone leaves out the context, which an item's answers have in common.
func (m *Model) encodeAlone(answers []Answer) []Sequence {
	sequences := make([]Sequence, len(answers))
	for i, a := range answers {
		sequences[i] = m.Encode(&Item{}, a)
	}
	return sequences
}

// Suggest is [suggest] by the model's own encoders and confidence.
func (s *Service) Suggest(ctx context.Context, answers []Answer, count int) ([]Suggestion, error) {
	if len(s.networks) == 0 {
		return nil, errors.New("the model has no encoder to compare answers with; suggest from a base instead")
	}
	embed := func(own []Answer) ([][]float64, error) {
		encoder, it := 0, s.model.firstItem(own[0])
		if it != nil {
			encoder = max(0, it.Encoder)
		}
		return s.networks[encoder].Embeddings(ctx, s.device, s.partSize, s.model.encodeAlone(own))
	}
	doubt := func(own []Answer) (weights []float64, err error) {
		scores, err := s.Score(ctx, own)
		for _, score := range scores {
			if score.Prediction == "" {
				return nil, nil
			}
			weights = append(weights, 1-score.Confidence)
		}
		return weights, err
	}
	return suggest(s.model, answers, count, embed, doubt)
}
