package predict

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
)

// ErrOtherModel is the error of restoring a session on another model than it was saved from, such as after training
// again. Add the student's interactions to a new session instead.
var ErrOtherModel = logs.ErrOtherModel

// RestoreSession goes on from what [Session.MarshalBinary] or [Session.MarshalJSON] gave.
func (p *Predictor) RestoreSession(ctx context.Context, saved []byte) (*Session, error) {
	return sessionOf(p.service.RestoreSession(ctx, saved))
}

// MarshalBinary saves the session. That holds how the student did and when, but no id and no response.
func (s *Session) MarshalBinary() ([]byte, error) {
	if s.session == nil {
		return nil, errNoSession
	}
	return s.session.Save()
}

// MarshalJSON is [Session.MarshalBinary], whose result is JSON.
func (s *Session) MarshalJSON() ([]byte, error) { return s.MarshalBinary() }

// UnmarshalJSON replaces a session that came from a predictor with a saved one. It refuses any other, which has no
// model.
func (s *Session) UnmarshalJSON(saved []byte) error {
	if s.session == nil {
		return errNoSession
	}
	restored, err := s.session.Service().RestoreSession(context.Background(), saved)
	if err == nil {
		s.session = restored
	}
	return err
}

// Clone returns a session that goes on from here by itself, such as to try an answer that may not happen.
func (s *Session) Clone() *Session {
	if s.session == nil {
		return &Session{}
	}
	return &Session{s.session.Clone()}
}
