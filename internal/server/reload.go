package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
)

// A slot holds the version of a source that is being served.
type slot struct {
	Source
	kind string

	mu      sync.Mutex
	current *model
	// reloadError says why the latest reload failed. It is empty if none did.
	reloadError string
}

// hold returns the current model, which stays open until the caller calls its users.Done.
func (s *slot) hold() *model {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.users.Add(1)
	return s.current
}

func (s *slot) state() (current *model, reloadError string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.reloadError
}

func (s *slot) set(current *model, reloadError string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = current
	s.reloadError = reloadError
}

// ReloadOn reloads after each signal, until ctx ends.
func (s *Server) ReloadOn(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-signals:
			_ = s.Reload() // it has logged its error
		case <-ctx.Done():
			return
		}
	}
}

// Reload reads each source again. A request in progress finishes on the version that it began with. A source
// that can't be loaded keeps its old version, and its error is both logged and returned.
func (s *Server) Reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	var errs []error
	for _, slot := range s.slots {
		err := s.reload(slot)
		s.metrics.countReload(slot.Name, err)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (s *Server) reload(slot *slot) error {
	old, _ := slot.state()
	fresh, err := s.load(slot.Source)
	if err == nil && fresh.Kind != slot.kind {
		fresh.close()
		err = fmt.Errorf("%s: this is a %s model, and clients expect a %s model", slot.Dir, fresh.Kind, slot.kind)
	}
	if err != nil {
		slot.set(old, err.Error())
		s.config.Logger.Error("reload failed, so the old version stays",
			"model", slot.Name, "model_version", old.Version, "error", err.Error())
		return err
	}
	slot.set(fresh, "")
	s.announce(fresh)
	s.retiring.Go(old.close)
	return nil
}

func (s *Server) announce(m *model) {
	s.metrics.setVersion(m)
	s.config.Logger.Info("loaded", "model", m.name, "kind", m.Kind, "model_version", m.Version)
}

// Close waits for the requests in progress and frees the models. No request or reload may follow it.
func (s *Server) Close() {
	for _, slot := range s.slots {
		current, _ := slot.state()
		current.close()
	}
	s.retiring.Wait()
}
