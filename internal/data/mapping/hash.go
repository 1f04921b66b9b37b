package mapping

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// hashFormat spells a hash among the values of data.where.
const hashFormat = "#%016x"

// HashCell returns the hash by which data.where matches a cell.
func HashCell(cell string) uint64 { return xxhash.Sum64String(Normalize(cell)) }

// HashValue is [HashCell] for a value of data.where, which may be spelled as a hash already.
func HashValue(value string) (hash uint64) {
	_, err := fmt.Sscanf(value, hashFormat, &hash)
	if err == nil && value == fmt.Sprintf(hashFormat, hash) {
		return hash
	}
	return HashCell(strings.TrimSpace(value))
}

// Normalize makes cells equal that differ only in case, in their decimal mark, or as 1 and 1.00 do.
func Normalize(cell string) string {
	const digits = "0123456789"
	mark := strings.IndexAny(cell, ".,")
	if mark < 1 {
		return strings.ToLower(cell)
	}
	whole := cell[:mark]
	fraction := cell[mark+1:]
	switch {
	case strings.Trim(whole, "-"+digits) != "", strings.Trim(fraction, digits) != "":
		return strings.ToLower(cell)
	case strings.Trim(fraction, "0") == "":
		return whole
	}
	return whole + "." + fraction
}
