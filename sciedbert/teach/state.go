package teach

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
)

// State is all that a question holds, for an app that keeps it in tables of its own.
type State struct {
	Spec Spec `json:"spec"`
	// Answers and Marks are in order of their ids. A mark may be off the spec's scale, if that has changed.
	Answers []Answer `json:"answers"`
	Marks   []Mark   `json:"marks"`
}

// State returns a copy of the question's.
func (q *Question) State() State {
	q.mu.Lock()
	defer q.mu.Unlock()
	marks := lists.Map(
		slices.Sorted(maps.Keys(q.marks)),
		func(id string) Mark { return Mark{ID: id, Score: q.marks[id]} },
	)
	return State{Spec: q.spec.clone(), Answers: q.answers(), Marks: marks}
}

// Restore returns the question that has a state, whose answers and marks may be in any order.
func (b *Base) Restore(s State) (*Question, error) {
	q, err := b.NewQuestion(s.Spec)
	if err != nil {
		return nil, err
	}
	if err := q.Add(context.Background(), s.Answers...); err != nil {
		return nil, err
	}
	for _, m := range s.Marks {
		if _, isKnown := q.texts[m.ID]; !isKnown {
			return nil, noAnswer(m.ID)
		}
		q.marks[m.ID] = canonical(m.Score)
	}
	return q, nil
}

// stateFormat is the version of what [Question.MarshalBinary] writes.
const stateFormat = 1

// storedState is written as JSON under gzip, whose checksum finds any damage.
type storedState struct {
	Format int `json:"format"`
	State
}

// MarshalBinary returns the question's state, for [Base.OpenQuestion]. It holds the students' text and no encoder, so
// any base can open it, as can any later edscore.
func (q *Question) MarshalBinary() ([]byte, error) {
	var stored bytes.Buffer
	packer := gzip.NewWriter(&stored)
	err := json.NewEncoder(packer).Encode(storedState{Format: stateFormat, State: q.State()})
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
	return b.Restore(s.State)
}

func unpack(stored []byte) (s storedState, err error) {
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
