package input

import (
	"maps"
	"math"
	"slices"
)

// featureReader reads the user's own features, into maps that the next row uses again.
type featureReader struct {
	names      []string // sorted, as the sheet's extra fields are
	kinds      map[string]string
	categories map[string]string
	numbers    map[string]float64
}

func newFeatureReader(kinds map[string]string) *featureReader {
	return &featureReader{slices.Sorted(maps.Keys(kinds)), kinds, map[string]string{}, map[string]float64{}}
}

func (r *featureReader) read(t *sheet) (map[string]string, map[string]float64) {
	clear(r.categories)
	clear(r.numbers)
	for i, f := range t.extra {
		if name := r.names[i]; r.kinds[name] == categorical {
			r.categories[name] = t.id(f)
		} else if x := t.number(f); !math.IsNaN(x) {
			r.numbers[name] = x
		}
	}
	return r.categories, r.numbers
}
