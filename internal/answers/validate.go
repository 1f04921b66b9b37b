package answers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// check refuses a manifest with which scoring would index out of range.
func (m *Model) check() error {
	if err := m.BERT.Check(); err != nil {
		return err
	}
	isActivation := slices.Contains([]string{nn.Tanh, nn.GELU, nn.ReLU}, m.Entailment)
	switch {
	case m.Pooling != PoolMean && m.Pooling != PoolCLS:
		return fmt.Errorf("the pooling %q is unknown", m.Pooling)
	case m.Entailment != "" && (m.Pooling != PoolCLS || !isActivation):
		return fmt.Errorf("the entailment head %q is unknown", m.Entailment)
	case m.MaxLength < MinLength || m.MaxLength > m.BERT.Positions || m.QuestionLength < 1:
		return errors.New("max_length or question_length is out of range")
	case len(m.Items) == 0 || slices.Contains(m.Items, nil) || slices.Contains(m.Lexicons, nil):
		return errors.New("items are missing")
	case slices.ContainsFunc(m.Ideas, m.lacksEncoder):
		return errors.New("some ideas have no encoder")
	}
	for _, it := range m.withNewItem() {
		if err := m.checkItem(it); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) checkItem(it *Item) error {
	switch {
	case it.Guard != nil && (it.Guard.Lexicon < 0 || it.Guard.Lexicon >= len(m.Lexicons)):
		return fmt.Errorf("item %q has no sound guard", it.Name)
	case !it.hasSoundScale():
		return fmt.Errorf("item %q has no sound scale", it.Name)
	case len(it.Blend) == 0:
		return fmt.Errorf("item %q has no method", it.Name)
	case !it.hasSoundMarks():
		return fmt.Errorf("item %q has a mark that is off its scale", it.Name)
	case !m.hasIdeasFor(it):
		return fmt.Errorf("item %q has no ideas", it.Name)
	case !m.hasHeadFor(it):
		return fmt.Errorf("item %q has no head", it.Name)
	}
	return nil
}

func (it *Item) hasSoundScale() bool {
	if len(it.Levels) == 0 || it.Resolution < 0 || !slices.IsSorted(it.Values) {
		return false
	}
	needsValues := it.Ordered() || it.Numeric() || it.Criterion != "" || it.Slope != 0 || it.Resolution > 0
	return !needsValues || len(it.Values) == len(it.Levels)
}

func (it *Item) hasSoundMarks() bool {
	for _, mark := range it.Marks {
		if it.Level(mark.Score) < 0 || mark.Count < 1 {
			return false
		}
	}
	return true
}

// hasHeadFor reports whether an item's logits lie within an encoder's outputs, or it needs none.
func (m *Model) hasHeadFor(it *Item) bool {
	if it.Encoder == NoEncoder {
		return len(it.Levels) == 1 || Members(it.Blend).Needs()&method.Network == 0
	}
	if it.Encoder < 0 || it.Encoder >= len(m.Outputs) {
		return false
	}
	return it.Offset >= 0 && it.Offset <= m.Outputs[it.Encoder]-len(it.Levels)
}

func (m *Model) lacksEncoder(own *Ideas) bool {
	return own == nil || own.Encoder < 0 || own.Encoder >= len(m.Outputs)
}

// hasIdeasFor reports whether an item points to some ideas, or needs none.
func (m *Model) hasIdeasFor(it *Item) bool {
	if it.Ideas == nil {
		return Members(it.Blend).Needs()&method.Encoder == 0
	}
	return *it.Ideas >= 0 && *it.Ideas < len(m.Ideas)
}
