package pretraintest

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// place identifies a target in a way that holds when other sequences change length.
type place struct {
	head, sequence int
	// position counts from the sequence's start, and is -1 for a whole sequence.
	position int
	// partner is the later sequence of a ranked pair. For any other target it is the sequence itself.
	partner int
	// repeat counts the earlier targets that are at the same place.
	repeat int
}

// view is a task as the trainer reads it.
type view struct {
	pretrain.Sequences
	// targets has what each measured target asks for, as text.
	targets map[place]string
}

func (s *subject) view(ctx context.Context, b pretrain.Batch) (view, error) {
	task, err := s.prepare(ctx, b)
	if err != nil {
		return view{}, err
	}
	v := view{Sequences: s.readable(task).Sequences, targets: map[place]string{}}
	for h, head := range s.plan.Heads {
		if !isMeasured(head) {
			continue
		}
		t := task.Targets[h]
		repeats := map[place]int{}
		for i := range t.At {
			first, value := describeTarget(head, task.Offsets, t, i)
			first.head = h
			p := first
			p.repeat = repeats[first]
			repeats[first]++
			if len(t.Weights) == 0 || t.Weights[i] > 0 {
				v.targets[p] = value
			}
		}
	}
	return v, nil
}

// describeTarget returns where target i is in a task with these offsets, and what it asks for.
func describeTarget(head pretrain.Head, offsets []int32, t pretrain.Targets, i int) (place, string) {
	at := int(t.At[i])
	if head.Kind == pretrain.Rank {
		// The pair is the place, and which of the two is higher is the target.
		lower := int(t.IDs[i])
		return place{sequence: min(at, lower), partner: max(at, lower), position: -1}, fmt.Sprint(at)
	}
	ids, values := len(t.IDs)/len(t.At), len(t.Values)/len(t.At)
	value := fmt.Sprint(t.IDs[i*ids:(i+1)*ids], t.Values[i*values:(i+1)*values])
	if head.Level == pretrain.PerSequence {
		return place{sequence: at, partner: at, position: -1}, value
	}
	next, _ := slices.BinarySearch(offsets, t.At[i]+1)
	sequence := next - 1
	return place{sequence: sequence, partner: sequence, position: at - int(offsets[sequence])}, value
}

// changed returns the targets that are in both views with different values.
func changed(before, after view) []place {
	var places []place
	for p, old := range before.targets {
		value, ok := after.targets[p]
		if ok && value != old {
			places = append(places, p)
		}
	}
	return places
}

// sameInput compares what the head at p sees in two views. Views whose lengths or masks differ there aren't
// alike, since the objective then made another choice and p is another target.
func (s *subject) sameInput(a, b view, p place) (same, alike bool) {
	seenA, seenB := s.seenFrom(a, p), s.seenFrom(b, p)
	for f := range seenA.Columns {
		if !slices.Equal(seenA.Columns[f].States, seenB.Columns[f].States) {
			return false, false
		}
	}
	return difference(seenA, seenB) == "", true
}

// seenFrom returns what the head at p sees: its own sequence or pair, and under causal attention only as far as itself.
func (s *subject) seenFrom(v view, p place) (seen pretrain.Sequences) {
	start, end := v.Span(p.sequence)
	if s.plan.Causal && p.position >= 0 {
		end = start + p.position + 1
	}
	seen.Append(v.Sequences, start, end)
	if p.partner != p.sequence {
		start, end = v.Span(p.partner)
		seen.Append(v.Sequences, start, end)
	}
	return seen
}
