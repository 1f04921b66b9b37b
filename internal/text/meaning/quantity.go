package meaning

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// quantity is a number with its unit, and where it is in a text.
type quantity struct {
	// value is in the unit that unit names, which is the same for all the quantities of a dimension.
	value       float64
	unit, typed string
	start, end  int
}

// number rounds the value, so that 0.05 × 1000 is 50.
func (q quantity) number() string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(q.value, 'g', 9, 64), 64)
	if size := math.Abs(rounded); size != 0 && (size < 1e-6 || size >= 1e12) {
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// String is the same for equal quantities.
func (q quantity) String() string { return strings.TrimSpace(q.number() + " " + q.unit) }

func (q quantity) fact() uint32 { return tfidf.Hash("quantity " + q.String()) }

var numberWords = func() map[string]float64 {
	values := map[string]float64{}
	small := `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
		seventeen eighteen nineteen`
	for i, name := range strings.Fields(small) {
		values[name] = float64(i)
	}
	for i, name := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		values[name] = float64(20 + 10*i)
	}
	return values
}()

var (
	multipliers = map[string]float64{"hundred": 100, "thousand": 1e3, "million": 1e6}
	// numeral matches the digits, a power of ten in either notation, and a denominator.
	numeral = regexp.MustCompile(`^(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)` +
		`(?:[eE]([-+]?\d{1,2})| ?[x×*] ?10\^([-+]?\d{1,2})|/([1-9]\d*)\b)?`)
	// numberStart matches where a number may begin, and the rest of any word that begins there.
	numberStart = regexp.MustCompile(`\.?[\pL\pN]+`)
)

// findQuantities returns those of a text, in order.
func findQuantities(text string) (found []quantity) {
	end := 0
	for _, span := range numberStart.FindAllStringIndex(text, -1) {
		start := span[0]
		if before, _ := utf8.DecodeLastRuneInString(text[:start]); text[start] == '.' && unicode.IsLetter(before) {
			start++ // That is a full stop.
		}
		value, length := readNumber(text[start:])
		if start < end || length == 0 {
			continue
		}
		u, unitLength := readUnit(text[start+length:])
		end = start + length + unitLength
		next, _ := utf8.DecodeRuneInString(text[end:])
		isPronoun := unitLength == 0 && strings.EqualFold(text[start:end], "one")
		if isPronoun || unicode.IsLetter(next) { // as in "2nd"
			continue
		}
		if sign := minusBefore(text[:start]); sign > 0 {
			value, start = -value, start-sign
		}
		found = append(
			found,
			quantity{value: value * u.size, unit: u.name(), typed: text[start:end], start: start, end: end},
		)
	}
	return found
}

// minusBefore returns the length of a minus sign that ends a text, or 0. A dash after a word or a number is none.
func minusBefore(text string) int {
	sign, length := utf8.DecodeLastRuneInString(text)
	before, _ := utf8.DecodeLastRuneInString(text[:len(text)-length])
	if (sign == '-' || sign == '−') && !unicode.IsLetter(before) && !unicode.IsDigit(before) {
		return length
	}
	return 0
}

// readNumber returns the number that a text begins with, and its length. That is 0 if there is none.
func readNumber(text string) (value float64, length int) {
	if text[0] != '.' && (text[0] < '0' || text[0] > '9') {
		return readNumberWords(text)
	}
	parts := numeral.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(parts[1], ",", "")+"e"+cmp.Or(parts[2], parts[3], "0"), 64)
	denominator, _ := strconv.ParseFloat(cmp.Or(parts[4], "1"), 64)
	if err != nil {
		return 0, 0
	}
	return value / denominator, len(parts[0])
}

// readNumberWords reads one such as "two hundred fifty-five".
func readNumberWords(text string) (value float64, length int) {
	room := math.Inf(1) // What comes next must be smaller than this.
	for at := 0; ; at = length + 1 {
		name := strings.ToLower(leadingLetters(text[at:]))
		if x, isNumber := numberWords[name]; isNumber && x < room {
			value += x
			room = 0
			if x >= 20 {
				room = 10
			}
		} else if times := multipliers[name]; value > 0 && value < times {
			value *= times
			room = times
		} else {
			return value, length
		}
		length = at + len(name)
		if length >= len(text) || text[length] != ' ' && text[length] != '-' {
			return value, length
		}
	}
}

func leadingLetters(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))]
}

func respellQuantities(text string) string {
	var respelled strings.Builder
	end := 0
	for _, q := range findQuantities(text) {
		respelled.WriteString(text[end:q.start] + q.String())
		end = q.end
	}
	return respelled.String() + text[end:]
}

// HasUnit reports whether a text has a number with a unit.
func HasUnit(text string) bool {
	return slices.ContainsFunc(findQuantities(text), func(q quantity) bool { return q.unit != "" })
}
