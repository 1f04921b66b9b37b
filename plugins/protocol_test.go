package plugins

import (
	"context"
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

// everyField sets each field of a plan and a task that no built-in does, and makes the
// task depend on every field of its options, schema and batch.
type everyField struct{ options pretrain.Options }

var everyFieldFactory = pretrain.Factory{
	Name: "fields",
	Options: []pretrain.Option{
		{Name: "b", Type: pretrain.Bool, Default: false},
		{Name: "i", Type: pretrain.Int, Default: -3},
		{Name: "f", Type: pretrain.Float},
		{Name: "s", Type: pretrain.String},
		{Name: "l", Type: pretrain.Strings},
	},
	New: func(o pretrain.Options) (pretrain.Objective, error) { return everyField{o}, nil },
}

var mixFactory = pretrain.Factory{
	Name: "blend",
	New: func(pretrain.Options) (pretrain.Objective, error) {
		return pretrain.Mix{
			{Name: "rtd", Objective: pretrain.RTD{}, Weight: 0.25},
			{Name: "ae", Objective: pretrain.AE{}, Weight: 3},
		}, nil
	},
}

func (everyField) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan := pretrain.Plan{Inputs: s.Names(), Causal: true, Heads: []pretrain.Head{
		{Name: "groups", Kind: pretrain.Contrast, Level: pretrain.PerSequence, Weight: 0.3, Temperature: 0.07},
		{Name: "binary", Kind: pretrain.Binary, Weight: 2, Hidden: 0.25},
		{Name: "soft", Kind: pretrain.SoftClassify, Level: pretrain.PerSequence, Weight: 1, Classes: 256},
		{Name: "pairs", Kind: pretrain.Rank, Level: pretrain.PerSequence, Weight: 1},
	}}
	if s.Modality == pretrain.Log {
		plan.Tower = pretrain.Small
	}
	return plan, nil
}

// Prepare takes the sequences in reverse, and follows each with its second half.
func (o everyField) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v %v %v", o.options, s, b))
	input := s.Empty()
	groups := pretrain.Targets{Count: 1}
	binary := pretrain.Targets{Count: 0.1}
	soft := pretrain.Targets{Count: 3}
	pairs := pretrain.Targets{Count: 2}
	for i := b.Len() - 1; i >= 0; i-- {
		whole, half := int32(input.Len()), int32(input.Len()+1)
		start, end := b.Span(i)
		input.Append(b.Sequences, start, end)
		input.Append(b.Sequences, (start+end)/2, end)
		groups.At = append(groups.At, whole, half)
		groups.IDs = append(groups.IDs, int32(i), int32(i))
		soft.At = append(soft.At, whole)
		soft.IDs = append(soft.IDs, int32(digest[whole]), int32(digest[half]))
		soft.Values = append(soft.Values, 0.3, 0.7)
		pairs.At = append(pairs.At, whole)
		pairs.IDs = append(pairs.IDs, half)
	}
	for at := range int32(input.Positions()) {
		binary.At = append(binary.At, at)
		binary.Values = append(binary.Values, 1/float32(at+1))
		binary.Weights = append(binary.Weights, float32(at)/3)
	}
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{groups, binary, soft, pairs}}, nil
}

func TestEveryFieldCrosses(t *testing.T) {
	t.Parallel()
	reg, _ := newTestPlugin(t, "every field").load(t)
	for _, c := range []struct {
		factory pretrain.Factory
		options map[string]any
	}{
		{everyFieldFactory, nil},
		{everyFieldFactory, map[string]any{"b": true, "i": 1 << 40, "f": 0.1, "s": "é", "l": []any{}}},
		{mixFactory, nil},
	} {
		local, err := c.factory.Build(c.options)
		if err != nil {
			t.Fatal(err)
		}
		if err := pretraintest.Compare(t.Context(), local, build(t, reg, c.factory.Name, c.options)); err != nil {
			t.Errorf("%s with %v: %v", c.factory.Name, c.options, err)
		}
	}
}
