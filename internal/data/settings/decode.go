package settings

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Decode fills the struct that v points to, by its yaml tags. Absent keys keep the values
// already there; so does null, except that it clears a pointer, slice or map. One value
// may stand for a slice of one, and for a struct's field tagged shorthand:"true".
// A list may stand for the one tagged shorthand:"list". A list of paths tagged details:"Field" may be written
// as a map with the key path. Its other keys then go to its own entry in that field of the struct, which is a map.
// An any gets a bool, int, float64, string, []any or map[string]any.
func (d *Doc) Decode(v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("settings: Decode needs a pointer, not %T", v)
	}
	return decode(d.root, target.Elem(), "")
}

func join(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

func (n *node) mismatch(key, want string) error {
	return fmt.Errorf("%s: %s needs %s, not %s", n.where, key, want, n.describe())
}

func decode(n *node, v reflect.Value, key string) error {
	if n.kind == null {
		if k := v.Kind(); k == reflect.Pointer || k == reflect.Slice || k == reflect.Map || k == reflect.Interface {
			v.SetZero()
		}
		return nil
	}
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if n.kind == scalar {
			if err := u.UnmarshalText([]byte(n.text)); err != nil {
				return fmt.Errorf("%s: %s: %w", n.where, key, err)
			}
			return nil
		}
		if v.Kind() != reflect.Struct && v.Kind() != reflect.Slice || v.Type() == reflect.TypeFor[time.Time]() {
			return n.mismatch(key, "one value")
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		// A copy, because defaults that several arms share must not change.
		fresh := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		v.Set(fresh)
		return decode(n, fresh.Elem(), key)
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

func decodeAny(n *node, v reflect.Value, key string) error {
	t := reflect.TypeFor[map[string]any]()
	switch n.kind {
	case scalar:
		t = n.naturalType()
	case list:
		t = reflect.TypeFor[[]any]()
	default:
	}
	if !t.AssignableTo(v.Type()) {
		return fmt.Errorf("%s: %s can't be set from a file", n.where, key)
	}
	value := reflect.New(t).Elem()
	if err := decode(n, value, key); err != nil {
		return err
	}
	v.Set(value)
	return nil
}

func decodeSlice(n *node, v reflect.Value, key string) error {
	if n.implied {
		return changeItems(n, v, key)
	}
	items := n.items
	if n.kind == scalar {
		items = []*node{n}
	} else if n.kind != list {
		return n.mismatch(key, "a list, with - before each item")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		itemKey := join(key, strconv.Itoa(i))
		if item.kind == null && v.Type().Elem().Kind() != reflect.Interface {
			return fmt.Errorf("%s: %s is empty; give it a value or remove it", item.where, itemKey)
		}
		if err := decode(item, v.Index(i), itemKey); err != nil {
			return err
		}
	}
	return nil
}

// changeItems applies overrides to a list that the file leaves at its default.
func changeItems(n *node, v reflect.Value, key string) error {
	// A copy, because defaults that several arms share must not change.
	v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	for i, name := range n.keys {
		index, err := strconv.Atoi(name)
		if err != nil || index < 0 || index >= v.Len() {
			return noItem(n.items[i].where, key, name)
		}
		if err := decode(n.items[i], v.Index(index), join(key, name)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *node, v reflect.Value, key string) error {
	if n.short != nil {
		n = n.short
	}
	if n.kind != mapping {
		return n.mismatch(key, "lines of key: value")
	}
	out := reflect.MakeMap(v.Type())
	for k, old := range v.Seq2() {
		out.SetMapIndex(k, old)
	}
	for i, name := range n.keys {
		k, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := decode(&node{kind: scalar, text: name, where: n.items[i].where}, k, join(key, name)); err != nil {
			return err
		}
		if old := out.MapIndex(k); old.IsValid() {
			value.Set(old)
		}
		if err := decode(n.items[i], value, join(key, name)); err != nil {
			return err
		}
		out.SetMapIndex(k, value)
	}
	v.Set(out)
	return nil
}

func decodeStruct(n *node, v reflect.Value, key string) error {
	s := structFields{
		byKey:      map[string]reflect.Value{},
		shorthands: map[string]reflect.Value{},
		details:    map[string]reflect.Value{},
	}
	s.collect(v)
	short := n.short
	if n.kind != mapping {
		short = n
	}
	if short != nil {
		shorthand := s.shorthands["true"]
		if short.kind == list && shorthand.Kind() != reflect.Slice {
			shorthand = s.shorthands["list"]
		}
		if !shorthand.IsValid() {
			return short.mismatch(key, "lines of key: value")
		}
		if err := decode(short, shorthand, key); err != nil {
			return err
		}
	}
	for i, name := range n.keys {
		field, ok := s.byKey[name]
		if !ok {
			return fmt.Errorf("%s: unknown key %q; %s", n.items[i].where, join(key, name), suggest(name, s.byKey))
		}
		value := n.items[i]
		if details, ok := s.details[name]; ok && value.kind == mapping {
			var rest *node
			value, rest = value.cutPath()
			entry := &node{kind: mapping, keys: []string{name}, items: []*node{rest}}
			if err := decode(entry, details, key); err != nil {
				return err
			}
		}
		if err := decode(value, field, join(key, name)); err != nil {
			return err
		}
	}
	return nil
}

// cutPath splits a mapping into its path, which is null if it has none, and its other keys.
func (n *node) cutPath() (path, rest *node) {
	rest = n.clone()
	rest.short = nil
	rest.remove("path")
	return cmp.Or(n.child("path"), n.short, &node{}), rest
}

// structFields has a struct's fields by their keys, its shorthands by their tags, and the places for keys' details.
type structFields struct {
	byKey, shorthands, details map[string]reflect.Value
}

func (s structFields) collect(v reflect.Value) {
	for i := range v.NumField() {
		f := v.Type().Field(i)
		name, flags, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(flags, "inline") && f.Type.Kind() == reflect.Struct:
			s.collect(v.Field(i))
			continue
		case name == "-" || !f.IsExported():
			continue
		case name == "":
			name = strings.ToLower(f.Name)
		}
		s.byKey[name] = v.Field(i)
		if tag, ok := f.Tag.Lookup("shorthand"); ok {
			s.shorthands[tag] = v.Field(i)
		}
		if tag, ok := f.Tag.Lookup("details"); ok {
			s.details[name] = v.FieldByName(tag)
		}
	}
}

func suggest(name string, fields map[string]reflect.Value) string {
	known := slices.Sorted(maps.Keys(fields))
	if len(known) == 0 {
		return "this section takes no keys"
	}
	if section, rest, dotted := strings.Cut(name, "."); dotted && slices.Contains(known, section) {
		return fmt.Sprintf("indent %s under %s: instead", rest, section)
	}
	distance := func(k string) int { return levenshtein.ComputeDistance(strings.ToLower(name), k) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("the nearest is %q, of %s", nearest, strings.Join(known, ", "))
}
