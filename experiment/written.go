package experiment

import (
	"maps"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/settings"
)

// written holds what must be known of how an arm's settings were written, and which decoding them into a struct loses.
type written struct {
	kind    string
	hasBase bool
	// zeroTest is set by split.test: 0, which asks for no test.
	zeroTest bool
	// zeroKey is the first setting that is 0 where the SDK would take that to mean its default.
	zeroKey string
}

// zeroIsMeant lists the keys in and below which 0 means 0, or which have a check of their own.
var zeroIsMeant = []string{
	"seed", "title", "data", "dropout", "range", "order", "options", "corpus", "test", "cutoffs", "weight",
}

func readWritten(doc *settings.Doc) (written, error) {
	var tree map[string]any
	if err := doc.Decode(&tree); err != nil {
		return written{}, err
	}
	kind, _ := tree["kind"].(string)
	return written{
		kind:     kind,
		hasBase:  tree["base"] != nil,
		zeroTest: isZero(children(tree["split"])["test"]),
		zeroKey:  findZero(tree),
	}, nil
}

func isZero(value any) bool { return value == 0 || value == 0.0 }

// children returns the entries of a map, or the items of a list under their indexes.
func children(value any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		return value
	case []any:
		items := map[string]any{}
		for i, item := range value {
			items[strconv.Itoa(i)] = item
		}
		return items
	}
	return nil
}

// findZero returns the dotted key of a 0 that isn't meant, or nothing.
func findZero(tree map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		if slices.Contains(zeroIsMeant, key) {
			continue
		}
		if isZero(tree[key]) {
			return key
		}
		if below := findZero(children(tree[key])); below != "" {
			return key + "." + below
		}
	}
	return ""
}
