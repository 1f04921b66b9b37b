package experiment

import (
	"reflect"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/released"
)

// keysOf lists the dotted keys that YAML can set in a type. A star stands for any name or index.
func keysOf(prefix string, t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return keysOf(prefix, t.Elem())
	case reflect.Slice, reflect.Map:
		return keysOf(prefix+"*.", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if option == "inline" {
				keys = append(keys, keysOf(prefix, field.Type)...)
			} else if name != "" && name != "-" && name != "tables" { // which holds the same keys again
				keys = append(keys, prefix+name)
				keys = append(keys, keysOf(prefix+name+".", field.Type)...)
			}
		}
	}
	return keys
}

func TestReleasedKeysRemain(t *testing.T) {
	keys := keysOf("dpa ", reflect.TypeFor[logPipeline]())
	keys = append(keys, keysOf("sciedbert ", reflect.TypeFor[answerPipeline]())...)
	released.Check(t, "testdata/released-keys.txt", keys)
}
