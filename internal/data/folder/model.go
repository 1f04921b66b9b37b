package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/weights"
)

const (
	// Manifest is the file that makes a folder a model.
	Manifest = "manifest.json"
	// Format is the latest version of the folder's layout. All up to it are read.
	Format = 2
)

type manifest struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
	// Files has the checksum of each of the model's other files.
	Files map[string]string `json:"files"`
	// Checksum is that of Model without its white space. Someone who edits Model on purpose removes it.
	Checksum string          `json:"checksum,omitempty"`
	Model    json.RawMessage `json:"model"`
}

// Weights is a safetensors file that transformers accepts.
func Weights(arrays map[string]weights.Array) Content {
	return func(w io.Writer) error { return weights.Write(w, arrays, map[string]string{"format": "pt"}) }
}

// WriteModel makes dir a model of the given kind: the files, and a manifest that holds model as JSON.
// The format must be the oldest that can hold it.
func WriteModel(dir, kind string, format int, model any, files map[string]Content) error {
	encoded, err := json.Marshal(model)
	if err != nil {
		return err
	}
	old, err := manifestIn(dir)
	if err != nil {
		return err
	}
	m := manifest{Format: format, Kind: kind, Checksum: jsonChecksum(encoded), Model: encoded}
	err = Replace(dir, Manifest, func(work string) error { return m.write(work, files) })
	if err != nil {
		return err
	}
	for name := range old.Files {
		if files[name] == nil && name == filepath.Base(name) && name != Manifest {
			_ = os.Remove(filepath.Join(dir, name)) // the earlier model's own file, if it is still there
		}
	}
	return nil
}

// CopyModel makes dir the model that another folder holds, as [WriteModel] would.
func CopyModel(from, dir string) error {
	m, err := manifestIn(from)
	if err != nil {
		return err
	}
	if m.Kind == "" {
		return fmt.Errorf("%s holds no model", from)
	}
	files := map[string]Content{}
	for name := range m.Files {
		files[name] = CopyOf(os.DirFS(from), name)
	}
	return WriteModel(dir, m.Kind, m.Format, m.Model, files)
}

// manifestIn returns the manifest of the model that a folder holds. It is empty if the folder holds none.
func manifestIn(dir string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, Manifest))
	if err != nil {
		return m, nil
	}
	err = json.Unmarshal(data, &m)
	if err != nil || m.Format < 1 || m.Kind == "" {
		return m, fmt.Errorf("%s holds a %s that is damaged or not a model's; remove it, or choose another folder",
			dir, Manifest)
	}
	return m, nil
}

// write writes the files into dir, and then the manifest with their checksums.
func (m manifest) write(dir string, files map[string]Content) error {
	m.Files = map[string]string{}
	for name, content := range files {
		sum, err := WriteFile(filepath.Join(dir, name), content)
		if err != nil {
			return err
		}
		m.Files[name] = sum
	}
	_, err := WriteFile(filepath.Join(dir, Manifest), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(m)
	})
	return err
}

func jsonChecksum(valid []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, valid) // it fails only on JSON that isn't valid
	sum := newChecksum()
	sum.Write(compact.Bytes())
	return formatChecksum(sum)
}

// ReadModel checks a model's kind and format, decodes its manifest into model, and calls load to read the other files.
// It checks those too, as they are read. If one is damaged, that is the error, whatever load made of it.
func ReadModel(fsys fs.FS, kind string, model any, load func(fs.FS) error) error {
	data, err := fs.ReadFile(fsys, Manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("not a model, which is the model/ folder of a run: %w", err)
	}
	if err != nil {
		return err
	}
	var m manifest
	err = json.Unmarshal(data, &m)
	switch {
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", Manifest, err)
	case m.Format < 1 || m.Format > Format:
		return fmt.Errorf("the model has format %d, and this edscore reads formats up to %d", m.Format, Format)
	case m.Kind != kind:
		return fmt.Errorf("this is a %s model, not a %s model", m.Kind, kind)
	case m.Checksum != "" && m.Checksum != jsonChecksum(m.Model):
		return fmt.Errorf("%s is damaged: its checksum doesn't match", Manifest)
	}
	if err := json.Unmarshal(m.Model, model); err != nil {
		return fmt.Errorf("%s is damaged: %w", Manifest, err)
	}
	files := summingFS{FS: fsys, sums: map[string]string{}}
	loadErr := load(files)
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		sum, err := files.checksum(name)
		if err != nil {
			return err
		}
		if sum != m.Files[name] {
			return fmt.Errorf("%s is damaged or cut short: its checksum is not the manifest's", name)
		}
	}
	return loadErr
}
