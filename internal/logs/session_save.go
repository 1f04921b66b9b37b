package logs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// sessionFormat is the version of a saved session that is written. All up to it are read.
const sessionFormat = 1

// ErrOtherModel is the error of restoring a session on another model than it was saved from.
var ErrOtherModel = errors.New("the session is of another model; replay the student's interactions into a new session")

type savedSession struct {
	Format int `json:"format"`
	// Model is its version.
	Model string          `json:"model"`
	State json.RawMessage `json:"state"`
}

// Save returns the session as JSON.
func (s *Session) Save() ([]byte, error) {
	s.Counts.sweep()
	encoded, err := json.Marshal(s.state)
	if err != nil {
		return nil, err
	}
	return json.Marshal(savedSession{Format: sessionFormat, Model: s.service.model.Stored.Version, State: encoded})
}

// Service returns the one that the session is of.
func (s *Session) Service() *Service { return s.service }

// RestoreSession undoes [Session.Save].
func (s *Service) RestoreSession(ctx context.Context, data []byte) (*Session, error) {
	session, err := s.NewSession(ctx)
	if err != nil {
		return nil, err
	}
	var saved savedSession
	err = json.Unmarshal(data, &saved)
	switch {
	case err != nil || saved.Format < 1:
		return nil, errors.New("this is not a saved session; replay the student's interactions into a new one")
	case saved.Format > sessionFormat:
		return nil, fmt.Errorf("the session has format %d, and this edscore reads formats up to %d",
			saved.Format, sessionFormat)
	case saved.Model != s.model.Stored.Version:
		return nil, ErrOtherModel
	}
	var restored state
	if err := json.Unmarshal(saved.State, &restored); err != nil || !restored.isLike(&session.state) {
		return nil, errors.New("the session is damaged; replay the student's interactions into a new one")
	}
	restored.Counts.Habits = session.curriculum.Habits
	session.state = restored
	return session, nil
}

// isLike reports whether a state has all the parts of a new one, in their sizes.
func (s *state) isLike(fresh *state) bool {
	switch {
	case s.Counts == nil || s.Counts.Parts == nil || s.Counts.Exercises == nil || s.Ability == nil || s.Skills == nil:
		return false
	case !s.Siblings.isSound() || len(s.Taken) != s.Siblings.Added-s.Siblings.Began:
		return false
	case s.Network == nil || fresh.Network == nil:
		return s.Network == fresh.Network
	}
	n := s.Network
	return n.Length >= 0 && len(n.State) == len(fresh.Network.State) && n.Stream.IsLike(fresh.Network.Stream)
}

// Clone returns a session that goes on from here by itself.
func (s *Session) Clone() *Session {
	c := &Session{service: s.service, curriculum: s.curriculum, state: s.state}
	c.Counts = s.Counts.clone()
	c.Levels = Levels{Ability: maps.Clone(s.Ability), Skills: maps.Clone(s.Levels.Skills)}
	c.Siblings = s.Siblings.clone()
	c.Taken = slices.Clone(s.Taken)
	if s.Network != nil {
		c.Network = new(*s.Network) // Its state is replaced, and never changed.
		c.Network.Stream = s.Network.Stream.Clone()
	}
	return c
}
