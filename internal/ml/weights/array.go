// Package weights reads and writes files of named arrays: safetensors in both
// directions, and PyTorch's pickled checkpoints for reading.
package weights

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// An Array is a dense array in row-major order. An empty Shape is a scalar.
type Array struct {
	Shape []int64
	Data  []float32
}

// A dtype is a type of element in a file.
type dtype struct {
	size    int64
	decode  func([]byte) float32 // nil for integers and booleans, which are not weights
	storage string               // the name of PyTorch's storage class
}

var le = binary.LittleEndian

// dtypes is keyed by the names that safetensors uses.
var dtypes = map[string]dtype{
	"F64":  {8, func(b []byte) float32 { return float32(math.Float64frombits(le.Uint64(b))) }, "DoubleStorage"},
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }, "FloatStorage"},
	"F16":  {2, func(b []byte) float32 { return float16.Frombits(le.Uint16(b)).Float32() }, "HalfStorage"},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(le.Uint16(b)) << 16) }, "BFloat16Storage"},
	"I64":  {8, nil, "LongStorage"},
	"I32":  {4, nil, "IntStorage"},
	"I16":  {2, nil, "ShortStorage"},
	"I8":   {1, nil, "CharStorage"},
	"U64":  {8, nil, ""},
	"U32":  {4, nil, ""},
	"U16":  {2, nil, ""},
	"U8":   {1, nil, "ByteStorage"},
	"BOOL": {1, nil, "BoolStorage"},
}

// littleEndian is true where a []float32 in memory is already in the files' byte order.
var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// read consumes count elements, into the memory that place gives. For a type that is not floating point it asks
// for none, and returns nil. The caller has checked that the file is large enough to hold them.
func (t dtype) read(r io.Reader, count int64, place func() []float32) ([]float32, error) {
	if t.decode == nil {
		_, err := io.CopyN(io.Discard, r, count*t.size)
		return nil, err
	}
	data := place()
	if t.size == 4 && littleEndian {
		_, err := io.ReadFull(r, bytesOf(data))
		return data, err
	}
	const chunkLength = 1 << 15
	buffer := make([]byte, min(count, chunkLength)*t.size)
	for chunk := range slices.Chunk(data, chunkLength) {
		if _, err := io.ReadFull(r, buffer[:int64(len(chunk))*t.size]); err != nil {
			return nil, err
		}
		for i := range chunk {
			chunk[i] = t.decode(buffer[int64(i)*t.size:])
		}
	}
	return data, nil
}

func writeFloats(w io.Writer, data []float32) error {
	if !littleEndian {
		return binary.Write(w, le, data)
	}
	_, err := w.Write(bytesOf(data))
	return err
}

// bytesOf views the memory of data without copying it.
func bytesOf(data []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 4*len(data))
}

// elements returns the number of elements in a shape, small enough that its size in bytes can't overflow.
func elements(shape []int64) (int64, error) {
	const limit = 1 << 48
	count := int64(1)
	for _, n := range shape {
		if n < 0 || n > limit/max(count, 1) {
			return 0, fmt.Errorf("shape %v is impossible", shape)
		}
		count *= n
	}
	return count, nil
}
