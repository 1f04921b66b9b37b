package server

import (
	"time"
)

func (s *Server) describeModels(x *exchange) error {
	type description struct {
		Name        string    `json:"name"`
		Kind        string    `json:"kind"`
		Version     string    `json:"version"`
		Loaded      time.Time `json:"loaded"`
		ReloadError string    `json:"reload_error,omitempty"`
		Info        any       `json:"info"`
	}
	var models []description
	for _, slot := range s.slots {
		m, reloadError := slot.state()
		models = append(models, description{
			Name:        m.name,
			Kind:        m.Kind,
			Version:     m.Version,
			Loaded:      m.loaded.UTC(),
			ReloadError: reloadError,
			Info:        m.info(),
		})
	}
	return x.replyJSON(
		map[string]any{"models": orEmpty(models), "limits": s.config.Limits, "marks": s.config.Marks != nil},
	)
}

func health(x *exchange) error { return x.replyJSON(map[string]string{"status": "ok"}) }
