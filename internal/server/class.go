package server

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/roster"
	"github.com/edscore-go/edscore/internal/tabular"
)

type classReply struct {
	signature
	// Outcome is the name of what is predicted, or that of its column in training.
	Outcome  string      `json:"outcome"`
	Students []classmate `json:"students"`
	Warnings []string    `json:"warnings"`
}

// classmate is one row of a class list, or with no list one student of the log.
type classmate struct {
	Student string      `json:"student"`
	Cells   [][2]string `json:"cells,omitempty"`
	InLog   bool        `json:"in_log"`
	// Day is the moment of asking. Like each of the Trend's, it is a date in the log's own zone, or a day of a course.
	Day string `json:"day,omitempty"`
	*interval
	Note        string           `json:"note,omitempty"`
	Explanation []predict.Factor `json:"explanation,omitzero"`
	Trend       []dayPoint       `json:"trend,omitempty"`
	// Skills has those that they have practised.
	Skills []skill `json:"skills,omitzero"`
}

type dayPoint struct {
	point
	Day string `json:"day,omitempty"`
}

// classRequest is what a form asks of each student.
type classRequest struct {
	outcome         string
	steps           int
	explain, skills bool
	zone            *time.Location
}

// class predicts for everyone in a class list, on one day.
func (s *Server) class(x *exchange, u *upload) error {
	const trendSteps = 25
	info := x.model.predictor.Info()
	request := classRequest{outcome: u.fields.Get("outcome"), skills: info.Members == 0}
	switch detail := u.fields.Get("detail"); detail {
	case "":
	case "reasons":
		request.explain = true
	case "all":
		request = classRequest{outcome: request.outcome, steps: trendSteps, explain: true, skills: info.Skills > 0}
	default:
		return badRequest.because("detail is %.40q, not reasons or all", detail)
	}
	data, r, err := s.readRoster(x, u, s.config.Limits.FileInteractions)
	if err != nil {
		return err
	}
	request.zone = data.Zone("log")
	if err := setDay(r, u.fields.Get("day"), request.zone); err != nil {
		return err
	}
	students := make([]classmate, len(r.Tests))
	if err := addCells(x.context(), data, students); err != nil {
		return u.clientError(err)
	}
	chosen, err := s.chosenRows(u, request, len(students))
	if err != nil {
		return err
	}
	reply := classReply{
		signature: x.signature(),
		Students:  orEmpty(stats.Pick(students, chosen)),
		Warnings:  u.shown(r.Warnings),
	}
	reply.Outcome = cmp.Or(append([]string{request.outcome}, info.Outcomes...)...)
	if reply.Outcome == "" {
		reply.Outcome = scoreColumn(x.model)
	}
	for first, histories := range roster.Batches(r.Log, stats.Pick(r.Tests, chosen)) {
		if err := s.describeClassmates(x, request, histories, reply.Students[first:]); err != nil {
			return err
		}
	}
	return x.replyJSON(reply)
}

// scoreColumn is empty unless the model's scores had a column with a name of its own.
func scoreColumn(m *model) string {
	stored, _ := input.ParseMapping(logs.ServiceOf(m.predictor).Model().MainInput(), nil) // It has been parsed before.
	return stored.For("scores").Columns["score"].Column
}

// setDay has every test be at the start of a day, unless that is empty.
func setDay(r roster.Roster, day string, zone *time.Location) error {
	if day == "" {
		return nil
	}
	at, err := time.ParseInLocation(time.DateOnly, day, zone)
	if number, numberErr := strconv.ParseFloat(day, 64); numberErr == nil && math.Abs(number) < history.LongestCourse {
		at = predict.Day(number)
	} else if err != nil {
		return badRequest.because("the day %.40q is neither a date such as 2026-03-01 nor a day of a course", day)
	}
	for _, student := range r.Log.Students() {
		rows := r.Log.History(student).Interactions
		i := slices.IndexFunc(rows, func(row dpa.Interaction) bool { return !row.Time.IsZero() })
		switch {
		case i < 0:
			continue
		case history.InCourseTime(rows[i].Time) != history.InCourseTime(at):
			return badRequest.because("of the day and the log's times, one is a date and the other a day of a course")
		}
		for i := range r.Tests {
			r.Tests[i].TakenAt = at
		}
		return nil
	}
	return badRequest.because("the log has no times, so it can't be read as of a day; leave the day out")
}

func addCells(ctx context.Context, data input.Data, students []classmate) error {
	if len(data.Scores) == 0 {
		return nil
	}
	return input.VisitTests(ctx, data, func(row *input.Row) error {
		students[0].Cells = row.Cells
		students = students[1:]
		return nil
	})
}

// chosenRows returns the places that the field only lists, or else all of them.
func (s *Server) chosenRows(u *upload, request classRequest, count int) (chosen []int, err error) {
	chosen = stats.Indexes(count)
	if u.fields.Has("only") {
		chosen = nil
		for text := range strings.SplitSeq(u.fields.Get("only"), ",") {
			place, err := strconv.Atoi(text)
			if err != nil || place < 0 || place >= count {
				return nil, badRequest.because("only has %.40q, which is no place among %d students", text, count)
			}
			chosen = append(chosen, place)
		}
	}
	most := max(1, s.config.Limits.FileAnswers/max(1, request.steps)/rowsForEstimate(request.explain))
	if len(chosen) > most {
		return nil, tooManyRows.because("the class is over the limit of %d students; %s", most, sendLess)
	}
	return chosen, nil
}

// describeClassmates fills in the first of some students, one for each history.
func (s *Server) describeClassmates(
	x *exchange,
	r classRequest,
	histories []predict.History,
	students []classmate,
) error {
	for i, h := range histories {
		students[i].Student = h.Student
		students[i].InLog = h.Interactions != nil
		students[i].Day = dayOf(h.TakenAt, r.zone)
	}
	if r.skills {
		run := func(ctx context.Context, some []predict.History) ([][]skill, error) {
			return practisedSkills(ctx, x.model.predictor, some)
		}
		skills, err := inTurns(x.request.Context(), x.model.queue, histories, workOfHistory, run)
		if err != nil {
			return err
		}
		for i := range skills {
			students[i].Skills = skills[i]
		}
	}
	if x.model.predictor.Info().Members == 0 {
		return nil
	}
	stages, estimates, err := s.predictStages(x, histories, r.outcome, r.steps, r.explain)
	for i, own := range estimates {
		whole := own[len(own)-1]
		students[i].interval = new(intervalOf(whole.Estimate))
		students[i].Note = whole.Note
		if r.explain {
			students[i].Explanation = tabular.RoundFactors(whole.Factors)
		}
		if r.steps > 0 {
			students[i].Trend = lists.Map(trendOf(stages[i], own), func(p point) dayPoint {
				return dayPoint{p, dayOf(p.Time.time, r.zone)}
			})
		}
	}
	return err
}

func dayOf(t time.Time, zone *time.Location) string {
	switch {
	case t.IsZero():
		return ""
	case history.InCourseTime(t):
		return strconv.Itoa(int(math.Floor(history.DayOf(t))))
	}
	return t.In(zone).Format(time.DateOnly)
}

func practisedSkills(
	ctx context.Context,
	p *predict.Predictor,
	histories []predict.History,
) (all [][]skill, err error) {
	for _, h := range histories {
		session, err := logs.ServiceOf(p).NewMasterySession()
		if err != nil {
			return nil, refusal(err)
		}
		if _, err := session.Add(ctx, pastOf(h)...); err != nil {
			return nil, refusal(err)
		}
		skills, err := session.Skills(h.TakenAt)
		if err != nil {
			return nil, refusal(err)
		}
		own := []skill{}
		for _, k := range skills {
			if k.Answers > 0 {
				own = append(own, skillOf(predict.Skill(k)))
			}
		}
		all = append(all, own)
	}
	return all, nil
}
