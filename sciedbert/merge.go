package sciedbert

import (
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// merge returns a model with the updated items, and the previous model's items for every other question that isn't
// removed. Whatever a kept item is scored by stays as it is, and the rest of the previous model is dropped.
func (p *previous) merge(update *answers.Model, encoders []nn.Arrays, removed []string) (*answers.Model, []nn.Arrays) {
	merged := merger{Model: *p.model}
	merged.Items = nil
	merged.NewItem = nil
	merged.Outputs = nil
	merged.Lexicons = nil
	merged.Ideas = nil

	replaced := map[string]bool{}
	for _, it := range update.Items {
		replaced[it.QuestionName()] = true
	}
	old := merged.sourceOf(p.model, p.encoders)
	for _, it := range p.model.Items {
		if !replaced[it.QuestionName()] && !slices.Contains(removed, it.QuestionName()) {
			merged.Items = append(merged.Items, old.move(it))
		}
	}
	if p.model.NewItem != nil {
		merged.NewItem = old.move(p.model.NewItem)
	}
	fresh := merged.sourceOf(update, encoders)
	for _, it := range update.Items {
		merged.Items = append(merged.Items, fresh.move(it))
	}
	slices.SortStableFunc(merged.Items, func(a, b *answers.Item) int {
		return compareNames(a.QuestionName(), b.QuestionName())
	})
	merged.Index()
	return &merged.Model, merged.encoders
}

// checkRemoved refuses to remove a question that the previous model lacks, one that is being trained, or them all.
func (p *plan) checkRemoved(train []Scored) error {
	if len(p.Remove) == 0 {
		return nil
	}
	questions := slices.Compact(lists.Map(p.previous.model.Items, (*answers.Item).QuestionName))
	for _, name := range p.Remove {
		if !slices.Contains(questions, name) {
			return settings.Errorf(
				"remove",
				"the model has no question %q; it has %.200s",
				name,
				strings.Join(questions, ", "),
			)
		}
		if slices.ContainsFunc(train, func(a Scored) bool { return a.question() == name }) {
			return settings.Errorf(
				"remove",
				"the training answers have the question %q; leave out either those or this",
				name,
			)
		}
	}
	isKept := func(name string) bool { return !slices.Contains(p.Remove, name) }
	if len(train) == 0 && !slices.ContainsFunc(questions, isKept) {
		return settings.Errorf("remove", "that would leave the model with no question")
	}
	return nil
}

// merger is a model that is being put together.
type merger struct {
	answers.Model
	encoders []nn.Arrays
}

// headPlace says where some heads are in a model: among the outputs of an encoder, from an offset on.
type headPlace struct{ encoder, offset int }

// mergeSource moves items from one model into a merger.
type mergeSource struct {
	into     *merger
	model    *answers.Model
	encoders []nn.Arrays
	// places has the new place of each encoder that has been moved, by its old index.
	places map[int]headPlace
	// ideas has the new index of the ideas that have been moved, by their old one.
	ideas map[int]int
}

func (m *merger) sourceOf(from *answers.Model, encoders []nn.Arrays) mergeSource {
	return mergeSource{into: m, model: from, encoders: encoders, places: map[int]headPlace{}, ideas: map[int]int{}}
}

// move returns a copy of an item that points into the merged model. It moves the item's encoder, ideas and lexicon too.
func (s mergeSource) move(it *answers.Item) *answers.Item {
	moved := *it
	if it.Encoder != answers.NoEncoder {
		place := s.moveEncoder(it.Encoder)
		moved.Encoder = place.encoder
		moved.Offset += place.offset
	}
	if it.Ideas != nil {
		moved.Ideas = new(s.moveIdeas(*it.Ideas))
	}
	if it.Guard != nil {
		lexicon := s.model.Lexicons[it.Guard.Lexicon]
		s.into.Lexicons = lists.AppendNew(s.into.Lexicons, lexicon)
		moved.Guard = new(*it.Guard)
		moved.Guard.Lexicon = slices.Index(s.into.Lexicons, lexicon)
	}
	return &moved
}

func (s mergeSource) moveEncoder(encoder int) headPlace {
	if _, isMoved := s.places[encoder]; !isMoved {
		s.places[encoder] = s.into.add(s.encoders[encoder])
	}
	return s.places[encoder]
}

func (s mergeSource) moveIdeas(index int) int {
	if _, isMoved := s.ideas[index]; !isMoved {
		moved := *s.model.Ideas[index]
		moved.Encoder = s.moveEncoder(moved.Encoder).encoder
		s.ideas[index] = len(s.into.Ideas)
		s.into.Ideas = append(s.into.Ideas, &moved)
	}
	return s.ideas[index]
}

// add takes an encoder, and returns the place of its heads. If the model has an encoder that differs
// from it only in its heads, as frozen ones do, the new heads join that one's.
func (m *merger) add(arrays nn.Arrays) headPlace {
	outputs := len(arrays[answers.HeadBiases].Data)
	i := slices.IndexFunc(m.encoders, func(other nn.Arrays) bool { return sameButHeads(arrays, other) })
	if i < 0 {
		m.encoders = append(m.encoders, maps.Clone(arrays))
		m.Outputs = append(m.Outputs, outputs)
		return headPlace{encoder: len(m.encoders) - 1}
	}
	place := headPlace{encoder: i, offset: m.Outputs[i]}
	if outputs == 0 {
		return place
	}
	m.Outputs[i] += outputs
	joined := m.encoders[i]
	weight := slices.Concat(joined[answers.HeadWeights].Data, arrays[answers.HeadWeights].Data)
	bias := slices.Concat(joined[answers.HeadBiases].Data, arrays[answers.HeadBiases].Data)
	nn.Put(joined, "classifier.", nn.LinearArrays(weight, bias))
	return place
}

func sameButHeads(a, b nn.Arrays) bool {
	for name, array := range a {
		isHead := name == answers.HeadWeights || name == answers.HeadBiases
		if !isHead && !slices.Equal(array.Data, b[name].Data) {
			return false
		}
	}
	return true
}
