package weights

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// generated is what testdata/generate.py saves, less its integers and booleans.
func generated() map[string]Array {
	base := Array{[]int64{2, 3}, []float32{-1.5, 0, 0.25, 2, 3.5, -96}}
	return map[string]Array{
		"f32": base, "f16": base, "bf16": base, "f64": base, "tied": base,
		"transposed": {[]int64{3, 2}, []float32{-1.5, 2, 0, 3.5, 0.25, -96}},
		"row":        {[]int64{3}, []float32{2, 3.5, -96}},
		"column":     {[]int64{2}, []float32{0.25, -96}},
		"expanded":   {[]int64{3}, []float32{-1.5, -1.5, -1.5}},
		"parameter":  {[]int64{3}, []float32{-1.5, 0, 0.25}},
		"subnormal":  {[]int64{2}, []float32{0x1p-24, -0x1p-15}},
		"scalar":     {[]int64{}, []float32{7}},
		"empty":      {[]int64{0, 3}, []float32{}},
	}
}

func readBytes(data []byte) (map[string]Array, map[string]string, error) {
	return Read(fstest.MapFS{"w": {Data: data}}, "w")
}

func file(header string, dataBytes int) []byte {
	return append(append(le.AppendUint64(nil, uint64(len(header))), header...), make([]byte, dataBytes)...)
}

func testdata(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReadMatchesPython(t *testing.T) {
	got, metadata, err := Read(os.DirFS("testdata"), "mixed.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(generated(), got); diff != "" || metadata["format"] != "pt" {
		t.Errorf("metadata %v, arrays differ by %s", metadata, diff)
	}
}

func TestReadConvertsLongArrays(t *testing.T) {
	const n = 70000
	data := file(`{"a":{"dtype":"BF16","shape":[70000],"data_offsets":[0,140000]}}`, 0)
	for i := range n {
		data = le.AppendUint16(data, []uint16{0x3f80, 0x4000, 0x4040}[i%3]) // 1, 2, 3
	}
	got, _, err := readBytes(data)
	if err != nil || len(got["a"].Data) != n {
		t.Fatalf("got %d values, %v", len(got["a"].Data), err)
	}
	for i, value := range got["a"].Data {
		if value != float32(i%3+1) {
			t.Fatalf("value %d is %v", i, value)
		}
	}
}

func TestWriteRoundTripsAndRepeats(t *testing.T) {
	var first, second bytes.Buffer
	for _, w := range []*bytes.Buffer{&first, &second} {
		if err := Write(w, generated(), map[string]string{"step": "3"}); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("two writes differ")
	}
	if length := le.Uint64(first.Bytes()); length%8 != 0 {
		t.Errorf("a header of %d bytes leaves the data unaligned", length)
	}
	got, metadata, err := readBytes(first.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	wantMetadata := map[string]string{"format": "pt", "step": "3"}
	if diff := cmp.Diff(generated(), got) + cmp.Diff(wantMetadata, metadata); diff != "" {
		t.Error(diff)
	}
}

func TestWriteRefusesBadArraysBeforeWriting(t *testing.T) {
	for name, array := range map[string]Array{
		"short":     {[]int64{2, 2}, []float32{1}},
		"negative":  {[]int64{-1, -1}, []float32{1}},
		metadataKey: {nil, []float32{1}},
	} {
		var w bytes.Buffer
		err := Write(&w, map[string]Array{name: array}, nil)
		if err == nil || !strings.Contains(err.Error(), name) || w.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, error %v", name, w.Len(), err)
		}
	}
}

func TestReadRefusesBadDeclarations(t *testing.T) {
	const a = `"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}`
	for want, data := range map[string][]byte{
		"too short":       {1, 2},
		"not safetensors": []byte("version https://git-lfs.github.com/spec/v1"),
		"damaged":         file(`{"a":`, 0),
		"truncated":       file(`{"a":{"dtype":"F32","shape":[1000000000000],"data_offsets":[0,4000000000000]}}`, 8),
		"impossible":      file(`{"a":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`, 0),
		"needs 12 bytes":  file(`{"a":{"dtype":"F32","shape":[3],"data_offsets":[0,8]}}`, 8),
		"F8_E4M3":         file(`{"a":{"dtype":"F8_E4M3","shape":[8],"data_offsets":[0,8]}}`, 8),
		"overlaps":        file(`{`+a+`,"b":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}}`, 12),
		"gap":             file(`{`+a+`,"b":{"dtype":"F32","shape":[1],"data_offsets":[12,16]}}`, 16),
		"follow":          file(`{`+a+`}`, 9),
	} {
		if _, _, err := readBytes(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, _, err := Read(fstest.MapFS{}, "w"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestReadRefusesEveryTruncation(t *testing.T) {
	data := testdata(t, "mixed.safetensors")
	for n := range data {
		if _, _, err := readBytes(data[:n]); err == nil {
			t.Fatalf("accepted the first %d of %d bytes", n, len(data))
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(testdata(f, "mixed.safetensors"))
	f.Add(file(`{"a":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}}`, 4))
	f.Fuzz(func(t *testing.T, data []byte) {
		arrays, metadata, err := readBytes(data)
		if err != nil {
			return
		}
		var w bytes.Buffer
		if err := Write(&w, arrays, metadata); err != nil {
			t.Fatalf("what was read can't be written: %v", err)
		}
		if again, _, err := readBytes(w.Bytes()); err != nil || len(again) != len(arrays) {
			t.Fatalf("%d arrays came back as %d: %v", len(arrays), len(again), err)
		}
	})
}

func TestReadRefusesAWeightThatIsNotFinite(t *testing.T) {
	for _, value := range []float64{math.NaN(), math.Inf(-1)} {
		data := file(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}`, 4)
		_, _, err := readBytes(le.AppendUint32(data, math.Float32bits(float32(value))))
		if err == nil || !strings.Contains(err.Error(), "the weights are damaged") {
			t.Errorf("%v: got %v", value, err)
		}
	}
}
