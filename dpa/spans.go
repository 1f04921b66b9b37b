package dpa

import (
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// span is the positions from start up to end, among some sequences that are laid end to end.
type span struct {
	start, end int
	// earlier is how many seconds before its sequence's own moment it is read.
	earlier float32
}

func (s span) length() int { return s.end - s.start }

// spans is a list of runs of positions, each of which a network reads as one sequence.
type spans []span

// spansOf returns the positions of each sequence.
func spansOf(seqs pretrain.Sequences) spans {
	all := make(spans, seqs.Len())
	for i := range all {
		all[i].start, all[i].end = seqs.Span(i)
	}
	return all
}

// framedLength returns the number of rows that span i takes in a network, with its cls.
func (s spans) framedLength(i int) int { return s[i].length() + 1 }

// cut returns a sequence for each span.
func (s spans) cut(from pretrain.Sequences) (seqs pretrain.Sequences) {
	for _, one := range s {
		first := len(seqs.Stamps)
		seqs.Append(from, one.start, one.end)
		for at := first; at < len(seqs.Stamps); at++ {
			seqs.Stamps[at].Age -= one.earlier
		}
	}
	return seqs
}

// subset returns the listed sequences.
func subset(seqs pretrain.Sequences, indexes []int) (picked pretrain.Sequences) {
	for _, i := range indexes {
		start, end := seqs.Span(i)
		picked.Append(seqs, start, end)
	}
	return picked
}

// between returns the sequences from first up to end.
func between(seqs pretrain.Sequences, first, end int) pretrain.Sequences {
	return subset(seqs, stats.Indexes(end)[first:])
}
