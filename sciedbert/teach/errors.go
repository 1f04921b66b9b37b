package teach

import (
	"errors"
	"fmt"
)

// A call that is refused changes nothing. Its error wraps one of these.
var (
	// ErrInvalid is for a spec, an answer, a mark or a state that a question can't take, or a call that it can't
	// answer.
	ErrInvalid = errors.New("invalid")
	// ErrNoAnswer is for an id that the question has no answer for.
	ErrNoAnswer = errors.New("no such answer")
)

// refusal is an error with its own words.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func invalid(format string, args ...any) error {
	return refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

func noAnswer(id string) error {
	return refusal{ErrNoAnswer, fmt.Sprintf("the question has no answer with the id %.40q", id)}
}
