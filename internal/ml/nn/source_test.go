//go:build unix

package nn

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// zipped returns a file system whose one file, "w", can be read only from start to end.
func zipped(t *testing.T, arrays Arrays) fs.FS {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, err := w.CreateHeader(&zip.FileHeader{Name: "w"})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(weights.Write(file, arrays, nil), w.Close()); err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func fromFile(t *testing.T, params *Params, fsys fs.FS) Path {
	t.Helper()
	root, err := params.Root().FromFile(fsys, "w")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestLoadingNamesEveryFault(t *testing.T) {
	arrays := Arrays{"weight": {Shape: []int64{1}, Data: []float32{0}}, "spare": {Shape: []int64{0}}}
	device := native.New(kernel.Best(), ml.Options{})
	defer device.Close()
	roots := []Path{
		NewParams(device, 1).Root().From(arrays),
		fromFile(t, NewParams(device, 1), zipped(t, arrays)),
	}
	for _, root := range roots {
		NewLinear(root, 1<<30, 1<<30)
		want := "weight weight has shape [1], not [1073741824 1073741824]\n" +
			"weight bias is missing\n" +
			"weight spare is not part of this model"
		if err := root.params.Err(); err == nil || err.Error() != want {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFileIsReadWithoutACopyInGo(t *testing.T) {
	const rows, columns = 1000, 2000
	want := weights.Array{Shape: []int64{rows, columns}, Data: make([]float32, rows*columns)}
	for i := range want.Data {
		want.Data[i] = float32(i)
	}
	fsys := zipped(t, Arrays{"big": want})
	device := native.New(kernel.Best(), ml.Options{})
	defer device.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	weight := fromFile(t, NewParams(device, 1), fsys).Weight("big", nil, rows, columns)
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > 4*rows*columns/10 {
		t.Errorf("Go allocated %d bytes", took)
	}
	if !slices.Equal(weight.Values(), want.Data) {
		t.Error("the weight is not the file's")
	}
}
