package pretrain

import "fmt"

func enumName[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprintf("invalid(%d)", uint8(v))
}

func (m Modality) String() string    { return enumName(m, "log", "text") }
func (k FeatureKind) String() string { return enumName(k, "categorical", "continuous") }
func (s State) String() string       { return enumName(s, "present", "unknown", "masked") }
func (t Tower) String() string       { return enumName(t, "large", "small") }
func (l Level) String() string       { return enumName(l, "position", "sequence") }
func (k HeadKind) String() string {
	return enumName(k, "classify", "regress", "binary", "originality", "contrast", "soft classify", "rank", "custom")
}
