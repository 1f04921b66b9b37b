package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func module(t *testing.T, public, internal string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":              {Data: []byte("module m\ngo 1.26\n")},
		"p/p.go":              {Data: []byte("package p\n" + public)},
		"internal/moved/m.go": {Data: []byte("package moved\n" + internal)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAMovedTypeIsComparedByItsFields(t *testing.T) {
	released := module(t, "type T struct{ A int }\nfunc F(T) {}", "")
	const alias = "import \"m/internal/moved\"\ntype T = moved.U\nfunc F(T) {}"
	for fields, want := range map[string]string{
		"A int":          "",
		"A, B int":       "",
		"A string":       "changed from int to string",
		"B int":          "A: removed",
		"A int; B []int": "comparable",
	} {
		breaks, err := compare(released, module(t, alias, "type U struct{"+fields+"}"))
		got := strings.Join(breaks, "\n")
		if err != nil || !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", fields, got, err, want)
		}
	}
}
