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
// A model that was saved from a Go program has none, and reads columns named for their roles. So does an empty name.
func LoadMapping(model string, sets []string) (Data, error) {
	path := filepath.Join(model, MappingFile)
	stored, err := os.ReadFile(path)
	if model == "" || errors.Is(err, fs.ErrNotExist) {
		stored = []byte("{}")
	} else if err != nil {
		return Data{}, err
	}
	wrapped, err := json.Marshal(map[string]json.RawMessage{"data": stored})
	if err != nil {
		return Data{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	d, err := decodeData(path, wrapped, sets)
	if err != nil {
		return Data{}, err
	}
	// What is set now is meant for the files at hand, so it outranks what one table had of its own in training.
	changes, err := decodeData(path, nil, sets)
	if err == nil { // else a set changes an item of a stored list, which has been done
		for name, own := range d.Tables {
			d.Tables[name] = own.changedBy(changes.For(name))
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
