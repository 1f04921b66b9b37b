package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(dir, model string, names ...string) error {
	files := map[string]Content{}
	for _, name := range names {
		files[name] = Bytes([]byte(model))
	}
	return WriteModel(dir, "test", model, files)
}

func holds(t *testing.T, dir, model, names string) {
	t.Helper()
	var got string
	err := ReadModel(os.DirFS(dir), "test", func(c Contents) error { return c.Decode(&got) })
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
	if err := WriteModel(dir, "test", "broken", map[string]Content{"a": failing}); err == nil {
		t.Error("a failed write was not reported")
	}
	holds(t, dir, "<first>", "[a b input.json manifest.json notes]")
	if err := write(dir, "second", "a"); err != nil {
		t.Fatal(err)
	}
	holds(t, dir, "second", "[a input.json manifest.json notes]")
}

func TestACopyReplacesAModelAsSavingDoes(t *testing.T) {
	from, dir := t.TempDir(), t.TempDir()
	if err := CopyModel(from, dir, noInput, func(*string) {}); err == nil {
		t.Error("an empty folder was copied as a model")
	}
	if err := errors.Join(write(from, "<second>", "a"), write(dir, "first", "a", "b")); err != nil {
		t.Fatal(err)
	}
	if err := CopyModel(from, dir, noInput, func(*string) {}); err != nil {
		t.Fatal(err)
	}
	holds(t, dir, "<second>", "[a input.json manifest.json]")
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

func TestTheInputIsAPartOfTheModel(t *testing.T) {
	from, dir := t.TempDir(), t.TempDir()
	read := func() (stored Stored, err error) {
		err = ReadModel(os.DirFS(dir), "test", func(c Contents) error {
			stored = c.Stored
			if _, err := c.Files.Open("stray"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a file that isn't the model's gives %v", err)
			}
			return nil
		})
		return stored, err
	}
	if err := write(from, "model", "a"); err != nil {
		t.Fatal(err)
	}
	versions := map[string]bool{}
	for _, input := range []string{`{"dates": "day-first"}`, `{"dates": "month-first"}`} {
		err := CopyModel(from, dir, []byte(input), func(*string) {})
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "stray"), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		stored, err := read()
		if err != nil || string(stored.Input) != input || versions[stored.Version] {
			t.Errorf("got %+v, %v", stored, err)
		}
		versions[stored.Version] = true
	}
	path := filepath.Join(dir, InputFile)
	for _, spoil := range []func() error{
		func() error { return os.WriteFile(path, []byte("{}"), 0o600) },
		func() error { return os.Remove(path) },
	} {
		if err := spoil(); err != nil {
			t.Fatal(err)
		}
		if _, err := read(); !strings.Contains(fmt.Sprint(err), InputFile) {
			t.Errorf("got %v", err)
		}
	}
}
