package weights

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadPyTorch(t *testing.T) {
	for _, name := range []string{"zip.bin", "legacy.bin"} {
		t.Run(name, func(t *testing.T) {
			got, err := ReadPyTorch("testdata/" + name)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(generated(), got); diff != "" {
				t.Error(diff)
			}
			data := testdata(t, name)
			for n := range data {
				if _, err := readCheckpoint(bytes.NewReader(data[:n]), int64(n)); err == nil {
					t.Fatalf("accepted the first %d of %d bytes", n, len(data))
				}
			}
		})
	}
}

func TestReadPyTorchRefusesOtherFiles(t *testing.T) {
	for name, want := range map[string]string{
		"module.bin":  "torch.nn.modules.linear.Linear",
		"generate.py": "neither a zip archive nor a pickle",
	} {
		if _, err := ReadPyTorch("testdata/" + name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
}

func TestReadPyTorchRefusesVastLengths(t *testing.T) {
	for _, opcode := range []byte{0x8d, 0x8e, 0x95, 0x96} {
		data := le.AppendUint64([]byte{0x80, 4, opcode}, 1<<44)
		_, err := readCheckpoint(bytes.NewReader(data), int64(len(data)))
		if err == nil || !strings.Contains(err.Error(), "protocol") {
			t.Errorf("opcode %#x: got %v", opcode, err)
		}
	}
}

// A real checkpoint has hundreds of memo entries, so every byte occurs as an argument.
func TestArgumentsAreNotTakenForOpcodes(t *testing.T) {
	for value := range 256 {
		b := byte(value)
		data := []byte{0x80, 2, 'K', b, 'q', b, 'h', b, '.'} // push b, put it in the memo, and get it back
		if got, err := new(checkpoint).unpickle(bufio.NewReader(bytes.NewReader(data))); err != nil || got != value {
			t.Errorf("%#x: got %v, %v", b, got, err)
		}
	}
}

func TestViewStaysInsideItsStorage(t *testing.T) {
	s := &storage{count: 6, data: make([]float32, 6), found: true}
	for name, v := range map[string]view{
		"past the end":    {s, 1, []int64{2, 3}, []int64{3, 1}},
		"negative offset": {s, -1, []int64{2}, []int64{1}},
		"negative stride": {s, 0, []int64{2}, []int64{-1}},
		"overflow":        {s, 0, []int64{5}, []int64{1 << 62}},
		"vast expansion":  {s, 0, []int64{1 << 40}, []int64{0}},
		"too few strides": {s, 0, []int64{2, 3}, []int64{1}},
	} {
		if _, err := v.array(1000); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func FuzzReadPyTorch(f *testing.F) {
	f.Add(testdata(f, "legacy.bin"))
	f.Add(testdata(f, "zip.bin"))
	f.Fuzz(func(t *testing.T, data []byte) {
		arrays, _ := readCheckpoint(bytes.NewReader(data), int64(len(data)))
		for name, array := range arrays {
			size := int64(1)
			for _, n := range array.Shape {
				size *= n
			}
			if size != int64(len(array.Data)) {
				t.Errorf("%s has shape %v and %d values", name, array.Shape, len(array.Data))
			}
		}
	})
}

func TestADamagedLengthIsNotAllocated(t *testing.T) {
	data := bytes.Replace(testdata(t, "legacy.bin"), []byte("X\x10\x00\x00\x00"), []byte("X\x10\x00\x00p"), 1)
	_, err := readCheckpoint(bytes.NewReader(data), int64(len(data)))
	if err == nil || !strings.Contains(err.Error(), "declares a name of 1879048208 bytes") {
		t.Errorf("got %v", err)
	}
}
