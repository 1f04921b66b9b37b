package server

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/names"
)

// An identifier is an id or a name that came as a string or as a number. It goes back as it came.
type identifier struct {
	text     string
	isNumber bool
}

func (id *identifier) UnmarshalJSON(encoded []byte) error {
	switch first := encoded[0]; {
	case first == '"', first == 'n': // a string, or null
		return json.Unmarshal(encoded, &id.text)
	case first == '-', first >= '0' && first <= '9':
		*id = identifier{text: string(encoded), isNumber: true}
		return nil
	}
	return wrongType[identifier](encoded)
}

func (id identifier) MarshalJSON() ([]byte, error) {
	if id.isNumber {
		return []byte(id.text), nil
	}
	return json.Marshal(id.text)
}

// name returns the identifier as a file's reader would, so that it matches the names that a model was trained with.
func (id identifier) name() string {
	if id.isNumber {
		return strings.TrimSuffix(id.text, ".0")
	}
	return names.Clean(id.text)
}

// orNumber returns the identifier, or if none was sent, the position of its row counting from 1.
func (id identifier) orNumber(index int) identifier {
	return cmp.Or(id, identifier{text: strconv.Itoa(index + 1)})
}

// wrongType is the error of an UnmarshalJSON, to which the decoder adds the name of the field.
func wrongType[T any](encoded []byte) error {
	kinds := map[byte]string{'{': "object", '[': "array", '"': "string", 't': "bool", 'f': "bool"}
	return &json.UnmarshalTypeError{Value: kinds[encoded[0]], Type: reflect.TypeFor[T]()}
}
