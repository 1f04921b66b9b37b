package pretrain

import (
	"math/rand/v2"
	"slices"
)

// Names returns the features' names, in order.
func (s Schema) Names() []string {
	names := make([]string, len(s.Features))
	for i, f := range s.Features {
		names[i] = f.Name
	}
	return names
}

// Visible returns the features that may be inputs while the named ones are masked:
// all but the others that reveal one of them, directly or through a further feature.
func (s Schema) Visible(masked ...string) []string {
	secret := slices.Clone(masked)
	for i := 0; i < len(secret); i++ {
		for _, f := range s.Features {
			if slices.Contains(f.Reveals, secret[i]) && !slices.Contains(secret, f.Name) {
				secret = append(secret, f.Name)
			}
		}
	}
	return slices.DeleteFunc(s.Names(), func(name string) bool {
		return slices.Contains(secret[len(masked):], name)
	})
}

// Empty returns no sequences, with a column for each feature, ready for Append.
func (s Schema) Empty() Sequences {
	return Sequences{Offsets: []int32{0}, Columns: make([]Column, len(s.Features))}
}

// Clone returns a copy that shares no memory with c.
func (c Column) Clone() Column {
	return Column{IDs: slices.Clone(c.IDs), Values: slices.Clone(c.Values), States: slices.Clone(c.States)}
}

// Mask hides the value at a position and erases it. A value that isn't Present is left as it is.
func (c Column) Mask(at int) {
	if c.States[at] != Present {
		return
	}
	c.States[at] = Masked
	if len(c.IDs) > 0 {
		c.IDs[at] = 0
	} else {
		c.Values[at] = 0
	}
}

// Clone returns a copy that shares no memory with s.
func (s Sequences) Clone() Sequences {
	out := Sequences{Offsets: slices.Clone(s.Offsets), Columns: slices.Clone(s.Columns), Stamps: slices.Clone(s.Stamps)}
	for i, c := range s.Columns {
		out.Columns[i] = c.Clone()
	}
	return out
}

// Rand returns a new generator that depends only on the seed of sequence i.
func (b Batch) Rand(i int) *rand.Rand { return newRand(b.Seeds[i]) }

// newRand spreads the seed over both words of the state, so that neighbouring
// seeds give unrelated streams.
func newRand(seed uint64) *rand.Rand {
	first := splitMix(seed)
	return rand.New(rand.NewPCG(first, splitMix(first)))
}

// splitMix is one step of the SplitMix64 generator.
func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
