package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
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
	// Choose is the number of exercises that a diagnostic is to give.
	Choose int          `json:"choose"`
	Goal   predict.Goal `json:"goal"`
	// Exercises describes any that are new since training.
	Exercises []exercise `json:"exercises"`
}

type candidate struct {
	Exercise identifier `json:"exercise"`
	Part     parts      `json:"part,omitzero"`
	Time     moment     `json:"time,omitzero"`
}

// exercise is a [predict.Exercise] in JSON.
type exercise struct {
	Exercise identifier `json:"exercise"`
	Part     parts      `json:"part,omitzero"`
	Wording  string     `json:"wording"`
	profile
}

func (e exercise) exercise() predict.Exercise {
	return predict.Exercise{
		ID:         e.Exercise.name(),
		Parts:      history.SplitParts(string(e.Part)),
		Wording:    e.Wording,
		Categories: mapValues(e.Categories, identifier.name),
		Numbers:    knownNumbers(e.Numbers),
	}
}

type nextReply struct {
	signature
	Students []studentChances `json:"students"`
}

// studentChances is what a student is likely to get right, after their history.
type studentChances struct {
	Student   identifier         `json:"student"`
	Chances   []chance           `json:"chances"`
	Mastery   map[string]float64 `json:"mastery,omitzero"`
	Skills    []skill            `json:"skills,omitzero"`
	Diagnosis *diagnosis         `json:"diagnosis,omitempty"`
}

type chance struct {
	Exercise    identifier `json:"exercise"`
	Probability float64    `json:"probability"`
	Note        string     `json:"note,omitempty"`
}

type skill struct {
	Part    string  `json:"part"`
	Mastery float64 `json:"mastery"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Answers int     `json:"answers"`
	Note    string  `json:"note,omitempty"`
}

type diagnosis struct {
	Choices []choice        `json:"choices"`
	Done    bool            `json:"done"`
	Score   *diagnosedScore `json:"score,omitempty"`
}

type choice struct {
	Exercise string  `json:"exercise"`
	Narrows  float64 `json:"narrows"`
	Needed   bool    `json:"needed"`
}

type diagnosedScore struct {
	Prediction float64 `json:"prediction"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
}

// rowsEach is what one history costs, by the work and the reply that it takes.
func (r nextRequest) rowsEach(info predict.Info) int {
	const usualName = 64 // bytes; each is in the reply for every history
	asked := 0
	for _, c := range r.Candidates {
		asked += 1 + len(c.Exercise.text)/usualName
	}
	if r.Mastery {
		asked += info.Skills
	}
	if r.Choose > 0 {
		pool := asked
		if len(r.Candidates) == 0 {
			pool = info.Exercises
		}
		asked += min(r.Choose, pool) * (1 + pool/candidatesPerRow)
	}
	return 1 + asked/candidatesPerRow
}

func (r nextRequest) check(info predict.Info, mostRows int) error {
	most := max(1, mostRows/r.rowsEach(info))
	switch {
	case !info.NextAnswer && len(r.Candidates) > 0 && r.Choose == 0:
		return badRequest.because("%v", logs.ErrNoNextAnswer)
	case r.Histories == nil:
		const example = `{"histories": [{"interactions": […]}], "candidates": […]}`
		return badRequest.because("the body has no histories; send %s", example)
	case len(r.Candidates) == 0 && !r.Mastery && r.Choose == 0:
		return badRequest.because(
			`the body asks for nothing; send "candidates": [{"exercise": …}], "mastery": true or "choose": 1`)
	case slices.ContainsFunc(r.Candidates, func(c candidate) bool { return c.Exercise.name() == "" }):
		return badRequest.because("a candidate's exercise is missing")
	case r.Choose < 0 || r.Choose > mostRows:
		return badRequest.because("choose is %d, not from 1 to %d", r.Choose, mostRows)
	case len(r.Exercises) > mostRows:
		return tooMany(mostRows, "exercises")
	case len(r.Histories) > most:
		return tooMany(most, "histories with so many candidates")
	}
	return nil
}

func (s *Server) next(x *exchange) error {
	var request nextRequest
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	predictor := x.model.predictor
	if err := request.check(predictor.Info(), s.config.Limits.Rows); err != nil {
		return err
	}
	histories, err := convertHistories(request.Histories)
	if err != nil {
		return err
	}
	x.rows = len(histories)
	const chanceSize = 500
	rowsEach := request.rowsEach(predictor.Info())
	if err := x.memory.take(int64(len(histories) * rowsEach * candidatesPerRow * chanceSize)); err != nil {
		return err
	}
	describe := func(ctx context.Context, some []exercise) (_ []struct{}, err error) {
		predictor, err = predictor.WithExercises(ctx, lists.Map(some, exercise.exercise))
		return nil, refusal(err)
	}
	workOfWording := func(e exercise) int { return workOfText(e.Wording) }
	if _, err := inTurns(x.request.Context(), x.model.queue, request.Exercises, workOfWording, describe); err != nil {
		return err
	}
	run := func(ctx context.Context, some []predict.History) (students []studentChances, err error) {
		for _, h := range some {
			student, err := request.answer(ctx, predictor, h)
			if err != nil {
				return nil, refusal(err)
			}
			students = append(students, student)
		}
		return students, nil
	}
	const rowWork = 16
	workOf := func(h predict.History) int { return rowWork*rowsEach + workOfHistory(h) }
	students, err := inTurns(x.request.Context(), x.model.queue, histories, workOf, run)
	if err != nil {
		return err
	}
	for i, h := range request.Histories {
		students[i].Student = h.Student.orNumber(i)
	}
	return x.replyJSON(nextReply{signature: x.signature(), Students: students})
}

// refusal blames the request for a session's error, unless the work was stopped.
func refusal(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, predict.ErrClosed) {
		return err
	}
	return badRequest.because("%v", err)
}

// answer gives what the request asks of one history.
func (r nextRequest) answer(
	ctx context.Context,
	p *predict.Predictor,
	h predict.History,
) (s studentChances, err error) {
	session, err := p.NewSession(ctx)
	if err != nil {
		return s, err
	}
	if _, err := session.Add(ctx, pastOf(h)...); err != nil {
		return s, err
	}
	asked := lists.Map(r.Candidates, func(c candidate) predict.Interaction {
		x := predict.Interaction{Exercise: c.Exercise.name(), Time: cmp.Or(c.Time.time, h.TakenAt)}
		history.SetParts(&x, string(c.Part))
		return x
	})
	s.Chances = []chance{}
	if p.Info().NextAnswer {
		chances, err := session.Ask(ctx, asked...)
		if err != nil {
			return s, err
		}
		for i, c := range chances {
			s.Chances = append(
				s.Chances,
				chance{r.Candidates[i].Exercise, tabular.RoundProbability(c.Probability), c.Note},
			)
		}
	}
	if r.Mastery {
		if err := s.addSkills(session, h.TakenAt); err != nil {
			return s, err
		}
	}
	if r.Choose > 0 {
		d, err := session.Choose(r.Goal, r.Choose, asked...)
		s.Diagnosis = diagnosisOf(d)
		return s, err
	}
	return s, nil
}

func (s *studentChances) addSkills(session *predict.Session, at time.Time) error {
	skills, err := session.Skills(at)
	s.Skills = lists.Map(skills, skillOf)
	s.Mastery = map[string]float64{}
	for _, k := range s.Skills {
		s.Mastery[k.Part] = k.Mastery
	}
	return err
}

func skillOf(k predict.Skill) skill {
	round := tabular.RoundProbability
	return skill{k.Name, round(k.Mastery), round(k.Low), round(k.High), k.Answers, k.Note}
}

func diagnosisOf(d predict.Diagnosis) *diagnosis {
	converted := &diagnosis{Choices: []choice{}, Done: d.Done}
	for _, c := range d.Choices {
		converted.Choices = append(converted.Choices, choice{c.Exercise, tabular.RoundProbability(c.Narrows), c.Needed})
	}
	if e := d.Score; e != nil {
		round := tabular.RoundScore
		converted.Score = &diagnosedScore{Prediction: round(e.Value), Low: round(e.Low), High: round(e.High)}
	}
	return converted
}
