// Package mapping keeps students out of the settings by which a model reads files. It takes them as JSON, so that
// training can pass an earlier model's on without linking the readers of files.
package mapping

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"unicode"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// section is the data section of an experiment, or one table's own.
type section = map[string]any

// Scrub returns some settings without any value that could identify a student. It drops the markup too, which is a part
// of each item of a model.
func Scrub(settings json.RawMessage) (json.RawMessage, error) {
	var shared section
	if err := json.Unmarshal(settings, &shared); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", folder.InputFile, err)
	}
	sections := []section{shared}
	for _, own := range child(shared, "tables") {
		table, _ := own.(section)
		sections = append(sections, table)
	}
	ids := idColumns(sections)
	for _, s := range sections {
		delete(s, "markup")
		for _, role := range []string{"student", "id", "group"} {
			delete(child(s, "recode"), role)
		}
		// A list of ids only chose the students to train on. Any other value may be a name, so it is hashed.
		where := child(s, "where")
		maps.DeleteFunc(where, func(column string, _ any) bool { return ids[fold(column)] })
		for column, values := range where {
			hash := func(value string) string { return fmt.Sprintf(hashFormat, HashValue(value)) }
			where[column] = mapLeaves(values, hash)
		}
	}
	return json.MarshalIndent(shared, "", "  ")
}

// child returns nil if the section has none under that key.
func child(s section, key string) section {
	below, _ := s[key].(section)
	return below
}

// idColumns returns the folded names of the columns that may hold the id of a student or of an answer.
func idColumns(sections []section) map[string]bool {
	ids := map[string]bool{"student": true, "id": true}
	for _, s := range sections {
		for _, role := range []string{"student", "id"} {
			mapLeaves(child(s, "columns")[role], func(name string) string {
				ids[fold(name)] = true
				return name
			})
		}
	}
	return ids
}

// fold keeps only the letters and digits of a column's name, in lower case.
func fold(name string) string {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isOther), "")
}

// mapLeaves replaces each value that is neither a list nor a map, at any depth.
func mapLeaves(tree any, replace func(string) string) any {
	switch tree := tree.(type) {
	case nil:
	case section:
		for key, value := range tree {
			tree[key] = mapLeaves(value, replace)
		}
	case []any:
		for i, value := range tree {
			tree[i] = mapLeaves(value, replace)
		}
	default:
		return replace(fmt.Sprint(tree))
	}
	return tree
}
