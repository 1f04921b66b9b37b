package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func write(dir, model string, names ...string) error {
	files := map[string]Content{}
	for _, name := range names {
		files[name] = Bytes([]byte(model))
	}
	return WriteModel(dir, "test", 1, model, files)
}

func holds(t *testing.T, dir, model, names string) {
	t.Helper()
	var got string
	err := ReadModel(os.DirFS(dir), "test", &got, func(fs.FS) error { return nil })
	if list, _ := fs.Glob(os.DirFS(dir), "*"); err != nil || got != model || fmt.Sprint(list) != names {
		t.Errorf("the model is %q (%v) among %v, want %q among %s", got, err, list, model, names)
	}
}

func TestSavingReplacesOnlyTheModelsOwnFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	if err := write(dir, "<first>", "a", "b"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "notes"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	failing := func(io.Writer) error { return io.ErrShortWrite }
	if err := WriteModel(dir, "test", 1, "broken", map[string]Content{"a": failing}); err == nil {
		t.Error("a failed write was not reported")
	}
	holds(t, dir, "<first>", "[a b manifest.json notes]")
	if err := write(dir, "second", "a"); err != nil {
		t.Fatal(err)
	}
	holds(t, dir, "second", "[a manifest.json notes]")
}

func TestACopyReplacesAModelAsSavingDoes(t *testing.T) {
	from, dir := t.TempDir(), t.TempDir()
	if err := CopyModel(from, dir); err == nil {
		t.Error("an empty folder was copied as a model")
	}
	if err := errors.Join(write(from, "<second>", "a"), write(dir, "first", "a", "b")); err != nil {
		t.Fatal(err)
	}
	if err := CopyModel(from, dir); err != nil {
		t.Fatal(err)
	}
	holds(t, dir, "<second>", "[a manifest.json]")
}

func TestSavingRefusesAnotherUsesFolder(t *testing.T) {
	for _, name := range []string{"index.html", Manifest} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(`{"name": "My web app"}`), 0o600); err != nil {
			t.Fatal(err)
		}
		err := write(filepath.Dir(path), "model", "a")
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != `{"name": "My web app"}` {
			t.Errorf("beside %s: %v, leaving %s", name, err, kept)
		}
	}
}

func TestSafeNamesStayInsideAndApart(t *testing.T) {
	seen := map[string]bool{}
	long := string(make([]byte, 999))
	for _, name := range []string{"", ".", "..", "../x", "/x", "a/b", "a-b", "a b", "x\x00", long} {
		safe := SafeName(name)
		if seen[safe] || !filepath.IsLocal(safe) || safe != filepath.Base(safe) || safe == "." || len(safe) > 255 {
			t.Errorf("%q became %q", name, safe)
		}
		seen[safe] = true
	}
}
