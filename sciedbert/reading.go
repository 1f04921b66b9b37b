package sciedbert

import (
	"context"
	"sync"
)

// reading is an answer on its way to a score. Its item is nil if the model doesn't know it.
type reading struct {
	sequence
	logits []float64
}

// answersPerCore is how many answers are worth a goroutine. A GPU scores a batch in about the time that one core tokenizes it.
const answersPerCore = 8

func (m *model) read(answers []Answer) []reading {
	readings := make([]reading, len(answers))
	readFrom := func(start int) {
		for i := start; i < min(start+answersPerCore, len(answers)); i++ {
			if it := m.find(answers[i].Item); it != nil {
				readings[i] = reading{m.encode(it, answers[i]), make([]float64, len(it.Levels))}
			}
		}
	}
	var others sync.WaitGroup
	for start := answersPerCore; start < len(answers); start += answersPerCore {
		others.Go(func() { readFrom(start) })
	}
	readFrom(0)
	others.Wait()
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
