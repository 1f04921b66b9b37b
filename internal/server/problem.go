package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// A cause is a kind of error, by the name that programs test.
type cause struct {
	status int
	name   string
}

var (
	badRequest     = cause{http.StatusBadRequest, "bad_request"}
	badFile        = cause{http.StatusBadRequest, "bad_file"}
	unauthorized   = cause{http.StatusUnauthorized, "unauthorized"}
	forbidden      = cause{http.StatusForbidden, "forbidden"}
	noSuchModel    = cause{http.StatusNotFound, "no_such_model"}
	noSuchRoute    = cause{http.StatusNotFound, "no_such_route"}
	noSuchQuestion = cause{http.StatusNotFound, "no_such_question"}
	noSuchAnswer   = cause{http.StatusNotFound, "no_such_answer"}
	wrongMethod    = cause{http.StatusMethodNotAllowed, "wrong_method"}
	tooManyBytes   = cause{http.StatusRequestEntityTooLarge, "too_many_bytes"}
	tooManyRows    = cause{http.StatusRequestEntityTooLarge, "too_many_rows"}
	tooManyAtOnce  = cause{http.StatusTooManyRequests, "too_many_requests"}
	waitedTooLong  = cause{http.StatusTooManyRequests, "waited_too_long"}
	// clientLeft has nginx's status for that, which only the log and the metrics see.
	clientLeft = cause{499, "client_left"}
	failed     = cause{http.StatusInternalServerError, "failed"}
)

// A problem is an error that says how to reply.
type problem struct {
	cause
	message string
}

func (p *problem) Error() string { return p.message }

func (c cause) because(format string, args ...any) *problem {
	return &problem{cause: c, message: fmt.Sprintf(format, args...)}
}

// problemOf takes any error that is no problem to be the server's own fault.
func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if errors.Is(err, context.Canceled) {
		return clientLeft.because("the request was cancelled")
	}
	return failed.because("%v", err)
}
