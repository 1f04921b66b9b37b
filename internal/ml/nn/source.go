package nn

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/weights"
)

// source is a set of arrays that a part of the tree must take its weights from.
type source struct {
	prefix   string
	unused   Arrays
	problems []error
}

// From makes the weights below p come from arrays, whose names are relative to p.
// Loading is strict: see [Params.Err]. With nil arrays they start afresh.
func (p Path) From(arrays Arrays) Path {
	p.source = nil
	if arrays != nil {
		p.source = p.newSource()
		maps.Copy(p.source.unused, arrays)
	}
	return p
}

// FromFile is [Path.From] for a safetensors file. The file is read straight into
// the store's memory, so the weights are never held twice.
func (p Path) FromFile(fsys fs.FS, name string) (Path, error) {
	p.source = p.newSource()
	_, err := weights.ReadInto(fsys, name, func(name string, shape []int64, count int64) []float32 {
		memory := p.params.store.Blank(int(count))
		p.source.unused[name] = weights.Array{Shape: shape, Data: memory}
		return memory
	})
	return p, err
}

func (p Path) newSource() *source {
	s := &source{prefix: p.prefix, unused: Arrays{}}
	p.params.sources = append(p.params.sources, s)
	return s
}

// take returns a weight's values. If they are missing or misshapen, it notes that and returns nil.
func (s *source) take(name string, shape []int) []float32 {
	name = strings.TrimPrefix(name, s.prefix)
	array, ok := s.unused[name]
	delete(s.unused, name)
	switch {
	case !ok:
		s.problems = append(s.problems, fmt.Errorf("weight %s is missing", name))
	case !slices.EqualFunc(array.Shape, shape, func(a int64, b int) bool { return a == int64(b) }):
		s.problems = append(s.problems, fmt.Errorf("weight %s has shape %v, not %v", name, array.Shape, shape))
	default:
		return array.Data
	}
	return nil
}

// Err names every weight that a source lacked, had in another shape, or had to
// spare. Call it once the model is built and before using it.
func (p *Params) Err() error {
	var problems []error
	for _, s := range p.sources {
		problems = append(problems, s.problems...)
		for _, name := range slices.Sorted(maps.Keys(s.unused)) {
			problems = append(problems, fmt.Errorf("weight %s is not part of this model", name))
		}
	}
	p.sources = nil
	return errors.Join(problems...)
}
