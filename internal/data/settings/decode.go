package settings

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"time"
)

// Decode fills the struct that v points to, by its yaml tags.
//
// An absent key keeps the value that is already there. So does null, except that it clears a pointer, slice or map.
// One value may stand for a slice of one. An any gets a bool, int, float64, string, []any or map[string]any.
//
// Three more tags let a file say things briefly:
//   - shorthand:"true" marks the field that a single value sets, when it stands in place of the whole struct.
//   - shorthand:"list" marks the field that a list sets in the same way.
//   - details:"Field" marks a list of paths that may also be written as a map with the key path. The map's other
//     keys then go into Field, which is a map, under the list's own key. An item of the list may be such a map too,
//     and its keys go under KEY.INDEX.
func (d *Doc) Decode(v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("settings: Decode needs a pointer, not %T", v)
	}
	return decode(d.root, target.Elem(), "")
}

// decode sets v from n. key is n's dotted key, for errors.
//
// It never writes through a pointer, slice or map that v already holds, since several arms may share those defaults.
func decode(n *node, v reflect.Value, key string) error {
	if n.kind == null {
		switch v.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
			v.SetZero()
		}
		return nil
	}
	unmarshaler, readsText := v.Addr().Interface().(encoding.TextUnmarshaler)
	if readsText && n.kind == scalar {
		if err := unmarshaler.UnmarshalText([]byte(n.text)); err != nil {
			return n.errorf("%s: %w", key, err)
		}
		return nil
	}
	if readsText && !hasParts(v.Type()) {
		return n.mismatch(key, "one value")
	}
	switch v.Kind() {
	case reflect.Pointer:
		return decodePointer(n, v, key)
	case reflect.Interface:
		return decodeAny(n, v, key)
	case reflect.Struct:
		return decodeStruct(n, v, key)
	case reflect.Slice:
		return decodeSlice(n, v, key)
	case reflect.Map:
		return decodeMap(n, v, key)
	default:
		return decodeScalar(n, v, key)
	}
}

// hasParts says whether a type that reads itself from text can also be written as a list or a map.
func hasParts(t reflect.Type) bool {
	if t == reflect.TypeFor[time.Time]() {
		return false
	}
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Slice
}

func decodePointer(n *node, v reflect.Value, key string) error {
	copied := reflect.New(v.Type().Elem())
	if !v.IsNil() {
		copied.Elem().Set(v.Elem())
	}
	v.Set(copied)
	return decode(n, copied.Elem(), key)
}

func decodeAny(n *node, v reflect.Value, key string) error {
	if n.shorthand != nil { // only a struct knows which of its keys the single value stood for
		n = n.clone()
		n.shorthand = nil
	}
	t := n.naturalType()
	if !t.AssignableTo(v.Type()) {
		return n.errorf("%s can't be set from a file", key)
	}
	value := reflect.New(t).Elem()
	if err := decode(n, value, key); err != nil {
		return err
	}
	v.Set(value)
	return nil
}

func decodeSlice(n *node, v reflect.Value, key string) error {
	var items []*node
	switch {
	case n.implied:
		return changeItems(n, v, key)
	case n.kind == scalar:
		items = []*node{n}
	case n.kind == list:
		items = n.items
	default:
		return n.mismatch(key, "a list, with - before each item")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		itemKey := joinKey(key, strconv.Itoa(i))
		if item.kind == null && v.Type().Elem().Kind() != reflect.Interface {
			return item.errorf("%s is empty; give it a value or remove it", itemKey)
		}
		if err := decode(item, v.Index(i), itemKey); err != nil {
			return err
		}
	}
	return nil
}

// changeItems applies overrides to a list that the file leaves at its default.
func changeItems(n *node, v reflect.Value, key string) error {
	copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(copied, v)
	v.Set(copied)
	for i, name := range n.keys {
		index := parseIndex(name)
		if index < 0 || index >= v.Len() {
			return noItem(n.items[i].where, key, name)
		}
		if err := decode(n.items[i], v.Index(index), joinKey(key, name)); err != nil {
			return err
		}
	}
	return nil
}

// decodeMap adds n's entries to those that v has. An entry that both have starts from v's value.
func decodeMap(n *node, v reflect.Value, key string) error {
	if n.shorthand != nil {
		n = n.shorthand
	}
	if n.kind != mapping {
		return n.mismatch(key, "lines of key: value")
	}
	entries := reflect.MakeMap(v.Type())
	for mapKey, value := range v.Seq2() {
		entries.SetMapIndex(mapKey, value)
	}
	for i, name := range n.keys {
		entryKey := joinKey(key, name)
		mapKey := reflect.New(v.Type().Key()).Elem()
		nameNode := &node{kind: scalar, text: name, where: n.items[i].where}
		if err := decode(nameNode, mapKey, entryKey); err != nil {
			return err
		}
		value := reflect.New(v.Type().Elem()).Elem()
		if old := entries.MapIndex(mapKey); old.IsValid() {
			value.Set(old)
		}
		if err := decode(n.items[i], value, entryKey); err != nil {
			return err
		}
		entries.SetMapIndex(mapKey, value)
	}
	v.Set(entries)
	return nil
}
