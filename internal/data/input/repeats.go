package input

import (
	"maps"

	"github.com/cespare/xxhash/v2"
)

// mostRemembered bounds the memory for counting a log's repeated rows.
var mostRemembered = 1 << 17

// repeats finds the rows of a log that are the same as an earlier one, by their hashes.
// To drop them it remembers every row. To count them, it remembers an ever smaller share of a large log.
type repeats struct {
	drop bool
	seen map[uint64]struct{}
	// Only a hash that has none of the bits of skipped is remembered.
	skipped  uint64
	previous uint64

	count     int
	estimated bool
	first     string
}

// drops notes the current row, and says whether to drop it. owner is the student, if the row doesn't name one.
func (r *repeats) drops(t *sheet, owner string) bool {
	hash := t.Fingerprint()
	if owner != "" {
		hash += xxhash.Sum64String(owner)
	}
	previous := r.previous
	r.previous = hash
	switch {
	case hash == previous:
		r.count++
	case hash&r.skipped != 0 || r.remember(hash):
		return false
	default:
		r.count += int(r.skipped) + 1
		r.estimated = r.estimated || r.skipped != 0
	}
	if r.first == "" {
		r.first = t.Place(t.Line())
	}
	return r.drop
}

// remember says whether the hash is new.
func (r *repeats) remember(hash uint64) bool {
	before := len(r.seen)
	r.seen[hash] = struct{}{}
	isNew := len(r.seen) > before
	if !r.drop && len(r.seen) > mostRemembered {
		r.skipped = r.skipped<<1 | 1
		maps.DeleteFunc(r.seen, func(hash uint64, _ struct{}) bool { return hash&r.skipped != 0 })
	}
	return isNew
}

func (r *repeats) review(s *summarizer, table string) {
	if r.count == 0 || r.drop {
		return
	}
	about := ""
	if r.estimated {
		about = "about "
	}
	s.warn("%s%d rows repeat an earlier row in every column, such as %s, and each is counted again; "+
		"set data.%[4]s.duplicates: first to drop them, or all if they are real", about, r.count, r.first, table)
}
