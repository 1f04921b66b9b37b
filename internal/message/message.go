// Package message words a warning twice: in full for whoever has the files, and without its private parts for a
// report that is passed on.
package message

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/lists"
)

// Private is a part of a message that may identify a student: an id, a file's name, or what a cell holds.
type Private string

// Message is some text in both its forms.
type Message struct {
	Full   string `json:"full"`
	Public string `json:"public"`
}

// New formats a message. An argument may be [Private], or itself a Message.
func New(format string, args ...any) Message {
	public := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Private:
			public[i] = "…"
		case Message:
			public[i] = arg.Public
		default:
			public[i] = arg
		}
	}
	return Message{Full: fmt.Sprintf(format, args...), Public: fmt.Sprintf(format, public...)}
}

// String returns the full form.
func (m Message) String() string { return m.Full }

// A Form is one of the two ways to word a message.
type Form func(Message) string

// Full keeps the private parts.
func Full(m Message) string { return m.Full }

// Public leaves out the private parts.
func Public(m Message) string { return m.Public }

// All words each of some messages. It passes over one that reads as an earlier one does, and is never nil.
func All(messages []Message, form Form) []string {
	texts := []string{}
	for _, m := range messages {
		texts = lists.AppendNew(texts, form(m))
	}
	return texts
}
