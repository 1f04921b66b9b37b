package sciedbert

import "context"

// reading is an answer on its way to a score. Its item is nil if the model doesn't know it.
type reading struct {
	sequence
	logits []float64
}

func (m *model) read(answers []Answer) []reading {
	readings := make([]reading, len(answers))
	for i, a := range answers {
		if it := m.find(a.Item); it != nil {
			readings[i] = reading{m.encode(it, a), make([]float64, len(it.Levels))}
		}
	}
	return readings
}

// fill sets the logits of the readings that belong to the encoder that n is.
func (n network) fill(ctx context.Context, do runner, encoder int, readings []reading) error {
	var own []*reading
	var sequences []sequence
	for i, r := range readings {
		if r.item != nil && r.item.Encoder == encoder {
			own, sequences = append(own, &readings[i]), append(sequences, r.sequence)
		}
	}
	logits, err := n.logits(ctx, do, sequences)
	for i := range logits {
		own[i].logits = logits[i]
	}
	return err
}

func (m *model) judge(a Answer, r reading) Score {
	if r.item == nil {
		return m.unknownItem(a.Item)
	}
	return m.score(a, r.sequence, r.logits, r.item.decision)
}
