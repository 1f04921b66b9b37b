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
	a, err := generic(before)
	if err != nil {
		return []string{"the earlier value can't be compared: " + err.Error()}
	}
	b, err := generic(after)
	if err != nil {
		return []string{"the new value can't be compared: " + err.Error()}
	}
	return diff(nil, "", a, b)
}

func generic(v any) (any, error) {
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

func diff(out []string, key string, a, b any) []string {
	aMap, aIsMap := a.(map[string]any)
	bMap, bIsMap := b.(map[string]any)
	aList, aIsList := a.([]any)
	bList, bIsList := b.([]any)
	switch {
	case (aIsMap || a == nil) && (bIsMap || b == nil):
		names := slices.AppendSeq(slices.Collect(maps.Keys(aMap)), maps.Keys(bMap))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			out = diff(out, join(key, name), aMap[name], bMap[name])
		}
	case (aIsList || a == nil) && (bIsList || b == nil) && len(aList) == len(bList):
		for i := range aList {
			out = diff(out, join(key, strconv.Itoa(i)), aList[i], bList[i])
		}
	case show(a) != show(b):
		out = append(out, fmt.Sprintf("%s: was %s, now %s", key, show(a), show(b)))
	}
	return out
}

func show(v any) string {
	if v == nil {
		return "unset"
	}
	data, _ := json.Marshal(v) // it came from JSON
	return string(data)
}
