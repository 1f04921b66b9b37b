package sciedbert

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// merge returns a model with the updated items, and those of the previous model, if there is one, whose questions it lacks.
// Whatever a kept item is scored by stays as it is, and the rest is dropped.
func (p *previous) merge(update *model, encoders []nn.Arrays) (*model, []nn.Arrays) {
	if p == nil {
		return update, encoders
	}
	merged := merger{model: *p.model}
	merged.Items, merged.NewItem, merged.Outputs, merged.Lexicons = nil, nil, nil, nil
	replaced := map[string]bool{}
	for _, it := range update.Items {
		replaced[it.QuestionName()] = true
	}
	old := merged.source(p.model, p.encoders)
	for _, it := range p.model.Items {
		if !replaced[it.QuestionName()] {
			merged.Items = append(merged.Items, old.move(it))
		}
	}
	if p.model.NewItem != nil {
		merged.NewItem = old.move(p.model.NewItem)
	}
	fresh := merged.source(update, encoders)
	for _, it := range update.Items {
		merged.Items = append(merged.Items, fresh.move(it))
	}
	slices.SortStableFunc(merged.Items, func(a, b *item) int { return compareNames(a.QuestionName(), b.QuestionName()) })
	merged.Index()
	return &merged.model, merged.encoders
}

// merger is a model that is being put together.
type merger struct {
	model
	encoders []nn.Arrays
}

// source moves items from one model into a merger.
type source struct {
	into     *merger
	model    *model
	encoders []nn.Arrays
	// places has the new index of each encoder that has been moved, and the offset at which its heads now begin.
	places map[int][2]int
}

func (m *merger) source(from *model, encoders []nn.Arrays) source {
	return source{into: m, model: from, encoders: encoders, places: map[int][2]int{}}
}

// move returns a copy of an item that points into the merged model.
func (s source) move(it *item) *item {
	moved := *it
	if it.Encoder != noEncoder {
		if _, ok := s.places[it.Encoder]; !ok {
			s.places[it.Encoder] = s.into.add(s.encoders[it.Encoder])
		}
		moved.Encoder, moved.Offset = s.places[it.Encoder][0], s.places[it.Encoder][1]+it.Offset
	}
	if it.Guard != nil {
		usage := s.model.Lexicons[it.Guard.Lexicon]
		if !slices.Contains(s.into.Lexicons, usage) {
			s.into.Lexicons = append(s.into.Lexicons, usage)
		}
		moved.Guard = new(*it.Guard)
		moved.Guard.Lexicon = slices.Index(s.into.Lexicons, usage)
	}
	return &moved
}

// add returns the place of an encoder. If one differs from it only in its heads, as frozen ones do, the heads are joined.
func (m *merger) add(arrays nn.Arrays) (place [2]int) {
	outputs := len(arrays[answers.HeadBiases].Data)
	i := slices.IndexFunc(m.encoders, func(other nn.Arrays) bool { return sameButHeads(arrays, other) })
	if i < 0 {
		m.encoders, m.Outputs = append(m.encoders, maps.Clone(arrays)), append(m.Outputs, outputs)
		return [2]int{len(m.encoders) - 1, 0}
	}
	place = [2]int{i, m.Outputs[i]}
	m.Outputs[i] += outputs
	for name, shape := range map[string][]int{answers.HeadWeights: {m.Outputs[i], m.BERT.Hidden}, answers.HeadBiases: {m.Outputs[i]}} {
		m.encoders[i][name] = nn.NewArray(slices.Concat(m.encoders[i][name].Data, arrays[name].Data), shape)
	}
	return place
}

func sameButHeads(a, b nn.Arrays) bool {
	for name, array := range a {
		if name != answers.HeadWeights && name != answers.HeadBiases && !slices.Equal(array.Data, b[name].Data) {
			return false
		}
	}
	return true
}
