package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestTheAssemblyIsWhatTheGeneratorWrites(t *testing.T) {
	files, err := generate()
	if err != nil || len(files) == 0 {
		t.Fatal(len(files), err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go generate ./internal/ml/native/kernel", name)
		}
	}
}
