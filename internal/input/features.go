package input

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// maxShared bounds the memory spent on finding rows with equal features.
const maxShared = 1 << 16

// featureReader reads the user's own features. A map outweighs the rest of an
// interaction, so rows with the same values share one.
type featureReader struct {
	names       []string // sorted, as the sheet's extra fields are
	categorical []bool
	texts       []string
	values      []float64
	textKey     []byte
	valueKey    []byte
	categories  map[string]map[string]string
	numbers     map[string]map[string]float64
}

func newFeatureReader(kinds map[string]string) *featureReader {
	r := &featureReader{
		names: slices.Sorted(maps.Keys(kinds)), texts: make([]string, len(kinds)), values: make([]float64, len(kinds)),
		categories: map[string]map[string]string{}, numbers: map[string]map[string]float64{},
	}
	for _, name := range r.names {
		r.categorical = append(r.categorical, kinds[name] == categorical)
	}
	return r
}

func (r *featureReader) read(t *sheet) (map[string]string, map[string]float64) {
	if len(r.names) == 0 {
		return nil, nil
	}
	r.textKey, r.valueKey = r.textKey[:0], r.valueKey[:0]
	for i, f := range t.extra {
		if r.categorical[i] {
			r.texts[i], r.values[i] = t.id(f), math.NaN()
			r.textKey = append(binary.AppendUvarint(r.textKey, uint64(len(r.texts[i]))), r.texts[i]...)
		} else {
			r.values[i] = t.number(f)
			r.valueKey = binary.LittleEndian.AppendUint64(r.valueKey, math.Float64bits(r.values[i]))
		}
	}
	return share(r.categories, r.textKey, r.names, r.texts, func(v string) bool { return v != "" }),
		share(r.numbers, r.valueKey, r.names, r.values, func(v float64) bool { return !math.IsNaN(v) })
}

// share gives the map of the known values, from the cache if it is there.
func share[V any](cache map[string]map[string]V, key []byte, names []string, values []V, known func(V) bool) map[string]V {
	m, ok := cache[string(key)]
	if ok {
		return m
	}
	for i, v := range values {
		if known(v) {
			if m == nil {
				m = map[string]V{}
			}
			m[names[i]] = v
		}
	}
	if len(cache) < maxShared {
		cache[string(key)] = m
	}
	return m
}
