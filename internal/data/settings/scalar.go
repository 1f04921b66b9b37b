package settings

import (
	"fmt"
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

// naturalType is the type of a scalar that is decoded into an any.
func (n *node) naturalType() reflect.Type {
	switch {
	case n.quoted:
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
	if n.kind != scalar {
		return n.mismatch(key, "one value")
	}
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(n.text)
		if err != nil {
			return n.mismatch(key, "a duration with its unit, such as 90s, 10m or 2h")
		}
		v.SetInt(int64(d))
	case v.Kind() == reflect.String:
		v.SetString(n.text)
	case v.Kind() == reflect.Bool:
		switch strings.ToLower(n.text) {
		case "true", "yes", "on":
			v.SetBool(true)
		case "false", "no", "off":
			v.SetBool(false)
		default:
			return n.mismatch(key, "true or false")
		}
	case v.CanInt(), v.CanUint(), v.CanFloat():
		return decodeNumber(n, v, key)
	default:
		return fmt.Errorf("%s: %s can't be set from a file", n.where, key)
	}
	return nil
}

func decodeNumber(n *node, v reflect.Value, key string) error {
	if !decimal.MatchString(n.text) {
		return n.mismatch(key, "a finite number such as 12 or 0.5")
	}
	if leadingZero.MatchString(n.text) {
		return fmt.Errorf("%s: %s is %s, which YAML reads as octal; drop the leading zero, or put text in quotes", n.where, key, n.text)
	}
	text := strings.TrimPrefix(strings.ReplaceAll(n.text, "_", ""), "+")
	f, err := strconv.ParseFloat(text, 64)
	if !v.CanFloat() && err == nil {
		if f != math.Trunc(f) {
			return n.mismatch(key, "a whole number")
		}
		if math.Abs(f) < 1<<53 {
			text = strconv.FormatInt(int64(f), 10) // 1e3 and 3.0 are whole
		}
	}
	switch {
	case err != nil:
	case v.CanFloat():
		f, err = strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
	case v.CanInt():
		var i int64
		i, err = strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(i)
	case f < 0:
		return n.mismatch(key, "a whole number from 0 up")
	default:
		var u uint64
		u, err = strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(u)
	}
	if err != nil {
		return fmt.Errorf("%s: %s is %s, which is out of range", n.where, key, n.text)
	}
	return nil
}
