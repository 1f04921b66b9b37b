package table

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// formatterFor gives the function that spells a column's values as a text table would.
func formatterFor(t parquet.Type) func(parquet.Value) string {
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.TimestampType:
		layout := "2006-01-02T15:04:05.999999999"
		if l.IsAdjustedToUTC {
			layout += "Z"
		}
		unit := l.Unit.Value.Duration()
		return func(v parquet.Value) string {
			return unixTime(v.Int64(), unit).Format(layout)
		}
	case *format.TimeType:
		unit := l.Unit.Value.Duration()
		return func(v parquet.Value) string {
			return time.Time{}.Add(time.Duration(v.Int64()) * unit).Format("15:04:05.999999999")
		}
	case *format.DateType:
		return func(v parquet.Value) string {
			return unixTime(int64(v.Int32()), day).Format(time.DateOnly)
		}
	case *format.DecimalType:
		const mostDecimals = 76 // as many as 256 bits hold
		scale := int(min(max(l.Scale, 0), mostDecimals))
		return func(v parquet.Value) string { return formatDecimal(v, scale) }
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 64 {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		}
		if !l.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }
		}
	case *format.UUIDType:
		return func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	}
	return formatPlain
}

func formatPlain(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Float:
		return strings.TrimPrefix(strconv.FormatFloat(float64(v.Float()), 'f', -1, 32), "NaN")
	case parquet.Double:
		return strings.TrimPrefix(FormatNumber(v.Double()), "NaN")
	case parquet.Int96: // Spark's timestamps: nanoseconds, then a Julian day
		const julianEpoch = 2440588
		words := v.Int96()
		days := int64(words[2]) - julianEpoch
		sinceMidnight := time.Duration(words[1])<<32 | time.Duration(words[0])
		return unixTime(days, day).Add(sinceMidnight).Format(time.RFC3339Nano)
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if !utf8.Valid(v.ByteArray()) {
			return fmt.Sprintf("%x", v.ByteArray())
		}
		return string(v.ByteArray())
	default:
		return v.String()
	}
}

func formatDecimal(v parquet.Value, scale int) string {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default: // big-endian two's complement
		b := v.ByteArray()
		n.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	text := new(big.Rat).SetFrac(n, divisor).FloatString(scale)
	if scale > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// halfFloats says of each column whether it holds float16, which the library gives as two bytes.
func halfFloats(file *parquet.File) (halves []bool) {
	for _, element := range file.Metadata().Schema {
		if element.Type.Valid && element.NumChildren.V == 0 {
			_, half := element.LogicalType.Value.(*format.Float16Type)
			halves = append(halves, half)
		}
	}
	return halves
}

// formatHalf gives the shortest number that rounds to a float16: 0.1, and not 0.099975586.
func formatHalf(v parquet.Value) string {
	half := float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray()))
	if half.IsNaN() {
		return ""
	}
	exact := float64(half.Float32())
	for decimals := range 9 {
		text := strconv.FormatFloat(exact, 'f', decimals, 64)
		if x, _ := strconv.ParseFloat(text, 32); float16.Fromfloat32(float32(x)) == half {
			return text
		}
	}
	return FormatNumber(exact)
}
