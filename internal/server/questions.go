package server

import (
	"errors"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// longestName is the most bytes in the name of a question.
const longestName = 256

func (s *Server) questionRoutes() []route {
	const question = "/v1/questions/{name}"
	all := []route{
		{method: "GET", path: "/v1/questions", handle: s.listQuestions},
		{method: "PUT", path: question, handle: s.putQuestion},
		{method: "GET", path: question, handle: s.viewing(s.describeQuestion)},
		{method: "DELETE", path: question, handle: s.deleteQuestion},
		{method: "POST", path: question + "/answers", handle: s.addAnswers},
		{method: "DELETE", path: question + "/answers/{id}", handle: s.removeAnswer},
		{method: "POST", path: question + "/marks", handle: s.addMarks},
		{method: "DELETE", path: question + "/marks/{id}", handle: s.removeMark},
		{method: "POST", path: question + "/unmarks", handle: s.removeMarks},
		{method: "GET", path: question + "/scores", handle: s.viewing(scoresOf)},
		{method: "GET", path: question + "/groups", handle: s.viewing(groupsOf)},
		{method: "GET", path: question + "/next", handle: s.viewing(nextOf)},
		{method: "GET", path: question + "/progress", handle: s.viewing(progressOf)},
		{method: "GET", path: question + "/ideas", handle: s.viewing(ideasOf)},
		{method: "GET", path: question + "/copies", handle: s.viewing(copiesOf)},
	}
	for i, r := range all {
		all[i].handle = s.withMarks(r.handle)
	}
	return all
}

// withMarks holds a place among the requests while next runs, and turns a question's refusals into the server's.
func (s *Server) withMarks(next handler) handler {
	return func(x *exchange) error {
		if s.config.Marks == nil {
			return noSuchRoute.because("this route needs a server that was started with --marks FILE")
		}
		if name := x.question(); len(name) > longestName || !utf8.ValidString(name) {
			return badRequest.because("a question's name is at most %d bytes of UTF-8", longestName)
		}
		switch err := s.withPlace(next)(x); {
		case errors.Is(err, marks.ErrNoQuestion):
			return noSuchQuestion.because("no question is named %.40q; PUT it first", x.question())
		case errors.Is(err, teach.ErrNoAnswer):
			return noSuchAnswer.because("%v", err)
		case errors.Is(err, teach.ErrInvalid), errors.Is(err, marks.ErrTooManyCells):
			return badRequest.because("%v", err)
		default:
			return err
		}
	}
}

func (x *exchange) question() string { return x.request.PathValue("name") }

// acknowledge replies that a change is on the disk, unless it failed.
func (x *exchange) acknowledge(err error) error {
	if err != nil {
		return err
	}
	return x.replyJSON(map[string]string{"status": "ok"})
}

func (s *Server) listQuestions(x *exchange) error {
	names, err := s.config.Marks.Names(x.request.Context())
	if err != nil {
		return err
	}
	return x.replyJSON(map[string]any{"questions": orEmpty(names)})
}

// spec is a [teach.Spec] whose scale is written as an experiment's is.
type spec struct {
	Wording    string    `json:"wording"`
	References []string  `json:"references"`
	Scale      []float64 `json:"scale,omitempty"`
	Labels     []string  `json:"labels,omitempty"`
	Markup     string    `json:"markup,omitempty"`
}

func (s *Server) putQuestion(x *exchange) error {
	var given spec
	if err := x.decode(s.config.Limits.Bytes, &given); err != nil {
		return err
	}
	if len(given.Scale) == 1 || len(given.Scale) > 3 {
		return badRequest.because("a scale is [LOW, HIGH] or [LOW, HIGH, STEP]")
	}
	scale := append(given.Scale, 0, 0, 0)
	return x.acknowledge(s.config.Marks.Put(x.request.Context(), x.question(), teach.Spec{
		Wording:    given.Wording,
		References: given.References,
		Scale:      teach.Scale{Low: scale[0], High: scale[1], Step: scale[2]},
		Labels:     given.Labels,
		Markup:     given.Markup,
	}))
}

func (s *Server) deleteQuestion(x *exchange) error {
	return x.acknowledge(s.config.Marks.Delete(x.request.Context(), x.question()))
}

func (s *Server) addAnswers(x *exchange) error {
	var request struct {
		Answers []struct {
			ID    identifier  `json:"id"`
			Text  *string     `json:"text"`
			Cells [][2]string `json:"cells"`
		} `json:"answers"`
	}
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	if request.Answers == nil {
		return badRequest.because(`the body has no answers; send {"answers": [{"id": "…", "text": "…"}]}`)
	}
	var answers []marks.Answer
	for i, a := range request.Answers {
		if a.Text == nil {
			return badRequest.because(`answers[%d] has no text; a blank answer has the text ""`, i)
		}
		answers = append(answers, marks.Answer{Answer: teach.Answer{ID: a.ID.text, Text: *a.Text}, Cells: a.Cells})
	}
	size, err := s.config.Marks.Size(x.request.Context(), x.question())
	if err != nil {
		return err
	}
	for _, a := range answers {
		size += int64(len(a.Text))
	}
	if most := s.memory.most / readingSize; size > most {
		return tooManyBytes.because("a question's answers may have %d bytes; divide them among several", most)
	}
	return x.acknowledge(s.config.Marks.Add(x.request.Context(), x.question(), answers))
}

func (s *Server) removeAnswer(x *exchange) error {
	return x.acknowledge(s.config.Marks.Remove(x.request.Context(), x.question(), x.request.PathValue("id")))
}

func (s *Server) addMarks(x *exchange) error {
	var request struct {
		Marks []struct {
			ID    identifier `json:"id"`
			Score identifier `json:"score"`
		} `json:"marks"`
	}
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	if request.Marks == nil {
		return badRequest.because(`the body has no marks; send {"marks": [{"id": "…", "score": "…"}]}`)
	}
	var given []teach.Mark
	for _, m := range request.Marks {
		given = append(given, teach.Mark{ID: m.ID.text, Score: m.Score.text})
	}
	return x.acknowledge(s.config.Marks.Mark(x.request.Context(), x.question(), given))
}

func (s *Server) removeMark(x *exchange) error {
	return x.acknowledge(s.config.Marks.Unmark(x.request.Context(), x.question(), x.request.PathValue("id")))
}

func (s *Server) removeMarks(x *exchange) error {
	var request struct {
		IDs []identifier `json:"ids"`
	}
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	ids := lists.Map(request.IDs, func(id identifier) string { return id.text })
	return x.acknowledge(s.config.Marks.Unmark(x.request.Context(), x.question(), ids...))
}
