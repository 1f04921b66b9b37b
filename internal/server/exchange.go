package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/sync/semaphore"

	"github.com/edscore-go/edscore/internal/data/meter"
)

// writeTimeout is how long a client may take to read a reply.
const writeTimeout = time.Minute

// An exchange is one request and its reply.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	status  int
	// model is nil until one has been chosen, and rows counts the answers or histories that it was given.
	model *model
	rows  int
	// problem is nil unless the request was refused or failed.
	problem *problem
	// memory is what it has taken, until its reply has been written.
	memory account
	// decoding is the server's.
	decoding *semaphore.Weighted
}

// context ends with the request. Files that are read under it take their memory from the exchange.
func (x *exchange) context() context.Context { return meter.With(x.request.Context(), x.memory.take) }

// WriteHeader notes the status for the log.
func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) reply(status int, contentType string, body []byte) {
	// Scoring a file may take minutes, so the deadline counts from here. A recorder has none to set.
	_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
	x.Header().Set("Content-Type", contentType)
	x.Header().Set("Content-Length", strconv.Itoa(len(body)))
	x.WriteHeader(status)
	_, _ = x.Write(body) // a client that has gone can't be told
}

func (x *exchange) replyJSON(value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	x.reply(http.StatusOK, "application/json", append(body, '\n'))
	return nil
}

// refuse replies with an error.
func (x *exchange) refuse(err error) {
	x.problem = problemOf(err)
	if x.problem.status == http.StatusTooManyRequests {
		x.Header().Set("Retry-After", "1")
	}
	fields := map[string]string{"cause": x.problem.name, "error": x.problem.message}
	body, _ := json.Marshal(fields) // strings can't fail
	x.reply(x.problem.status, "application/json", append(body, '\n'))
}

// log records the exchange. A refusal's message may quote a student, so only its cause is given.
func (x *exchange) log(logger *slog.Logger, route string, took time.Duration) {
	level := slog.LevelInfo
	attrs := []slog.Attr{
		slog.String("route", route),
		slog.Int("status", x.status),
		slog.Float64("ms", float64(took.Microseconds())/1000),
	}
	if x.model != nil {
		attrs = append(attrs,
			slog.String("model", x.model.name),
			slog.String("model_version", x.model.Version),
			slog.Int("rows", x.rows),
		)
	}
	if x.problem != nil {
		level = slog.LevelWarn
		attrs = append(attrs, slog.String("cause", x.problem.name))
	}
	if x.status == http.StatusInternalServerError && x.problem != nil {
		level = slog.LevelError
		attrs = append(attrs, slog.String("error", x.problem.message))
	}
	logger.LogAttrs(x.request.Context(), level, "request", attrs...)
}

// signature begins the JSON of every reply from a model.
type signature struct {
	Model        string `json:"model"`
	ModelVersion string `json:"model_version"`
}

func (x *exchange) signature() signature {
	return signature{Model: x.model.name, ModelVersion: x.model.Version}
}

const csvType = "text/csv; charset=utf-8"

// replyCSV replies with the results for a file, and with a header for each warning about reading it.
func (x *exchange) replyCSV(table []byte, rows int, warnings []string) {
	for _, warning := range warnings {
		x.Header().Add("Edscore-Warning", asciiJSON(warning))
	}
	x.Header().Set("Edscore-Rows", strconv.Itoa(rows))
	x.reply(http.StatusOK, csvType, table)
}

// asciiJSON returns text as a JSON string that a header can hold.
func asciiJSON(text string) string {
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			fmt.Fprintf(&quoted, `\%c`, unit)
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		default:
			quoted.WriteByte(byte(unit))
		}
	}
	return `"` + quoted.String() + `"`
}
