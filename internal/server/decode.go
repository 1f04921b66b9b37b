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
)

// limitBody makes reading the body fail past a limit. A body that declares a greater length is refused unread.
func (x *exchange) limitBody(limit int64) error {
	if x.request.ContentLength > limit {
		return bodyProblem(&http.MaxBytesError{Limit: limit})
	}
	x.request.Body = http.MaxBytesReader(x.ResponseWriter, x.request.Body, limit)
	return nil
}

// bodyProblem explains an error in reading a body.
func bodyProblem(err error) error {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooManyBytes.because("the request is over the limit of %d bytes; %s", large.Limit, sendLess)
	}
	return badRequest.because("the body can't be read: %v", err)
}

// decode reads a body of JSON. It refuses an unknown field, which is likelier a misspelling than harmless.
func (x *exchange) decode(limit int64, into any) error {
	if err := x.limitBody(limit); err != nil {
		return err
	}
	body, err := io.ReadAll(x.request.Body)
	if err != nil {
		return bodyProblem(err)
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
