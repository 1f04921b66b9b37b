package pretrain

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// OptionType is the type of an option's value.
type OptionType string

// The types of option, each with the Go type that it has in Options.
const (
	Bool    OptionType = "bool"    // bool
	Int     OptionType = "int"     // int
	Float   OptionType = "float"   // float64, always finite
	String  OptionType = "string"  // string
	Strings OptionType = "strings" // []string; a lone string counts as a list of one
)

// Option declares one setting of an objective.
type Option struct {
	Name string     `json:"name"`
	Type OptionType `json:"type"`
	Doc  string     `json:"doc"`
	// Default is the value when none is given. Leave it nil when the default
	// depends on the data, and say so in Doc.
	Default any `json:"default"`
	// Choices, if set, lists the values that a String or Strings option may take.
	Choices []string `json:"choices,omitempty"`
}

// Options holds checked values by name, with the defaults filled in. Its methods
// return the zero value for an option that has neither a value nor a default.
type Options map[string]any

// Has reports whether the option has a value or a default.
func (o Options) Has(name string) bool { return o[name] != nil }

// Bool returns the value of a Bool option.
func (o Options) Bool(name string) bool { return valueOf[bool](o, name) }

// Int returns the value of an Int option.
func (o Options) Int(name string) int { return valueOf[int](o, name) }

// Float returns the value of a Float option.
func (o Options) Float(name string) float64 { return valueOf[float64](o, name) }

// String returns the value of a String option.
func (o Options) String(name string) string { return valueOf[string](o, name) }

// Strings returns the value of a Strings option.
func (o Options) Strings(name string) []string { return valueOf[[]string](o, name) }

func valueOf[T any](o Options, name string) T {
	v, _ := o[name].(T)
	return v
}

// typeDescriptions describes each type to someone who gave another.
var typeDescriptions = map[OptionType]string{
	Bool:    "true or false",
	Int:     "a whole number",
	Float:   "a finite number",
	String:  "a string",
	Strings: "a list of strings",
}

// convert turns a value as YAML or JSON decodes it into the option's Go type.
func (o Option) convert(value any) (any, error) {
	v := reflect.ValueOf(value)
	switch o.Type {
	case Bool:
		if v.Kind() == reflect.Bool {
			return v.Bool(), nil
		}
	case Int:
		if v.CanInt() {
			return int(v.Int()), nil
		}
		if v.CanUint() && v.Uint() <= math.MaxInt {
			return int(v.Uint()), nil
		}
		if x, ok := number(v); ok && x == math.Trunc(x) && math.Abs(x) <= 1<<53 {
			return int(x), nil
		}
	case Float:
		if x, ok := number(v); ok {
			return x, nil
		}
	case String:
		if v.Kind() == reflect.String {
			return v.String(), o.checkChoices(v.String())
		}
	case Strings:
		if list, ok := stringList(v); ok {
			return list, o.checkChoices(list...)
		}
	}
	if s, ok := value.(string); ok {
		return nil, fmt.Errorf("%q is not %s", s, typeDescriptions[o.Type])
	}
	return nil, fmt.Errorf("%v is not %s", value, typeDescriptions[o.Type])
}

func (o Option) checkChoices(values ...string) error {
	for _, v := range values {
		if len(o.Choices) > 0 && !slices.Contains(o.Choices, v) {
			return fmt.Errorf("%q is not one of %s", v, strings.Join(o.Choices, ", "))
		}
	}
	return nil
}

func number(v reflect.Value) (float64, bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), finite(v.Float())
	}
	return 0, false
}

func stringList(v reflect.Value) ([]string, bool) {
	if v.Kind() == reflect.String {
		return []string{v.String()}, true
	}
	if v.Kind() != reflect.Slice {
		return nil, false
	}
	list := make([]string, v.Len())
	for i := range list {
		s, ok := v.Index(i).Interface().(string)
		if !ok {
			return nil, false
		}
		list[i] = s
	}
	return list, true
}
