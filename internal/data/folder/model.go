package folder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	"github.com/edscore-go/edscore/internal/ml/weights"
)

const (
	// Manifest is the file that makes a folder a model.
	Manifest = "manifest.json"
	// InputFile has the settings by which files are read for the model.
	InputFile = "input.json"
	// Format is the version of the folder's layout that is written. All up to it are read.
	Format = 3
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

// Stored is what a model's folder says of the model, whatever its kind.
type Stored struct {
	Format int
	// Version is from [VersionOf].
	Version string
	// Input is the content of the [InputFile].
	Input json.RawMessage
}

// noInput is the input of a model that learned from no files.
var noInput = json.RawMessage("{}")

// VersionOf returns the start of a manifest's SHA-256. The manifest has the checksum of every other file.
func VersionOf(manifest []byte) string {
	sum := sha256.Sum256(manifest)
	return hex.EncodeToString(sum[:6])
}

// WriteModel makes dir a model of the given kind: the files, and a manifest that holds model as JSON.
// Unless the files have an [InputFile], it gets one with no settings.
func WriteModel(dir, kind string, model any, files map[string]Content) error {
	encoded, err := json.Marshal(model)
	if err != nil {
		return err
	}
	old, err := manifestIn(dir)
	if err != nil {
		return err
	}
	all := map[string]Content{InputFile: Bytes(noInput)}
	maps.Copy(all, files)
	m := manifest{Format: Format, Kind: kind, Checksum: jsonChecksum(encoded), Model: encoded}
	err = Replace(dir, Manifest, func(work string) error { return m.write(work, all) })
	if err != nil {
		return err
	}
	for name := range old.Files {
		if all[name] == nil && name == filepath.Base(name) && name != Manifest {
			_ = os.Remove(filepath.Join(dir, name)) // the earlier model's own file, if it is still there
		}
	}
	return nil
}

// CopyModel makes dir the model that [WriteModel] wrote to another folder, with the given input, and with whatever
// revise changes in its manifest.
func CopyModel[Model any](from, dir string, input json.RawMessage, revise func(*Model)) error {
	m, err := manifestIn(from)
	if err != nil {
		return err
	}
	if m.Kind == "" {
		return fmt.Errorf("%s holds no model", from)
	}
	model := new(Model)
	if err := json.Unmarshal(m.Model, model); err != nil {
		return err
	}
	revise(model)
	files := map[string]Content{}
	for name := range m.Files {
		files[name] = CopyOf(os.DirFS(from), name)
	}
	files[InputFile] = Bytes(input)
	return WriteModel(dir, m.Kind, model, files)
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

// Contents is a model that is being read.
type Contents struct {
	Stored
	// Files has only those that the manifest lists, and checks each as it is read.
	Files fs.FS
	model json.RawMessage
}

// Decode decodes what [WriteModel] was given as the model.
func (c Contents) Decode(model any) error { return Damaged(json.Unmarshal(c.model, model)) }

// Damaged says that an error, unless it is nil, was found in the manifest.
func Damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is damaged: %w", Manifest, err)
}

// ReadModel checks a model's kind and format, and calls load to read it.
// If a file is damaged, that is the error, whatever load made of it.
func ReadModel(fsys fs.FS, kind string, load func(Contents) error) error {
	data, err := fs.ReadFile(fsys, Manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("not a model, which is the model/ folder of a run: %w", err)
	}
	if err != nil {
		return err
	}
	m, err := decodeManifest(data, kind)
	if err != nil {
		return err
	}
	files := summingFS{FS: fsys, listed: m.Files, sums: map[string]string{}}
	stored := Stored{Format: m.Format, Version: VersionOf(data)}
	stored.Input, err = m.readInput(files)
	if err == nil {
		err = load(Contents{Stored: stored, Files: files, model: m.Model})
	}
	return cmp.Or(files.check(), err)
}

func decodeManifest(data []byte, kind string) (m manifest, err error) {
	err = json.Unmarshal(data, &m)
	switch {
	case err != nil:
		return m, Damaged(err)
	case m.Format < 1 || m.Format > Format:
		return m, fmt.Errorf("the model has format %d, and this edscore reads formats up to %d", m.Format, Format)
	case m.Kind != kind:
		return m, fmt.Errorf("this is a %s model, not a %s model", m.Kind, kind)
	case m.Checksum != "" && m.Checksum != jsonChecksum(m.Model):
		return m, fmt.Errorf("%s is damaged: its checksum doesn't match", Manifest)
	}
	return m, nil
}

// Before format 3, a model named DataShop's exercises without their levels, and knew only its first model of skills.
var datashopFormat = regexp.MustCompile(`"format":\s*"datashop"`)

// readInput reads the [InputFile]. Before format 3 the manifest didn't list it, and a model saved from Go had none.
func (m manifest) readInput(files summingFS) (json.RawMessage, error) {
	var from fs.FS = files
	if m.Format < 3 {
		from = files.FS
	}
	input, err := fs.ReadFile(from, InputFile)
	switch {
	case m.Format < 3 && errors.Is(err, fs.ErrNotExist):
		return noInput, nil
	case err == nil && !json.Valid(input):
		return nil, fmt.Errorf("%s is damaged: it is not JSON", InputFile)
	case m.Format < 3:
		input = datashopFormat.ReplaceAll(input, []byte(`"format": "datashop-flat"`))
	}
	return input, err
}

// LastStage returns the folder of the last stage's encoder if dir is a run's pretrained folder, and otherwise dir.
func LastStage(dir string) string {
	entries, _ := os.ReadDir(dir) // Reading the encoder reports a folder that is missing.
	found, last := dir, 0
	for _, entry := range entries {
		var stage int
		_, err := fmt.Sscanf(entry.Name(), "pretrain-%d", &stage)
		if err == nil && entry.IsDir() && stage > last {
			found = filepath.Join(dir, entry.Name())
			last = stage
		}
	}
	return found
}
