package server

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/tabular"
)

// candidatesPerRow is about how many candidates cost as much as a history.
const candidatesPerRow = 100

type nextRequest struct {
	Histories []studentHistory `json:"histories"`
	// Candidates are asked of every history.
	Candidates []candidate `json:"candidates"`
	Mastery    bool        `json:"mastery"`
}

type candidate struct {
	Exercise identifier `json:"exercise"`
	Part     identifier `json:"part,omitzero"`
}

type nextReply struct {
	signature
	Students []outlook `json:"students"`
}

// An outlook is what a student is likely to get right, after their history.
type outlook struct {
	Student identifier         `json:"student"`
	Chances []chance           `json:"chances"`
	Mastery map[string]float64 `json:"mastery,omitzero"`
}

type chance struct {
	Exercise    identifier `json:"exercise"`
	Probability float64    `json:"probability"`
}

func (s *Server) next(x *exchange) error {
	var request nextRequest
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	rowsEach := 1 + len(request.Candidates)/candidatesPerRow
	switch most := max(1, s.config.Limits.Rows/rowsEach); {
	case !x.model.predictor.Info().NextAnswer:
		return badRequest.because("%v", logs.ErrNoNextAnswer)
	case request.Histories == nil:
		return badRequest.because(`the body has no histories; send {"histories": [{"interactions": […]}], "candidates": […]}`)
	case len(request.Candidates) == 0 && !request.Mastery:
		return badRequest.because(`the body asks for nothing; send "candidates": [{"exercise": …}], or "mastery": true`)
	case slices.ContainsFunc(request.Candidates, func(c candidate) bool { return c.Exercise.name() == "" }):
		return badRequest.because("a candidate's exercise is missing")
	case len(request.Histories) > most:
		return tooMany(most, "histories with so many candidates")
	}
	histories, err := convertHistories(request.Histories)
	if err != nil {
		return err
	}
	x.rows = len(histories)
	run := func(ctx context.Context, some []history.History) (outlooks []outlook, err error) {
		outlooks = make([]outlook, len(some))
		for i := 0; i < len(some) && err == nil; i++ {
			outlooks[i], err = request.lookAhead(ctx, x.model.predictor, some[i])
		}
		return outlooks, err
	}
	outlooks, err := inTurns(x.request.Context(), x.model.queue, histories, rowsEach, run)
	if err != nil {
		return err
	}
	for i, h := range request.Histories {
		outlooks[i].Student = cmp.Or(h.Student, identifier{text: strconv.Itoa(i + 1)})
	}
	return x.replyJSON(nextReply{signature: x.signature(), Students: outlooks})
}

func (r nextRequest) lookAhead(ctx context.Context, predictor *logs.Service, h history.History) (o outlook, err error) {
	session, err := predictor.NewSession(ctx)
	if err != nil {
		return o, err
	}
	if _, err := session.Add(ctx, pastOf(h)...); err != nil {
		return o, err
	}
	asked := make([]history.Interaction, len(r.Candidates))
	for i, c := range r.Candidates {
		asked[i] = history.Interaction{Exercise: c.Exercise.name(), Part: c.Part.name()}
	}
	probabilities, err := session.Chances(ctx, asked...)
	o.Chances = make([]chance, len(probabilities))
	for i, p := range probabilities {
		o.Chances[i] = chance{Exercise: r.Candidates[i].Exercise, Probability: tabular.RoundProbability(p)}
	}
	if err != nil || !r.Mastery {
		return o, err
	}
	o.Mastery, err = session.Mastery(ctx)
	for part, p := range o.Mastery {
		o.Mastery[part] = tabular.RoundProbability(p)
	}
	return o, err
}

// pastOf returns a history's interactions before its moment of asking, in order.
func pastOf(h history.History) []history.Interaction {
	past, _ := logs.Before(h.Interactions, h.TakenAt)
	ordered := make([]history.Interaction, len(past))
	for i, row := range past {
		ordered[i] = *row
	}
	return ordered
}
