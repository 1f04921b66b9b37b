package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// maxSpan is the most words in one span.
const maxSpan = 10

var factory = pretrain.Factory{
	Name: "spanmask",
	Doc:  "Mask spans of whole words, and predict their pieces",
	Options: []pretrain.Option{
		{Name: "ratio", Type: pretrain.Float, Default: 0.15, Doc: "the share of words to mask"},
		{
			Name:    "span",
			Type:    pretrain.Float,
			Default: 3,
			Doc:     "the mean number of words drawn for a span; 1 gives whole-word masking",
		},
	},
	New: func(o pretrain.Options) (pretrain.Objective, error) {
		m := spanMask{ratio: o.Float("ratio"), span: o.Float("span")}
		if m.ratio <= 0 || m.ratio > 1 {
			return nil, errors.New("ratio must be above 0 and at most 1")
		}
		if m.span < 1 || m.span > maxSpan {
			return nil, errors.New("span must be from 1 to 10")
		}
		return m, nil
	},
}

type spanMask struct{ ratio, span float64 }

func (spanMask) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	if s.Modality != pretrain.Text || len(s.Continues) == 0 {
		return pretrain.Plan{}, errors.New("spanmask needs text whose words are marked")
	}
	head := pretrain.Head{Name: "token", Kind: pretrain.Classify, Feature: pretrain.Token, Weight: 1, Hidden: 1}
	return pretrain.Plan{Inputs: []string{pretrain.Token}, Heads: []pretrain.Head{head}}, nil
}

func (m spanMask) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	input := b.Clone()
	tokens := b.Columns[0]
	var targets pretrain.Targets
	for i := range b.Len() {
		words := splitWords(s, b, i)
		for w, masked := range m.choose(len(words), b.Rand(i)) {
			if !masked {
				continue
			}
			for at := words[w].start; at < words[w].end; at++ {
				targets.At = append(targets.At, int32(at))
				targets.IDs = append(targets.IDs, tokens.IDs[at])
				input.Columns[0].Mask(at)
			}
		}
	}
	targets.Count = float64(len(targets.At))
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{targets}}, nil
}

// word is the packed positions from start up to end.
type word struct{ start, end int }

// splitWords finds the words of sequence i. A special token such as [UNK] is in none.
func splitWords(s pretrain.Schema, b pretrain.Batch, i int) []word {
	var words []word
	tokens := b.Columns[0]
	start, end := b.Span(i)
	for at := start; at < end; at++ {
		id := tokens.IDs[at]
		_, special := slices.BinarySearch(s.Special, id)
		if special || tokens.States[at] != pretrain.Present {
			continue
		}
		last := len(words) - 1
		if s.Continues[id] && last >= 0 && words[last].end == at {
			words[last].end++
		} else {
			words = append(words, word{at, at + 1})
		}
	}
	return words
}

// choose marks the ratio's share of n words, and at least one, in spans of
// geometrically distributed length.
func (m spanMask) choose(n int, r *rand.Rand) []bool {
	masked := make([]bool, n)
	share := int(m.ratio*float64(n) + r.Float64()) // rounded up or down at random
	left := min(n, max(1, share))
	for left > 0 {
		length := 1
		for length < min(left, maxSpan) && r.Float64() > 1/m.span {
			length++
		}
		start := r.IntN(n - length + 1)
		for w := start; w < start+length; w++ {
			if !masked[w] {
				masked[w] = true
				left--
			}
		}
	}
	return masked
}
