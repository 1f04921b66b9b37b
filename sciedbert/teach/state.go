package teach

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
)

// stateFormat is the version of what [Question.MarshalBinary] writes.
const stateFormat = 1

// state is a question as it is stored: JSON, under gzip, whose checksum finds any damage.
type state struct {
	Format  int      `json:"format"`
	Spec    Spec     `json:"spec"`
	Answers []Answer `json:"answers"`
	// Marks are by the answers' ids. Some may be off the spec's scale.
	Marks map[string]string `json:"marks"`
}

// MarshalBinary returns the question's spec, answers and marks, for [Base.OpenQuestion]. It holds the students' text
// and no encoder, so any base can open it, as can any later edscore.
func (q *Question) MarshalBinary() ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var stored bytes.Buffer
	packer := gzip.NewWriter(&stored)
	err := json.NewEncoder(packer).Encode(state{Format: stateFormat, Spec: q.spec, Answers: q.answers(), Marks: q.marks})
	err = cmp.Or(err, packer.Close())
	return stored.Bytes(), err
}

// OpenQuestion returns the question that [Question.MarshalBinary] stored.
func (b *Base) OpenQuestion(stored []byte) (*Question, error) {
	s, err := unpack(stored)
	switch {
	case s.Format > stateFormat:
		return nil, invalid("the question was stored in format %d, which needs a later edscore", s.Format)
	case err != nil:
		return nil, invalid("this is not a stored question, or it is damaged: %v", err)
	case s.Format < 1:
		return nil, invalid("this is not a stored question: it has no format")
	}
	q, err := b.NewQuestion(s.Spec)
	if err != nil {
		return nil, err
	}
	if err := q.Add(context.Background(), s.Answers...); err != nil {
		return nil, err
	}
	for id, mark := range s.Marks {
		if _, isKnown := q.texts[id]; !isKnown {
			return nil, invalid("the stored question has a mark for %.40q, and no such answer", id)
		}
		q.marks[id] = mark
	}
	return q, nil
}

func unpack(stored []byte) (s state, err error) {
	const longest = 8 * mostBytes // JSON can take six bytes for one of a text.
	unpacker, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return s, err
	}
	text, err := io.ReadAll(io.LimitReader(unpacker, longest))
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(text, &s)
	return s, err
}
