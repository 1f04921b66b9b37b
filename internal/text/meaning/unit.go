package meaning

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// dimension has the powers of length, mass, time, current and amount, and then of what has no other unit here.
type dimension [9]int8

// unit is a size in SI units.
type unit struct {
	dimension
	size float64
}

// namedUnit is one that has a symbol. The first of each dimension is the one that quantities are written in.
type namedUnit struct {
	symbol, names string
	unit
	takesPrefix bool
}

var namedUnits = []namedUnit{
	{"m", "meter metre", unit{dimension{1}, 1}, true},
	{"kg", "kilo Kg KG", unit{dimension{0, 1}, 1}, false},
	{"g", "gram", unit{dimension{0, 1}, 1e-3}, true},
	{"s", "second sec", unit{dimension{0, 0, 1}, 1}, true},
	{"min", "minute", unit{dimension{0, 0, 1}, 60}, false},
	{"h", "hour hr", unit{dimension{0, 0, 1}, 3600}, false},
	{"A", "amp ampere", unit{dimension{0, 0, 0, 1}, 1}, true},
	{"mol", "mole", unit{dimension{0, 0, 0, 0, 1}, 1}, true},
	{"N", "newton n", unit{dimension{1, 1, -2}, 1}, true},
	{"J", "joule j", unit{dimension{2, 1, -2}, 1}, true},
	{"W", "watt w", unit{dimension{2, 1, -3}, 1}, true},
	{"Pa", "pascal", unit{dimension{-1, 1, -2}, 1}, true},
	{"V", "volt v", unit{dimension{2, 1, -3, -1}, 1}, true},
	{"Ω", "ohm", unit{dimension{2, 1, -3, -2}, 1}, true},
	{"Hz", "hertz hz", unit{dimension{0, 0, -1}, 1}, true},
	{"m3", "", unit{dimension{3}, 1}, false},
	{"L", "liter litre l", unit{dimension{3}, 1e-3}, true},
	{"m2", "", unit{dimension{2}, 1}, false},
	{"m/s", "", unit{dimension{1, 0, -1}, 1}, false},
	{"kph", "", unit{dimension{1, 0, -1}, 1 / 3.6}, false},
	{"m/s2", "", unit{dimension{1, 0, -2}, 1}, false},
	{"kg/m3", "", unit{dimension{-3, 1}, 1}, false},
	{"°C", "C celsius ℃ °c", unit{dimension{5: 1}, 1}, false},
	{"°F", "F fahrenheit ℉ °f", unit{dimension{6: 1}, 1}, false},
	{"K", "kelvin", unit{dimension{7: 1}, 1}, false},
	{"%", "percent", unit{dimension{8: 1}, 1}, false},
}

var prefixes = map[string]float64{
	"G": 1e9, "M": 1e6, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "n": 1e-9,
	"giga": 1e9, "mega": 1e6, "kilo": 1e3, "centi": 0.01, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9,
}

// units has each way to write one. Those of over two letters are in lower case.
var units = func() map[string]unit {
	all := map[string]unit{}
	for _, u := range namedUnits {
		for _, name := range append(strings.Fields(u.names), u.symbol) {
			all[name] = u.unit
			for prefix, size := range prefixes {
				// A name takes a prefix that is a word, and a symbol one that is a letter.
				isName := len(name) > 2 && name != u.symbol
				if u.takesPrefix && isName == (len(prefix) > 2) {
					all[prefix+name] = unit{u.dimension, u.size * size}
				}
			}
		}
	}
	return all
}()

// name returns the symbol in which quantities of its dimension are written.
func (u unit) name() string {
	for _, named := range namedUnits {
		if named.dimension == u.dimension {
			return named.symbol
		}
	}
	var factors []string
	for i, power := range u.dimension {
		if power != 0 {
			factors = append(
				factors,
				fmt.Sprint([...]string{"m", "kg", "s", "A", "mol", "°C", "°F", "K", "%"}[i], "^", power),
			)
		}
	}
	return strings.Join(factors, "·")
}

// factor matches one unit of a product: what joins it to the last, its name, and its power.
var factor = regexp.MustCompile(
	`^( per | ?/ ?|[·*]| ?)(?:degrees? |° )?(°?\pL+|[%℃℉])(\^-?[1-4]|[23²³]| squared| cubed)?`,
)

var powers = map[string]int8{"": 1, "²": 2, "³": 3, " squared": 2, " cubed": 3}

// readUnit returns the unit that a text begins with, such as "m/s^2", and its length. That is 0 if there is none.
func readUnit(text string) (product unit, length int) {
	product.size = 1
	for {
		parts := factor.FindStringSubmatch(text[length:])
		if parts == nil {
			return product, length
		}
		joiner := strings.TrimSpace(parts[1])
		u, isKnown := findUnit(parts[2])
		if isFirst := length == 0; !isKnown || isFirst != (joiner == "") {
			return product, length
		}
		power, isNamed := powers[parts[3]]
		if !isNamed {
			written, _ := strconv.ParseInt(strings.TrimPrefix(parts[3], "^"), 10, 8)
			power = int8(written)
		}
		if joiner == "/" || joiner == "per" {
			power = -power
		}
		for i := range product.dimension {
			product.dimension[i] += power * u.dimension[i]
		}
		product.size *= math.Pow(u.size, float64(power))
		length += len(parts[0])
	}
}

// findUnit keeps to the case of a symbol, since mN is not MN. A name may be in any case, and plural.
func findUnit(typed string) (unit, bool) {
	if u, isKnown := units[typed]; isKnown || len(typed) <= 2 {
		return u, isKnown
	}
	lower := strings.ToLower(typed)
	if u, isKnown := units[lower]; isKnown {
		return u, true
	}
	u, isKnown := units[strings.TrimSuffix(lower, "s")]
	return u, isKnown && (len(lower) > 3 || lower == "hrs" || lower == "kgs")
}
