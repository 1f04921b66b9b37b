package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/data/meter"
)

// A client has readTimeout to send a body, and may pause for stallTimeout.
const (
	readTimeout  = time.Minute
	stallTimeout = 10 * time.Second
)

// limitBody makes reading the body fail past a limit, and has take hear of what arrives. A body that declares a greater
// length is refused unread.
func (x *exchange) limitBody(limit int64, take meter.Meter) error {
	if x.request.ContentLength > limit {
		return bodyProblem(&http.MaxBytesError{Limit: limit})
	}
	x.request.Body = &watchedBody{
		ReadCloser: http.MaxBytesReader(x.ResponseWriter, x.request.Body, limit),
		connection: http.NewResponseController(x.ResponseWriter),
		take:       take,
		due:        time.Now().Add(readTimeout),
	}
	return nil
}

type watchedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	take       meter.Meter
	due        time.Time
	err        error
}

func (b *watchedBody) Read(p []byte) (n int, _ error) {
	if b.err != nil { // A deadline that is set after the end would cancel the request.
		return 0, b.err
	}
	_ = b.connection.SetReadDeadline(time.Now().Add(min(stallTimeout, time.Until(b.due)))) // A recorder has none.
	n, b.err = b.ReadCloser.Read(p)
	b.err = cmp.Or(b.take(int64(n)), b.err)
	return n, b.err
}

// bodyProblem explains an error in reading a body.
func bodyProblem(err error) error {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooManyBytes.because("the request is over the limit of %d bytes; %s", large.Limit, sendLess)
	}
	return badRequest.because("the body can't be read: %v", err)
}

// decode reads a body of JSON. It refuses an unknown field, which is likelier a misspelling than harmless.
func (x *exchange) decode(limit int64, into any) error {
	const copies = 8 // as it is read, decoded, converted and perhaps sent back
	if err := x.limitBody(limit, func(bytes int64) error { return x.memory.take(copies * bytes) }); err != nil {
		return err
	}
	body, err := io.ReadAll(x.request.Body)
	if err != nil {
		return bodyProblem(err)
	}
	if err := x.makeRoomFor(body, limit); err != nil {
		return err
	}
	if len(body) > quickBody {
		if err := x.decoding.Acquire(x.request.Context(), 1); err != nil {
			return err
		}
		defer x.decoding.Release(1)
	}
	if !utf8.Valid(body) {
		return badRequest.because("the body is not in UTF-8, as JSON must be")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return jsonProblem(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return badRequest.because("more follows the body's JSON object; send one object")
	}
	return nil
}

// quickBody is the most bytes of JSON that are decoded without waiting for a turn.
const quickBody = 16 << 10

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
