package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"
)

// decode reads a body of JSON. It refuses an unknown field, which is likelier a misspelling than harmless.
func (x *exchange) decode(limit int64, into any) error {
	const copies = 8 // as it is read, decoded, converted and perhaps sent back
	body, err := x.limitBody(limit, &x.memory, copies)
	if err != nil {
		return err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	if err != nil {
		return bodyProblem(err)
	}
	if err := x.makeRoomFor(text, limit); err != nil {
		return err
	}
	if !utf8.Valid(text) {
		return badRequest.because("the body is not in UTF-8, as JSON must be")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return jsonProblem(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return badRequest.because("more follows the body's JSON object; send one object")
	}
	return nil
}

// makeRoomFor takes the memory for a body's values, which may be far more than its bytes.
func (x *exchange) makeRoomFor(body []byte, limit int64) error {
	const (
		objectSize, keySize = 600, 50
		// shortestObject is fewer bytes than any answer, interaction or candidate takes.
		shortestObject = 8
	)
	var objects, items, keys int64
	inString := false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{':
			objects++
		case c == ',':
			items++
		case c == ':':
			keys++
		}
	}
	// The commas between keys are not between a list's items, any of which may get an object's room.
	objects = max(objects, items-keys+objects)
	if most := limit / shortestObject; objects > most {
		return tooMany(int(most), "objects and items of JSON")
	}
	return x.memory.take(objectSize*objects + keySize*keys)
}

func jsonProblem(err error) error {
	if errors.Is(err, io.EOF) {
		return badRequest.because("the body is empty; /openapi.json says what it should hold")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return badRequest.because("the body is not JSON at byte %d: %v", syntax.Offset, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(wrong.Field, "the body")
		return badRequest.because("%s can't be a JSON %s; /openapi.json gives its type", field, wrong.Value)
	}
	if moment, ok := errors.AsType[*time.ParseError](err); ok {
		return badRequest.because("%.40q is not a time such as 2026-03-01T09:30:00Z, with its zone", moment.Value)
	}
	message := strings.TrimPrefix(err.Error(), "json: ")
	return badRequest.because("%s; /openapi.json says what the body should hold", message)
}
