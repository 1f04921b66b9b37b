package pretraintest

import (
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

const (
	maxLength = 96
	// span is a hundred days.
	span = 100 * 24 * 3600
)

// LogSchema returns a log with times, all the built-in features and one of a user's own.
func LogSchema() pretrain.Schema {
	return pretrain.Schema{Modality: pretrain.Log, MaxLength: maxLength, Span: span, Features: []pretrain.Feature{
		{Name: pretrain.Exercise, Size: 200},
		{Name: pretrain.Part, Size: 7},
		{Name: pretrain.Response, Size: 4, Reveals: []string{pretrain.Correctness}},
		{Name: pretrain.Correctness, Size: 2, Reveals: []string{pretrain.Response}},
		{Name: pretrain.ElapsedTime, Kind: pretrain.Continuous, Reveals: []string{pretrain.Timeliness}},
		{Name: pretrain.Timeliness, Size: 2, Reveals: []string{pretrain.ElapsedTime}},
		{Name: pretrain.ExpTime, Kind: pretrain.Continuous},
		{Name: pretrain.InactiveTime, Kind: pretrain.Continuous},
		{Name: "hints", Size: 3, Reveals: []string{pretrain.Correctness}},
	}}
}

// smallLogSchema is the least that a log can have, with partial credit.
func smallLogSchema() pretrain.Schema {
	return pretrain.Schema{Modality: pretrain.Log, MaxLength: maxLength, Features: []pretrain.Feature{
		{Name: pretrain.Exercise, Size: 30},
		{Name: pretrain.Correctness, Size: 5},
	}}
}

// TextSchema returns a text with a small vocabulary, of which a third continues words.
func TextSchema() pretrain.Schema {
	s := pretrain.Schema{
		Modality:  pretrain.Text,
		MaxLength: maxLength,
		Features:  []pretrain.Feature{{Name: pretrain.Token, Size: 120}},
		Continues: make([]bool, 120),
		Special:   []int32{0, 10, 11, 12, 13},
	}
	for id := 80; id < 120; id++ {
		s.Continues[id] = true
	}
	return s
}

// NewBatch returns sequences of the given lengths, whose values and seeds are drawn
// from seed. In a log, a tenth of the values are unknown. The schema must be valid.
func NewBatch(s pretrain.Schema, seed uint64, lengths ...int) pretrain.Batch {
	r := rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15))
	b := pretrain.Batch{Sequences: s.Empty(), Step: int(seed % 100), Steps: 100}
	for _, n := range lengths {
		b.Offsets = append(b.Offsets, int32(b.Positions()+n))
		b.Seeds = append(b.Seeds, r.Uint64())
	}
	for i, f := range s.Features {
		c := &b.Columns[i]
		for range b.Positions() {
			state := pretrain.Present
			var id int32
			var value float32
			switch {
			case s.Modality == pretrain.Log && r.IntN(10) == 0:
				state = pretrain.Unknown
			case f.Kind == pretrain.Continuous:
				value = r.Float32()
			default:
				id = int32(r.IntN(f.Size))
				for isSpecial(s, id) {
					id = int32(r.IntN(f.Size))
				}
			}
			c.States = append(c.States, state)
			if f.Kind == pretrain.Continuous {
				c.Values = append(c.Values, value)
			} else {
				c.IDs = append(c.IDs, id)
			}
		}
	}
	if s.Span > 0 {
		addTimes(&b, s.Span, r)
	}
	return b
}

// addTimes spreads each sequence over some of a span. All are complete up to its end.
func addTimes(b *pretrain.Batch, span float64, r *rand.Rand) {
	for i := range b.Len() {
		start, end := b.Span(i)
		last := span * min(1, 2*r.Float64())
		for range end - start {
			b.Times = append(b.Times, last*r.Float64())
		}
		slices.Sort(b.Times[start:])
		b.Ends = append(b.Ends, span)
	}
}

func isSpecial(s pretrain.Schema, id int32) bool {
	_, found := slices.BinarySearch(s.Special, id)
	return found
}

// sample is a batch, with what to call it in a finding.
type sample struct {
	name  string
	batch pretrain.Batch
}

// typical has enough data that every head should get targets.
func typical(s pretrain.Schema, seed uint64) pretrain.Batch {
	n := s.MaxLength
	return NewBatch(s, seed, n, (n+1)/2, min(n, 7), max(1, n-1), (n+2)/3, min(n, 2), n, (n+3)/4)
}

func samples(s pretrain.Schema) []sample {
	all := []sample{
		{"a typical batch", typical(s, 1)},
		{"another typical batch", typical(s, 99)},
		{"a batch of no sequences", NewBatch(s, 2)},
		{"a batch of empty sequences", NewBatch(s, 3, 0, 0)},
		{"a batch of one position", NewBatch(s, 4, 1)},
		{"a batch of empty and short sequences", NewBatch(s, 5, 0, 1, 0, min(s.MaxLength, 3), 1, 0)},
		{"a batch of full length", NewBatch(s, 100, s.MaxLength, s.MaxLength)},
	}
	if s.Modality == pretrain.Log {
		unknown := typical(s, 6)
		for _, c := range unknown.Columns {
			clear(c.IDs)
			clear(c.Values)
			for at := range c.States {
				c.States[at] = pretrain.Unknown
			}
		}
		all = append(all, sample{"a batch of unknown values", unknown})
	}
	return all
}

// alter gives a position another value. A token stays ordinary, and still starts or
// continues a word, so that whatever depends on the words' bounds stays the same.
func alter(s pretrain.Schema, b pretrain.Batch, feature, at int) {
	c, size := b.Columns[feature], s.Features[feature].Size
	if s.Features[feature].Kind == pretrain.Continuous {
		c.Values[at] += 0.5
		if c.Values[at] > 1 {
			c.Values[at]--
		}
		return
	}
	old := int(c.IDs[at])
	for step := range size {
		// Starting halfway round also moves a value that the objective bins.
		id := (old + size/2 + step) % size
		if id != old && !isSpecial(s, int32(id)) && (len(s.Continues) == 0 || s.Continues[id] == s.Continues[old]) {
			c.IDs[at] = int32(id)
			return
		}
	}
}

func cloneBatch(b pretrain.Batch) pretrain.Batch {
	b.Sequences = b.Clone()
	b.Seeds = slices.Clone(b.Seeds)
	b.Times = slices.Clone(b.Times)
	b.Ends = slices.Clone(b.Ends)
	return b
}

func cloneSchema(s pretrain.Schema) pretrain.Schema {
	s.Features = slices.Clone(s.Features)
	s.Continues = slices.Clone(s.Continues)
	s.Special = slices.Clone(s.Special)
	for i := range s.Features {
		s.Features[i].Reveals = slices.Clone(s.Features[i].Reveals)
	}
	return s
}
