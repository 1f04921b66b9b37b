package server

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// A view returns the body of a reply about a question.
type view func(*http.Request, *teach.Question) (any, error)

// readingSize is about the memory that it takes to read a byte of a question's answers.
const readingSize = 150

// viewing replies with a view. The question is let go first, so that a slow client doesn't hold it.
func (s *Server) viewing(of view) handler {
	return func(x *exchange) error {
		if err := s.viewers.Acquire(x.request.Context(), 1); err != nil {
			return err
		}
		leave := sync.OnceFunc(func() { s.viewers.Release(1) })
		defer leave()
		size, err := s.config.Marks.Size(x.request.Context(), x.question())
		if err := cmp.Or(err, x.memory.take(readingSize*size)); err != nil {
			return err
		}
		var body any
		err = s.config.Marks.View(x.request.Context(), x.question(), func(q *teach.Question) (err error) {
			body, err = of(x.request, q)
			return err
		})
		if err != nil {
			return err
		}
		leave()
		return x.replyJSON(body)
	}
}

// orEmpty is never nil, so that JSON has a list.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (s *Server) describeQuestion(r *http.Request, q *teach.Question) (any, error) {
	state := q.State()
	own := state.Spec
	described := spec{Wording: own.Wording, References: orEmpty(own.References), Labels: own.Labels, Markup: own.Markup}
	if len(own.Labels) == 0 {
		described.Scale = []float64{own.Scale.Low, own.Scale.High, cmp.Or(own.Scale.Step, 1)}
	}
	answers, err := s.config.Marks.WithCells(r.Context(), r.PathValue("name"), state.Answers)
	return struct {
		spec
		Answers []marks.Answer `json:"answers"`
		Marks   []teach.Mark   `json:"marks"`
	}{described, answers, orEmpty(state.Marks)}, err
}

func scoresOf(r *http.Request, q *teach.Question) (any, error) {
	type marked struct {
		ID string `json:"id"`
		decision
		Marked bool `json:"marked"`
	}
	scores, err := q.Scores(r.Context())
	return map[string]any{"scores": orEmpty(lists.Map(scores, func(s teach.Score) marked {
		return marked{ID: s.ID, decision: decisionOf(s.Score), Marked: s.Marked}
	}))}, err
}

// countOf returns the count that a query gives, or else the usual one.
func countOf(r *http.Request, usual int) (int, error) {
	query := r.URL.Query()
	if len(query) == 0 {
		return usual, nil
	}
	count, err := strconv.Atoi(query.Get("count"))
	if err != nil || count < 1 || len(query) > 1 {
		return 0, badRequest.because("the query may only give a count of 1 or more, as in ?count=10")
	}
	return count, nil
}

func groupsOf(r *http.Request, q *teach.Question) (any, error) {
	type group struct {
		Typical string   `json:"typical"`
		IDs     []string `json:"ids"`
	}
	count, err := countOf(r, 0)
	if err != nil {
		return nil, err
	}
	groups, err := q.Groups(r.Context(), count)
	return map[string]any{"groups": orEmpty(lists.Map(groups, func(g teach.Group) group { return group(g) }))}, err
}

func nextOf(r *http.Request, q *teach.Question) (any, error) {
	count, err := countOf(r, 1)
	if err != nil {
		return nil, err
	}
	ids, err := q.Next(r.Context(), count)
	return map[string]any{"ids": orEmpty(ids)}, err
}

func progressOf(r *http.Request, q *teach.Question) (any, error) {
	p, err := q.Progress(r.Context())
	return map[string]any{
		"answers": p.Answers, "marked": p.Marked, "flagged": p.Flagged,
		"tested": p.Tested, "agreed": p.Agreed, "ready": p.Ready,
	}, err
}

func ideasOf(r *http.Request, q *teach.Question) (any, error) {
	type idea struct {
		Phrase string   `json:"phrase"`
		From   string   `json:"from,omitempty"`
		IDs    []string `json:"ids"`
	}
	convert := func(own teach.Idea) idea { return idea{Phrase: own.Phrase, From: own.From, IDs: orEmpty(own.IDs)} }
	feedback, err := q.Feedback(r.Context())
	return map[string]any{
		"credited": orEmpty(lists.Map(feedback.Credited, convert)),
		"mistakes": orEmpty(lists.Map(feedback.Mistakes, convert)),
	}, err
}

func copiesOf(_ *http.Request, q *teach.Question) (any, error) {
	return map[string]any{"copies": orEmpty(q.Copies())}, nil
}
