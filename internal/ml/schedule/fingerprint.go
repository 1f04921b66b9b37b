package schedule

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/pretrain"
)

// Fingerprint hashes settings and data: pretrain.Sequences, or anything that JSON
// can hold. It must be called inside [ml.Catch].
func Fingerprint(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		var err error
		if s, ok := part.(pretrain.Sequences); ok {
			err = binary.Write(hash, binary.LittleEndian, s.Offsets)
			for _, c := range s.Columns {
				states := make([]byte, len(c.States))
				for i, state := range c.States {
					states[i] = byte(state)
				}
				for _, array := range []any{c.IDs, c.Values, states} {
					err = errors.Join(err, binary.Write(hash, binary.LittleEndian, array))
				}
			}
		} else {
			err = json.NewEncoder(hash).Encode(part)
		}
		if err != nil {
			ml.Fail("%w", err)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}
