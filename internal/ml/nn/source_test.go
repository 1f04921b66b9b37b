package nn

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/torch/torchtest"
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
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		inMemory, inFile := NewParams(d, 1), NewParams(d, 1)
		for _, root := range []Path{inMemory.Root().From(arrays), fromFile(t, inFile, zipped(t, arrays))} {
			NewLinear(root, 1<<30, 1<<30)
			want := "weight weight has shape [1], not [1073741824 1073741824]\nweight bias is missing\nweight spare is not part of this model"
			if err := root.params.Err(); err == nil || err.Error() != want {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAFileIsReadWithoutACopyInGo(t *testing.T) {
	const rows, columns = 1000, 2000
	want := weights.Array{Shape: []int64{rows, columns}, Data: make([]float32, rows*columns)}
	for i := range want.Data {
		want.Data[i] = float32(i)
	}
	fsys := zipped(t, Arrays{"big": want})
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		params := NewParams(d, 1)
		defer params.Free()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		torch.Scoped(func() torch.Tensor { // the weight must outlive the scope that read it
			fromFile(t, params, fsys).Weight("big", nil, rows, columns)
			return torch.Tensor{}
		})
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; took > 4*rows*columns/10 {
			t.Errorf("Go allocated %d bytes", took)
		}
		if got := params.Arrays()["big"]; !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Data, want.Data) || params.List[0].Device() != d {
			t.Error("the weight is not the file's, or not on the device")
		}
	})
}
