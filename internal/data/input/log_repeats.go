package input

import (
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/edscore-go/edscore/internal/message"
)

// mostRemembered bounds the memory for counting a log's repeated rows.
var mostRemembered = 1 << 17

// repeats finds the rows of a log that are the same as an earlier one, by their hashes.
// To drop them it remembers every row. To count them, it remembers an ever smaller sample of a large log.
type repeats struct {
	drop bool
	seen map[uint64]struct{}
	// The sample is the hashes that have none of the bits of mask, so each stands for mask+1 rows.
	mask uint64
	// previous is the hash of the row above, which is compared whether or not it is in the sample.
	previous uint64

	// count leaves out the repeats that may be retries. first is the place of the first that it includes.
	count     int
	estimated bool
	first     message.Private
}

func newRepeats(drop bool) *repeats { return &repeats{drop: drop, seen: map[uint64]struct{}{}} }

// add notes the current row, and says whether it was found to repeat an earlier one.
func (r *repeats) add(t *boundTable, f *logFields) bool {
	hash := t.Fingerprint()
	if f.fileStudent != "" {
		hash += xxhash.Sum64String(f.fileStudent)
	}
	if hash == r.previous {
		r.record(t, f, 1)
		return true
	}
	r.previous = hash
	if hash&r.mask != 0 {
		return false
	}
	isNew := r.remember(hash)
	if isNew {
		return false
	}
	r.record(t, f, int(r.mask)+1)
	return true
}

// remember adds a hash to the sample, and says whether it is new. It halves a sample that has grown too large.
func (r *repeats) remember(hash uint64) bool {
	before := len(r.seen)
	r.seen[hash] = struct{}{}
	isNew := len(r.seen) > before
	if !r.drop && len(r.seen) > mostRemembered {
		r.mask = r.mask<<1 | 1
		maps.DeleteFunc(r.seen, func(hash uint64, _ struct{}) bool { return hash&r.mask != 0 })
	}
	return isNew
}

// record counts the current row as so many repeats. Without a time of day it is not counted,
// since a student who tries again and does the same leaves just such a row.
func (r *repeats) record(t *boundTable, f *logFields, rows int) {
	if r.drop {
		return
	}
	at, _ := t.Time(f.time.col, f.time.unit) // an error is reported when the row is read
	if at.IsZero() || t.Midnight(at) {
		return
	}
	r.count += rows
	if rows > 1 {
		r.estimated = true
	}
	if r.first == "" {
		r.first = t.here()
	}
}

func (r *repeats) warn(s *summarizer, table string) {
	if r.count == 0 {
		return
	}
	about := ""
	if r.estimated {
		about = "about "
	}
	s.warn("%s%d rows repeat an earlier row, such as %s; "+
		"set data.%[4]s.duplicates: first to drop them, or all if they are real", about, r.count, r.first, table)
}
