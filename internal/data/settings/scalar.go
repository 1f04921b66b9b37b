package settings

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[\d_]`)
	notFinite   = regexp.MustCompile(`^(?i)[-+]?\.(nan|inf)$`)
)

// naturalType is the type that a node has when it is decoded into an any.
func (n *node) naturalType() reflect.Type {
	switch {
	case n.kind == mapping:
		return reflect.TypeFor[map[string]any]()
	case n.kind == list:
		return reflect.TypeFor[[]any]()
	case n.quoted:
		return reflect.TypeFor[string]()
	case strings.EqualFold(n.text, "true"), strings.EqualFold(n.text, "false"):
		return reflect.TypeFor[bool]()
	case decimal.MatchString(n.text) && !strings.ContainsAny(n.text, ".eE"):
		return reflect.TypeFor[int]()
	case decimal.MatchString(n.text), notFinite.MatchString(n.text):
		return reflect.TypeFor[float64]()
	}
	return reflect.TypeFor[string]()
}

func decodeScalar(n *node, v reflect.Value, key string) error {
	switch {
	case n.kind != scalar:
		return n.mismatch(key, "one value")
	case v.Type() == reflect.TypeFor[time.Duration]():
		return decodeDuration(n, v, key)
	case v.Kind() == reflect.String:
		v.SetString(n.text)
		return nil
	case v.Kind() == reflect.Bool:
		return decodeBool(n, v, key)
	case v.CanInt(), v.CanUint(), v.CanFloat():
		return decodeNumber(n, v, key)
	}
	return n.errorf("%s can't be set from a file", key)
}

func decodeDuration(n *node, v reflect.Value, key string) error {
	d, err := time.ParseDuration(n.text)
	if err != nil {
		return n.mismatch(key, "a duration with its unit, such as 90s, 10m or 2h")
	}
	v.SetInt(int64(d))
	return nil
}

func decodeBool(n *node, v reflect.Value, key string) error {
	switch strings.ToLower(n.text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return n.mismatch(key, "true or false")
	}
	return nil
}

func decodeNumber(n *node, v reflect.Value, key string) error {
	if !decimal.MatchString(n.text) {
		return n.mismatch(key, "a finite number such as 12 or 0.5")
	}
	if leadingZero.MatchString(n.text) {
		const fix = "drop the leading zero, or put text in quotes"
		return n.errorf("%s is %s, which YAML reads as octal; %s", key, n.text, fix)
	}
	outOfRange := n.errorf("%s is %s, which is out of range", key, n.text)
	text := strings.TrimPrefix(strings.ReplaceAll(n.text, "_", ""), "+")
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return outOfRange
	case !v.CanFloat() && x != math.Trunc(x):
		return n.mismatch(key, "a whole number")
	case v.CanUint() && x < 0:
		return n.mismatch(key, "a whole number from 0 up")
	}
	// 1e3 and 3.0 are whole numbers too. A larger one than a float holds exactly, such as a seed, keeps its digits.
	if !v.CanFloat() && math.Abs(x) < 1<<53 {
		text = strconv.FormatInt(int64(x), 10)
	}
	if err := setNumber(v, text); err != nil {
		return outOfRange
	}
	return nil
}

// setNumber parses text as a number of v's own type and size.
func setNumber(v reflect.Value, text string) error {
	bits := v.Type().Bits()
	switch {
	case v.CanInt():
		i, err := strconv.ParseInt(text, 10, bits)
		v.SetInt(i)
		return err
	case v.CanUint():
		u, err := strconv.ParseUint(text, 10, bits)
		v.SetUint(u)
		return err
	default:
		x, err := strconv.ParseFloat(text, bits)
		v.SetFloat(x)
		return err
	}
}
