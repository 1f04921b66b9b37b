package schedule

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/pretrain"
)

// Fingerprint hashes settings and data: pretrain.Sequences, what a folder.Content writes, or anything that JSON
// can hold. It must be called inside [panics.Catch].
func Fingerprint(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		var err error
		switch part := part.(type) {
		case pretrain.Sequences:
			err = writeSequences(hash, part)
		case folder.Content:
			err = part(hash)
		default:
			err = json.NewEncoder(hash).Encode(part)
		}
		if err != nil {
			panics.Fail("%w", err)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}

// writeSequences writes the arrays as they are in memory, which is much quicker than JSON.
func writeSequences(w io.Writer, s pretrain.Sequences) error {
	arrays := []any{s.Offsets, s.Stamps}
	for _, column := range s.Columns {
		states := make([]byte, len(column.States))
		for i, state := range column.States {
			states[i] = byte(state)
		}
		arrays = append(arrays, column.IDs, column.Values, states)
	}
	for _, array := range arrays {
		if err := binary.Write(w, binary.LittleEndian, array); err != nil {
			return err
		}
	}
	return nil
}
