package server

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/dpa/predict"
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
	Students []studentChances `json:"students"`
}

// studentChances is what a student is likely to get right, after their history.
type studentChances struct {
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
	most := max(1, s.config.Limits.Rows/rowsEach)
	switch {
	case !x.model.predictor.Info().NextAnswer:
		return badRequest.because("%v", logs.ErrNoNextAnswer)
	case request.Histories == nil:
		const example = `{"histories": [{"interactions": […]}], "candidates": […]}`
		return badRequest.because("the body has no histories; send %s", example)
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
	run := func(ctx context.Context, some []predict.History) (students []studentChances, err error) {
		for _, h := range some {
			student, err := request.answer(ctx, x.model.predictor, h)
			if err != nil {
				return nil, err
			}
			students = append(students, student)
		}
		return students, nil
	}
	students, err := inTurns(x.request.Context(), x.model.queue, histories, rowsEach, run)
	if err != nil {
		return err
	}
	for i, h := range request.Histories {
		students[i].Student = h.Student.orNumber(i)
	}
	return x.replyJSON(nextReply{signature: x.signature(), Students: students})
}

// answer gives what the request asks of one history.
func (r nextRequest) answer(
	ctx context.Context,
	predictor *predict.Predictor,
	h predict.History,
) (studentChances, error) {
	session, err := predictor.NewSession(ctx)
	if err != nil {
		return studentChances{}, err
	}
	if _, err := session.Add(ctx, pastOf(h)...); err != nil {
		return studentChances{}, err
	}
	asked := make([]predict.Interaction, len(r.Candidates))
	for i, c := range r.Candidates {
		asked[i] = predict.Interaction{Exercise: c.Exercise.name(), Part: c.Part.name()}
	}
	probabilities, err := session.Chances(ctx, asked...)
	if err != nil {
		return studentChances{}, err
	}
	student := studentChances{Chances: make([]chance, len(probabilities))}
	for i, p := range probabilities {
		student.Chances[i] = chance{Exercise: r.Candidates[i].Exercise, Probability: tabular.RoundProbability(p)}
	}
	if !r.Mastery {
		return student, nil
	}
	student.Mastery, err = session.Mastery(ctx)
	for part, p := range student.Mastery {
		student.Mastery[part] = tabular.RoundProbability(p)
	}
	return student, err
}
