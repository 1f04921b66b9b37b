package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/tabular"
)

// mostSteps is the most points in a trend.
const mostSteps = 100

type predictRequest struct {
	Histories []studentHistory `json:"histories"`
	// Steps is the number of points in each estimate's trend.
	Steps int `json:"steps"`
	// Outcome names the one to predict, if the model has several.
	Outcome string `json:"outcome,omitempty"`
	Explain bool   `json:"explain,omitempty"`
}

type predictReply struct {
	signature
	Level     float64    `json:"level"`
	Estimates []estimate `json:"estimates"`
}

type estimate struct {
	Student identifier `json:"student"`
	TakenAt moment     `json:"taken_at,omitzero"`
	interval
	Interactions int              `json:"interactions"`
	Note         string           `json:"note"`
	Reasons      []string         `json:"reasons"`
	Trend        []point          `json:"trend,omitempty"`
	Explanation  []predict.Factor `json:"explanation,omitzero"`
}

type interval struct {
	Prediction float64 `json:"prediction"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
}

// A point is the estimate after some of the interactions. After is their number, and Time is that of the last.
type point struct {
	After int    `json:"after"`
	Time  moment `json:"time,omitzero"`
	interval
}

func (s *Server) predict(x *exchange) error {
	var request predictRequest
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	most := max(1, s.config.Limits.Rows/max(1, request.Steps)/rowsForEstimate(request.Explain))
	switch {
	case request.Histories == nil:
		return badRequest.because(`the body has no histories; send {"histories": [{"interactions": […]}]}`)
	case request.Steps < 0 || request.Steps > mostSteps:
		return badRequest.because("steps is %d, not from 0 to %d", request.Steps, mostSteps)
	case len(request.Histories) > most:
		return tooMany(most, fmt.Sprintf("histories at %d steps", request.Steps))
	}
	histories, err := convertHistories(request.Histories)
	if err != nil {
		return err
	}
	outcomes := x.model.predictor.Info().Outcomes
	if request.Outcome != "" && !slices.Contains(outcomes, request.Outcome) {
		return badRequest.because("the model has no outcome %.40q; it has %q", request.Outcome, outcomes)
	}
	if err := x.memory.take(int64(resultSize * len(histories) * max(1, request.Steps))); err != nil {
		return err
	}
	stages, estimates, err := s.predictStages(x, histories, request.Outcome, request.Steps, request.Explain)
	if err != nil {
		return err
	}
	reply := predictReply{signature: x.signature(), Level: x.model.predictor.Info().Level, Estimates: []estimate{}}
	for i, h := range request.Histories {
		whole := estimates[i][len(estimates[i])-1]
		e := estimate{
			Student:      h.Student.orNumber(i),
			TakenAt:      h.TakenAt,
			interval:     intervalOf(whole.Estimate),
			Interactions: whole.Interactions,
			Note:         whole.Note,
			Reasons:      reasonNames(whole.Reasons),
		}
		if request.Explain {
			e.Explanation = tabular.RoundFactors(whole.Factors)
		}
		if request.Steps > 0 {
			e.Trend = trendOf(stages[i], estimates[i])
		}
		reply.Estimates = append(reply.Estimates, e)
	}
	return x.replyJSON(reply)
}

// rowsForEstimate is about how many predictions an estimate takes.
func rowsForEstimate(explain bool) int {
	if explain {
		return 20
	}
	return 1
}

// predictStages returns each history as it stood at each of some steps, and an estimate for each of those stages.
// The last stage is the whole history.
func (s *Server) predictStages(x *exchange, histories []predict.History, outcome string, steps int, explain bool) (
	stages [][]predict.History, estimates [][]predict.Explanation, err error,
) {
	if x.model.predictor.Info().Members == 0 {
		return nil, nil, badRequest.because("%v; use /v1/next", logs.ErrNoScores)
	}
	x.rows += len(histories)
	for _, h := range histories {
		h.Outcome = outcome
		if err := logs.ServiceOf(x.model.predictor).Model().Check(h); err != nil {
			return nil, nil, badRequest.because("%v", err)
		}
		stages = append(stages, append(prefixes(h, steps), h))
	}
	run := func(ctx context.Context, some []predict.History) ([]predict.Explanation, error) {
		return tabular.Predict(ctx, x.model.predictor, some, explain)
	}
	workOf := func(h predict.History) int { return rowsForEstimate(explain) * workOfHistory(h) }
	all, err := inTurns(x.request.Context(), x.model.queue, slices.Concat(stages...), workOf, run)
	if err != nil {
		return nil, nil, err
	}
	for _, own := range stages {
		estimates = append(estimates, all[:len(own)])
		s.metrics.countRow(x.model, false, all[len(own)-1].Reasons)
		all = all[len(own):]
	}
	return stages, estimates, nil
}

// prefixes returns a history as it stood after each of some equal steps but the last.
func prefixes(h predict.History, steps int) (earlier []predict.History) {
	if steps < 2 {
		return nil
	}
	ordered := pastOf(h)
	steps = min(steps, len(ordered))
	for step := 1; step < steps; step++ {
		begun := ordered[:step*len(ordered)/steps]
		earlier = append(earlier, predict.History{Interactions: begun, Profile: h.Profile, Outcome: h.Outcome})
	}
	return earlier
}

func trendOf(stages []predict.History, estimates []predict.Explanation) []point {
	trend := make([]point, len(stages))
	for i, h := range stages {
		past, _ := logs.Before(h.Interactions, h.TakenAt)
		trend[i] = point{After: len(past), interval: intervalOf(estimates[i].Estimate)}
		if len(past) > 0 {
			trend[i].Time = moment{past[len(past)-1].Time}
		}
	}
	return trend
}

func intervalOf(e predict.Estimate) interval {
	return interval{
		Prediction: tabular.RoundScore(e.Value),
		Low:        tabular.RoundScore(e.Low),
		High:       tabular.RoundScore(e.High),
	}
}
