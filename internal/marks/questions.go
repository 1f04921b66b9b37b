package marks

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// Names lists the questions, in order.
func (s *Store) Names(ctx context.Context) (names []string, err error) {
	var name string
	keep := func() { names = append(names, name) }
	err = s.each(ctx, sqlOf("SELECT name FROM questions ORDER BY name"), []any{&name}, keep)
	return names, err
}

// Size counts the bytes in the texts of a question's answers.
func (s *Store) Size(ctx context.Context, name string) (bytes int64, err error) {
	query := sqlOf("SELECT coalesce(sum(octet_length(text)), 0) FROM answers WHERE question = ?", name)
	err = s.each(ctx, query, []any{&bytes}, func() {})
	return bytes, err
}

// noteHeld counts text that the open questions have gained. When there may be too much, all are read afresh.
func (s *Store) noteHeld(bytes int) {
	const mostHeld = 64 << 20
	if s.held.Add(int64(bytes)) > mostHeld {
		s.held.Store(0)
		s.open.Purge()
	}
}

// lock returns the function that unlocks a question.
func (s *Store) lock(name string) func() {
	own := &s.locks[xxhash.Sum64String(name)%uint64(len(s.locks))]
	own.Lock()
	return own.Unlock
}

// View calls use on a question, which it must not change.
func (s *Store) View(ctx context.Context, name string, use func(*teach.Question) error) error {
	defer s.lock(name)()
	q, err := s.load(ctx, name)
	if err != nil {
		return err
	}
	return use(q)
}

// load reads a question from the file, unless it is open.
func (s *Store) load(ctx context.Context, name string) (*teach.Question, error) {
	if q, isOpen := s.open.Get(name); isOpen {
		return q, nil
	}
	var encoded []byte
	query := sqlOf("SELECT spec FROM questions WHERE name = ?", name)
	if err := s.each(ctx, query, []any{&encoded}, func() {}); err != nil {
		return nil, err
	}
	if encoded == nil {
		return nil, ErrNoQuestion
	}
	var state teach.State
	if err := json.Unmarshal(encoded, &state.Spec); err != nil {
		return nil, err
	}

	var a teach.Answer
	var mark sql.NullString
	query = sqlOf("SELECT id, text, mark FROM answers WHERE question = ?", name)
	err := s.each(ctx, query, []any{&a.ID, &a.Text, &mark}, func() {
		state.Answers = append(state.Answers, a)
		s.noteHeld(len(a.ID) + len(a.Text))
		if mark.Valid {
			state.Marks = append(state.Marks, teach.Mark{ID: a.ID, Score: mark.String})
		}
	})
	if err != nil {
		return nil, err
	}
	q, err := s.base.Restore(state)
	if err == nil {
		s.open.Add(name, q)
	}
	return q, err
}

// change has a question take a change, and then records that. It is on the disk by the time that change returns.
func (s *Store) change(ctx context.Context, name string, apply func(*teach.Question) error, record ...statement) error {
	return s.View(ctx, name, func(q *teach.Question) error { return s.record(ctx, name, apply(q), record...) })
}

// record commits a change that a question has taken, unless it refused it.
func (s *Store) record(ctx context.Context, name string, refusal error, statements ...statement) error {
	if refusal != nil {
		return refusal
	}
	err := s.commit(ctx, statements...)
	if err != nil {
		s.open.Remove(name)
	}
	return err
}

// Put makes a question, or changes the spec of one.
func (s *Store) Put(ctx context.Context, name string, spec teach.Spec) error {
	defer s.lock(name)()
	q, err := s.load(ctx, name)
	switch {
	case errors.Is(err, ErrNoQuestion):
		_, err = s.base.NewQuestion(spec)
	case err == nil:
		err = q.SetSpec(spec)
	}
	encoded, encodeErr := json.Marshal(spec)
	const upsert = "INSERT INTO questions VALUES (?, ?) ON CONFLICT DO UPDATE SET spec = excluded.spec"
	return s.record(ctx, name, cmp.Or(err, encodeErr), sqlOf(upsert, name, string(encoded)))
}

// Delete removes a question, with its answers and marks.
func (s *Store) Delete(ctx context.Context, name string) error {
	forget := func(*teach.Question) error {
		s.open.Remove(name)
		return nil
	}
	return s.change(ctx, name, forget, sqlOf("DELETE FROM questions WHERE name = ?", name))
}

// Answer is an answer with any cells of the row that it had in a file, each after its column's name.
type Answer struct {
	teach.Answer
	Cells [][2]string `json:"cells,omitempty"`
}

// mostCellBytes bounds the cells of a question's answers.
const mostCellBytes = 32 << 20

// ErrTooManyCells is the error for answers whose rows are over the limit.
var ErrTooManyCells = fmt.Errorf("the cells of a question's answers may have %d bytes in all", mostCellBytes)

// Add is [teach.Question.Add].
func (s *Store) Add(ctx context.Context, name string, answers []Answer) error {
	const upsert = "INSERT INTO answers VALUES (?, ?, ?, NULL, ?) " +
		"ON CONFLICT DO UPDATE SET text = excluded.text, cells = excluded.cells"
	added := 0
	record := lists.Map(answers, func(a Answer) statement {
		cells, _ := json.Marshal(a.Cells) // Strings can always be encoded.
		added += len(cells)
		s.noteHeld(len(a.ID) + len(a.Text))
		return sqlOf(upsert, name, a.ID, a.Text, string(cells))
	})
	return s.change(ctx, name, func(q *teach.Question) error {
		var stored int
		query := sqlOf("SELECT coalesce(sum(octet_length(cells)), 0) FROM answers WHERE question = ?", name)
		if err := s.each(ctx, query, []any{&stored}, func() {}); err != nil {
			return err
		}
		if stored+added > mostCellBytes {
			return ErrTooManyCells
		}
		return q.Add(ctx, lists.Map(answers, func(a Answer) teach.Answer { return a.Answer })...)
	}, record...)
}

// WithCells adds to some of a question's answers the cells that they came with.
func (s *Store) WithCells(ctx context.Context, name string, answers []teach.Answer) ([]Answer, error) {
	cells := map[string]string{}
	var id, encoded string
	query := sqlOf("SELECT id, cells FROM answers WHERE question = ?", name)
	err := s.each(ctx, query, []any{&id, &encoded}, func() { cells[id] = encoded })
	whole := make([]Answer, len(answers))
	for i, a := range answers {
		whole[i].Answer = a
		err = cmp.Or(err, json.Unmarshal([]byte(cells[a.ID]), &whole[i].Cells))
	}
	return whole, err
}

// Remove is [teach.Question.Remove].
func (s *Store) Remove(ctx context.Context, name, id string) error {
	record := sqlOf("DELETE FROM answers WHERE question = ? AND id = ?", name, id)
	return s.change(ctx, name, func(q *teach.Question) error { return q.Remove(id) }, record)
}

const setMark = "UPDATE answers SET mark = ? WHERE question = ? AND id = ?"

// Mark is [teach.Question.Mark].
func (s *Store) Mark(ctx context.Context, name string, marks []teach.Mark) error {
	record := lists.Map(marks, func(m teach.Mark) statement { return sqlOf(setMark, m.Score, name, m.ID) })
	return s.change(ctx, name, func(q *teach.Question) error { return q.Mark(ctx, marks...) }, record...)
}

// Unmark is [teach.Question.Unmark].
func (s *Store) Unmark(ctx context.Context, name string, ids ...string) error {
	record := lists.Map(ids, func(id string) statement { return sqlOf(setMark, nil, name, id) })
	return s.change(ctx, name, func(q *teach.Question) error { return q.Unmark(ids...) }, record...)
}
