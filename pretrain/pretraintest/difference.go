package pretraintest

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// difference names the first field in which two values differ, or returns "". Numbers
// are compared bit for bit, and a nil slice equals an empty one.
func difference[T any](a, b T) string {
	path, differ := walk(reflect.ValueOf(a), reflect.ValueOf(b))
	if !differ {
		return ""
	}
	return strings.TrimPrefix(path, ".")
}

func walk(a, b reflect.Value) (path string, differ bool) {
	switch a.Kind() {
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return "", a.IsNil() != b.IsNil()
		}
		return walk(a.Elem(), b.Elem())
	case reflect.Interface: // a head's loss, which is compared by its results
		return "", a.IsNil() != b.IsNil()
	case reflect.Struct:
		for i := range a.NumField() {
			if path, differ := walk(a.Field(i), b.Field(i)); differ {
				return "." + a.Type().Field(i).Name + path, true
			}
		}
		return "", false
	case reflect.Slice:
		if a.Len() != b.Len() {
			return " (its length)", true
		}
		for i := range a.Len() {
			if path, differ := walk(a.Index(i), b.Index(i)); differ {
				return fmt.Sprintf("[%d]%s", i, path), true
			}
		}
		return "", false
	case reflect.Float32, reflect.Float64:
		return "", math.Float64bits(a.Float()) != math.Float64bits(b.Float())
	default:
		return "", !a.Equal(b)
	}
}
