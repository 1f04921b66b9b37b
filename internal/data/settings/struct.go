package settings

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// structFields has a struct's fields, sorted by the tags that [Doc.Decode] describes.
type structFields struct {
	byKey map[string]reflect.Value
	// details has, by a list's key, the map that takes its details.
	details map[string]reflect.Value
	// shorthand and listShorthand are not valid if no field has those tags.
	shorthand, listShorthand reflect.Value
}

func decodeStruct(n *node, v reflect.Value, key string) error {
	fields := structFields{byKey: map[string]reflect.Value{}, details: map[string]reflect.Value{}}
	fields.collect(v)
	if n.kind != mapping {
		return fields.decodeShorthand(n, key)
	}
	if n.shorthand != nil {
		if err := fields.decodeShorthand(n.shorthand, key); err != nil {
			return err
		}
	}
	for i, name := range n.keys {
		if err := fields.decodeField(name, n.items[i], key); err != nil {
			return err
		}
	}
	return nil
}

// collect adds the fields of v, and those of the structs that it has inline.
func (s *structFields) collect(v reflect.Value) {
	for field, value := range v.Fields() {
		name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if strings.Contains(flags, "inline") && field.Type.Kind() == reflect.Struct {
			s.collect(value)
			continue
		}
		if name == "-" || !field.IsExported() {
			continue
		}
		name = cmp.Or(name, strings.ToLower(field.Name))
		s.byKey[name] = value
		switch field.Tag.Get("shorthand") {
		case "true":
			s.shorthand = value
		case "list":
			s.listShorthand = value
		}
		if target, ok := field.Tag.Lookup("details"); ok {
			s.details[name] = v.FieldByName(target)
		}
	}
}

// decodeShorthand decodes a scalar or a list that stands for the whole struct.
func (s *structFields) decodeShorthand(n *node, key string) error {
	field := s.shorthand
	if n.kind == list && field.Kind() != reflect.Slice {
		field = s.listShorthand
	}
	if !field.IsValid() {
		return n.mismatch(key, "lines of key: value")
	}
	return decode(n, field, key)
}

func (s *structFields) decodeField(name string, value *node, parentKey string) error {
	key := joinKey(parentKey, name)
	field, ok := s.byKey[name]
	if !ok {
		return value.errorf("unknown key %q; %s", key, suggest(name, slices.Sorted(maps.Keys(s.byKey))))
	}
	details, takesDetails := s.details[name]
	if !takesDetails {
		return decode(value, field, key)
	}
	entries := &node{kind: mapping}
	paths := value.cutDetails(name, entries)
	if len(entries.keys) > 0 {
		if err := decode(entries, details, parentKey); err != nil {
			return err
		}
	}
	return decode(paths, field, key)
}

// cutDetails returns a path or a list of them without their details, which it adds to entries.
func (n *node) cutDetails(key string, entries *node) *node {
	if n.kind == mapping {
		path, rest := n.cutPath()
		entries.add(key, rest)
		n = path
	}
	if n.kind != list {
		return n
	}
	paths := n.clone()
	for i, item := range n.items {
		if item.kind == mapping {
			paths.items[i] = item.cutDetails(joinKey(key, strconv.Itoa(i)), entries)
		}
	}
	return paths
}

// cutPath splits a mapping into its path, which is null if it has none, and its other keys.
func (n *node) cutPath() (path, rest *node) {
	rest = n.clone()
	rest.shorthand = nil
	rest.remove("path")
	return cmp.Or(n.child("path"), n.shorthand, &node{kind: null}), rest
}

// suggest says what to write in place of an unknown key.
func suggest(name string, known []string) string {
	if len(known) == 0 {
		return "this section takes no keys"
	}
	section, rest, dotted := strings.Cut(name, ".")
	if dotted && slices.Contains(known, section) {
		return fmt.Sprintf("indent %s under %s: instead", rest, section)
	}
	distance := func(key string) int { return levenshtein.ComputeDistance(strings.ToLower(name), key) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("the nearest is %q, of %s", nearest, strings.Join(known, ", "))
}
