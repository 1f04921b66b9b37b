package server

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/serving"
)

// kindNames has the word by which a message calls each kind of model.
var kindNames = map[string]string{serving.KindAnswers: "answers", serving.KindLogs: "logs"}

// withModel chooses a model of a kind, and holds it and a place among the requests while next runs.
func (s *Server) withModel(kind string, next handler) handler {
	return func(x *exchange) error {
		slot, err := s.choose(x, kind)
		if err != nil {
			return err
		}
		x.model = slot.hold()
		defer x.model.users.Done()
		x.Header().Set("Edscore-Model", x.model.name)
		x.Header().Set("Edscore-Model-Version", x.model.Version)
		return s.withPlace(next)(x)
	}
}

// withPlace holds a place among the requests while next runs.
func (s *Server) withPlace(next handler) handler {
	return func(x *exchange) error {
		if err := s.requests.acquire("requests"); err != nil {
			return err
		}
		defer s.requests.release()
		return next(x)
	}
}

// withAnyModel is [Server.withModel] for a route that takes a model of either kind if the query names one.
func (s *Server) withAnyModel(next handler) handler {
	return func(x *exchange) error {
		name := x.request.URL.Query().Get("model")
		if name == "" {
			return s.withPlace(next)(x)
		}
		i := slices.IndexFunc(s.slots, func(own *slot) bool { return own.Name == name })
		if i < 0 {
			return noSuchModel.because("no model is named %.40q", name)
		}
		return s.withModel(s.slots[i].kind, next)(x)
	}
}

// choose returns the model that the query names, or else the only one of its kind.
func (s *Server) choose(x *exchange, kind string) (*slot, error) {
	query := x.request.URL.Query()
	for key := range query {
		if key != "model" {
			return nil, badRequest.because("the query may only name a model, so put %.40q in the body", key)
		}
	}
	var candidates []*slot
	var names []string
	for _, slot := range s.slots {
		if slot.kind != kind {
			continue
		}
		if slot.Name == query.Get("model") {
			return slot, nil
		}
		candidates = append(candidates, slot)
		names = append(names, slot.Name)
	}
	listed := strings.Join(names, ", ")
	switch {
	case len(candidates) == 0:
		return nil, noSuchModel.because("this route needs a model for %s, and the server has none", kindNames[kind])
	case query.Get("model") != "":
		return nil, noSuchModel.because("no model for %s is named %.40q; the server has %s",
			kindNames[kind], query.Get("model"), listed)
	case len(candidates) > 1:
		return nil, badRequest.because("add ?model=NAME to choose among %s", listed)
	}
	return candidates[0], nil
}
