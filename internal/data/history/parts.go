package history

import (
	"slices"
	"strings"
)

// PartSeparator joins several parts into one label. No name has it, since it is a control character.
const PartSeparator = "\x1f"

// PartsOf returns an interaction's parts, sorted and each once.
func PartsOf(x *Interaction) []string {
	if len(x.Parts) == 0 {
		return SplitParts(x.Part)
	}
	return sortedParts(append([]string{x.Part}, x.Parts...))
}

// sortedParts sorts some parts in place, and drops those that are repeated or empty.
func sortedParts(parts []string) []string {
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return part == "" })
}

// PartLabel returns an interaction's parts as one name, whatever their order. It is empty if there are none.
func PartLabel(x *Interaction) string {
	if len(x.Parts) == 0 {
		return x.Part
	}
	return strings.Join(PartsOf(x), PartSeparator)
}

// JoinParts returns the label of some parts.
func JoinParts(parts []string) string {
	return strings.Join(sortedParts(slices.Clone(parts)), PartSeparator)
}

// SplitParts undoes [JoinParts].
func SplitParts(label string) []string {
	if label == "" {
		return nil
	}
	return strings.Split(label, PartSeparator)
}

// SetParts gives an interaction the parts of a label: the first as its Part, and if there are several all as its Parts.
func SetParts(x *Interaction, label string) {
	x.Part = label
	x.Parts = nil
	if strings.Contains(label, PartSeparator) {
		x.Parts = SplitParts(label)
		x.Part = x.Parts[0]
	}
}

// ShowParts returns a label as people read it.
func ShowParts(label string) string { return strings.ReplaceAll(label, PartSeparator, " + ") }
