package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/settings"
)

// MappingFile is where a model's folder keeps the [Data.Mapping] that it was trained with.
const MappingFile = "input.json"

// LoadMapping returns a model's mapping, changed by sets of the form data.KEY=value.
// If model is empty, or was saved from a Go program and so has no mapping, columns are read by their roles' names.
func LoadMapping(model string, sets []string) (Data, error) {
	path := filepath.Join(model, MappingFile)
	stored, err := os.ReadFile(path)
	if model == "" || errors.Is(err, fs.ErrNotExist) {
		stored = []byte("{}")
	} else if err != nil {
		return Data{}, err
	}
	return applySets(path, stored, sets)
}

// WithSets returns a mapping changed by sets, as [LoadMapping] would if a model had it.
func (d Data) WithSets(sets []string) (Data, error) {
	stored, err := json.Marshal(d)
	if err != nil {
		return Data{}, err
	}
	return applySets(MappingFile, stored, sets)
}

// applySets decodes a stored mapping, which errors call path, and applies sets to it.
func applySets(path string, stored []byte, sets []string) (Data, error) {
	wrapped, err := json.Marshal(map[string]json.RawMessage{"data": stored})
	if err != nil {
		return Data{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	d, err := decodeData(path, wrapped, sets)
	if err != nil {
		return Data{}, err
	}
	// What is set now is meant for the files at hand, so it outranks what one table had of its own in training.
	// The sets fail by themselves only if one changes an item of a stored list, and that has been done above.
	changes, err := decodeData(path, nil, sets)
	if err == nil {
		for name, own := range d.Tables {
			d.Tables[name] = own.overriddenBy(changes.For(name))
		}
	}
	return d, d.Check()
}

func decodeData(path string, content []byte, sets []string) (Data, error) {
	doc, err := settings.Parse(path, content, sets)
	if err != nil {
		return Data{}, err
	}
	var file struct {
		Data Data `yaml:"data"`
	}
	err = doc.Decode(&file)
	return file.Data, err
}
