package weights

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
)

const (
	metadataKey = "__metadata__"
	maxHeader   = 100_000_000 // bytes; the format's own limit
)

// An entry declares one array in a safetensors header.
type entry struct {
	name    string
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Write writes arrays as safetensors. The same arguments give the same bytes.
// Unless metadata says otherwise it gains "format": "pt", which transformers looks for.
func Write(w io.Writer, arrays map[string]Array, metadata map[string]string) error {
	names := slices.Sorted(maps.Keys(arrays))
	marked := map[string]string{"format": "pt"}
	maps.Copy(marked, metadata)
	header := map[string]any{metadataKey: marked}
	var offset int64
	for _, name := range names {
		if name == metadataKey {
			return fmt.Errorf("the array name %q is reserved", name)
		}
		array := arrays[name]
		count, err := elements(array.Shape)
		if err != nil {
			return fmt.Errorf("array %q: %w", name, err)
		}
		if count != int64(len(array.Data)) {
			return fmt.Errorf("array %q: shape %v needs %d values, not %d", name, array.Shape, count, len(array.Data))
		}
		header[name] = entry{
			Type:    "F32",
			Shape:   append([]int64{}, array.Shape...), // a scalar's shape must be [], never null
			Offsets: [2]int64{offset, offset + 4*count},
		}
		offset += 4 * count
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	for len(encoded)%8 != 0 { // aligns the data for readers that map the file
		encoded = append(encoded, ' ')
	}
	if _, err := w.Write(append(le.AppendUint64(nil, uint64(len(encoded))), encoded...)); err != nil {
		return err
	}
	for _, name := range names {
		if err := writeFloats(w, arrays[name].Data); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the floating-point arrays of a safetensors file, as float32, and its metadata.
// Integer and boolean arrays, such as BERT's position_ids, are left out.
func Read(fsys fs.FS, name string) (map[string]Array, map[string]string, error) {
	arrays := map[string]Array{}
	metadata, err := ReadInto(fsys, name, func(name string, shape []int64, count int64) []float32 {
		arrays[name] = Array{Shape: shape, Data: make([]float32, count)}
		return arrays[name].Data
	})
	if err != nil {
		return nil, nil, err
	}
	return arrays, metadata, nil
}

// An Allocator returns room for the count values of a named array.
type Allocator func(name string, shape []int64, count int64) []float32

// ReadInto is [Read] into the caller's memory.
// The whole header is checked against the file's size before any memory is asked for.
func ReadInto(fsys fs.FS, name string, allocate Allocator) (map[string]string, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	entries, metadata, err := readHeader(f, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w; copy or download the file again", name, err)
	}
	for _, e := range entries {
		t := dtypes[e.Type]
		count := (e.Offsets[1] - e.Offsets[0]) / t.size
		values, err := t.read(f, count, func() []float32 { return allocate(e.name, e.Shape, count) })
		if err := cmp.Or(err, checkFinite(values)); err != nil {
			return nil, fmt.Errorf("%s: reading array %q: %w", name, e.name, err)
		}
	}
	return metadata, nil
}

// readHeader returns entries in the order of their data, which fills the rest of the file exactly.
func readHeader(r io.Reader, size int64) ([]entry, map[string]string, error) {
	var prefix [8]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, nil, fmt.Errorf("too short to be safetensors: %w", err)
	}
	length := int64(le.Uint64(prefix[:]))
	if length < 0 || length > min(size-8, maxHeader) {
		return nil, nil, fmt.Errorf("truncated or not safetensors: it declares a header of %d bytes, and has %d in all",
			uint64(length), size)
	}
	encoded := make([]byte, length)
	if _, err := io.ReadFull(r, encoded); err != nil {
		return nil, nil, fmt.Errorf("reading the header: %w", err)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &header); err != nil {
		return nil, nil, fmt.Errorf("the header is damaged: %w", err)
	}
	if header == nil {
		return nil, nil, errors.New("the header is null")
	}
	var entries []entry
	var metadata map[string]string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		var target any = &metadata
		if name != metadataKey {
			entries = append(entries, entry{name: name})
			target = &entries[len(entries)-1]
		}
		if err := json.Unmarshal(header[name], target); err != nil {
			return nil, nil, fmt.Errorf("the header is damaged at %q: %w", name, err)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Offsets[0], b.Offsets[0]), cmp.Compare(a.Offsets[1], b.Offsets[1]))
	})
	var end int64
	available := size - 8 - length
	for _, e := range entries {
		if err := e.check(end, available); err != nil {
			return nil, nil, fmt.Errorf("array %q: %w", e.name, err)
		}
		end = e.Offsets[1]
	}
	if end != available {
		return nil, nil, fmt.Errorf("%d bytes follow the last array", available-end)
	}
	return entries, metadata, nil
}

// check reports whether the entry starts at start, and fits both its shape and the available bytes.
func (e entry) check(start, available int64) error {
	t, ok := dtypes[e.Type]
	if !ok {
		return fmt.Errorf("type %q is not supported (F32, F16, BF16 and F64 are)", e.Type)
	}
	count, err := elements(e.Shape)
	switch {
	case err != nil:
		return err
	case e.Offsets[0] < start:
		return errors.New("it overlaps what comes before it")
	case e.Offsets[0] > start:
		return errors.New("there is a gap before it")
	case e.Offsets[1] != start+count*t.size:
		return fmt.Errorf("shape %v needs %d bytes, but its offsets are %v", e.Shape, count*t.size, e.Offsets)
	case e.Offsets[1] > available:
		return fmt.Errorf("the file is truncated: the array ends at byte %d of %d", e.Offsets[1], available)
	}
	return nil
}

// checkFinite refuses a weight that would make every result from it meaningless.
func checkFinite(values []float32) error {
	const exponent = 0x7f800000 // All these bits are set in NaN and the infinities, and in nothing else.
	for i, x := range values {
		if math.Float32bits(x)&exponent == exponent {
			return fmt.Errorf("value %d is %v, so the weights are damaged", i, x)
		}
	}
	return nil
}
