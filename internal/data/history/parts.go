package history

import (
	"slices"
	"strings"
)

// PartSeparator joins several parts into one label. No name has it, since it is a control character.
const PartSeparator = "\x1f"

// PartsOf returns an interaction's parts, sorted and each once.
func PartsOf(x *Interaction) []string { return SplitParts(PartLabel(x)) }

// PartLabel returns an interaction's parts as one name, whatever their order. It is empty if there are none.
func PartLabel(x *Interaction) string {
	if len(x.Parts) == 0 {
		return x.Part
	}
	return JoinParts(append([]string{x.Part}, x.Parts...))
}

// JoinParts returns the label of some parts.
func JoinParts(parts []string) string {
	sorted := slices.Compact(slices.Sorted(slices.Values(parts)))
	return strings.TrimPrefix(strings.Join(sorted, PartSeparator), PartSeparator) // An empty name sorts first.
}

// SplitParts undoes [JoinParts].
func SplitParts(label string) []string {
	if label == "" {
		return nil
	}
	return strings.Split(label, PartSeparator)
}

// SetParts gives an interaction the parts of a label: one as its Part, and several as its Parts.
func SetParts(x *Interaction, label string) {
	x.Part = label
	x.Parts = nil
	if strings.Contains(label, PartSeparator) {
		x.Part = ""
		x.Parts = SplitParts(label)
	}
}

// ShowParts returns a label as people read it.
func ShowParts(label string) string { return strings.ReplaceAll(label, PartSeparator, " + ") }
