package input

import (
	"encoding/json"
	"fmt"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/mapping"
	"github.com/edscore-go/edscore/internal/data/settings"
)

// Stored returns what a model keeps of the settings, to read new files by. It has no path, and is scrubbed.
func (d Data) Stored() json.RawMessage {
	encoded, _ := json.Marshal(d.Mapping()) // Settings that were decoded can be encoded, and decoded again.
	stored, _ := mapping.Scrub(encoded)
	return stored
}

// Impersonal returns the settings that [Data.Stored] encodes.
func (d Data) Impersonal() (impersonal Data) {
	_ = json.Unmarshal(d.Stored(), &impersonal)
	return impersonal
}

// ParseMapping returns a model's stored settings, changed by sets of the form data.KEY=value.
// With none stored, columns are read by their roles' names.
func ParseMapping(stored json.RawMessage, sets []string) (Data, error) {
	if stored == nil {
		stored = json.RawMessage("{}")
	}
	stored, err := mapping.Scrub(stored)
	if err != nil {
		return Data{}, err
	}
	return applySets(stored, sets)
}

// applySets decodes a stored mapping, and applies sets to it.
func applySets(stored []byte, sets []string) (Data, error) {
	const path = folder.InputFile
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
	d.isStored = true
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
