package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Diff lists the differences between the JSON forms of two values, in order of their
// dotted keys, each as "key: was 1, now 2". Null, empty and absent count as the same.
func Diff(before, after any) []string {
	a, err := asJSON(before)
	if err != nil {
		return []string{"the earlier value can't be compared: " + err.Error()}
	}
	b, err := asJSON(after)
	if err != nil {
		return []string{"the new value can't be compared: " + err.Error()}
	}
	return diff("", a, b)
}

// asJSON returns a value as the maps, lists and scalars that its JSON decodes to.
func asJSON(v any) (any, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // seeds need all 64 bits
	var out any
	err = decoder.Decode(&out)
	return out, err
}

// diff lists the differences between two values from [asJSON], which are both at a dotted key.
func diff(key string, a, b any) []string {
	aMap, aIsMap := a.(map[string]any)
	bMap, bIsMap := b.(map[string]any)
	aList, aIsList := a.([]any)
	bList, bIsList := b.([]any)
	bothMaps := (aIsMap || a == nil) && (bIsMap || b == nil)
	bothLists := (aIsList || a == nil) && (bIsList || b == nil)
	var lines []string
	switch {
	case bothMaps:
		both := map[string]any{}
		maps.Copy(both, aMap)
		maps.Copy(both, bMap)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			lines = append(lines, diff(joinKey(key, name), aMap[name], bMap[name])...)
		}
	case bothLists && len(aList) == len(bList):
		for i := range aList {
			lines = append(lines, diff(joinKey(key, strconv.Itoa(i)), aList[i], bList[i])...)
		}
	case show(a) != show(b):
		lines = append(lines, fmt.Sprintf("%s: was %s, now %s", key, show(a), show(b)))
	}
	return lines
}

func show(v any) string {
	if v == nil {
		return "unset"
	}
	data, _ := json.Marshal(v) // it came from JSON
	return string(data)
}
