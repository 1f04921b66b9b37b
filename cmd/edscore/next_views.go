package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/tabular"
)

// nextView is one of the tables that next writes. Its rows lack their first cell, which is the student.
type nextView interface {
	header() []any
	rows(context.Context, pupil) ([][]any, error)
}

// pupil is one student at a moment of asking, which is zero for just after their history.
type pupil struct {
	predictor  *predict.Predictor
	history    []predict.Interaction
	at         time.Time
	candidates []predict.Interaction
}

func newPupil(p *predict.Predictor, h predict.History, at time.Time, candidates []predict.Interaction) pupil {
	return pupil{predictor: p, history: h.Interactions, at: at, candidates: candidates}
}

func (p pupil) before(at time.Time) []predict.Interaction {
	past, _ := logs.Before(p.history, at)
	return past.Rows()
}

// follow returns a session that has taken the history before a moment, and the chance that each of those rows had.
func (p pupil) follow(ctx context.Context, at time.Time) (*predict.Session, []float64, error) {
	session, err := p.predictor.NewSession(ctx)
	if err != nil {
		return nil, nil, err
	}
	chances, err := session.Add(ctx, p.before(at)...)
	return session, chances, err
}

var chanceHeader = []any{"student", "exercise", "correct", "probability", "note"}

// replayView has the chance of each row of the log.
type replayView struct{}

func (replayView) header() []any { return chanceHeader }

func (replayView) rows(ctx context.Context, p pupil) (rows [][]any, err error) {
	_, chances, err := p.follow(ctx, p.at)
	if err != nil {
		return nil, err
	}
	service := logs.ServiceOf(p.predictor)
	for i, row := range p.before(p.at) {
		var correct any
		if row.Correct != nil {
			correct = *row.Correct
		}
		rows = append(rows, []any{row.Exercise, correct, tabular.RoundProbability(chances[i]), service.Note(&row)})
	}
	return rows, nil
}

// chanceView has the chance of each candidate, from the history before its time.
type chanceView struct{}

func (chanceView) header() []any { return chanceHeader }

func (chanceView) rows(ctx context.Context, p pupil) ([][]any, error) {
	rows := make([][]any, len(p.candidates))
	for i := range p.candidates {
		p.candidates[i].Time = cmp.Or(p.candidates[i].Time, p.at)
	}
	// With no times in the history there is no telling what came before, and the chance has a note.
	isTimed := slices.ContainsFunc(p.history, func(row predict.Interaction) bool { return !row.Time.IsZero() })
	cutOf := func(i int) time.Time {
		if !isTimed {
			return time.Time{}
		}
		return p.candidates[i].Time
	}
	lengths := map[time.Time]int{}
	byLength := lists.GroupBy(stats.Indexes(len(rows)), func(i int) int {
		if _, known := lengths[cutOf(i)]; !known {
			lengths[cutOf(i)] = len(p.before(cutOf(i)))
		}
		return lengths[cutOf(i)]
	})
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		own := byLength[length]
		session, _, err := p.follow(ctx, cutOf(own[0]))
		if err != nil {
			return nil, err
		}
		chances, err := session.Ask(ctx, stats.Pick(p.candidates, own)...)
		if err != nil {
			return nil, err
		}
		for k, i := range own {
			rows[i] = []any{
				p.candidates[i].Exercise,
				nil,
				tabular.RoundProbability(chances[k].Probability),
				chances[k].Note,
			}
		}
	}
	return rows, nil
}

type masteryView struct{}

func (masteryView) header() []any {
	return []any{"student", "part", "mastery", "low", "high", "answers", "note"}
}

func (masteryView) rows(ctx context.Context, p pupil) ([][]any, error) {
	session, _, err := p.follow(ctx, p.at)
	if err != nil {
		return nil, err
	}
	skills, err := session.Skills(p.at)
	round := tabular.RoundProbability
	return lists.Map(skills, func(s predict.Skill) []any {
		return []any{s.Name, round(s.Mastery), round(s.Low), round(s.High), s.Answers, s.Note}
	}), err
}

// choiceView has a diagnostic's exercises, and any score that the history so far predicts.
type choiceView struct {
	goal     predict.Goal
	count    int
	hasScore bool
}

func (v choiceView) header() []any {
	header := []any{"student", "exercise", "narrows", "needed"}
	if v.hasScore {
		header = append(header, "prediction", "low", "high")
	}
	return header
}

func (v choiceView) rows(ctx context.Context, p pupil) ([][]any, error) {
	session, _, err := p.follow(ctx, p.at)
	if err != nil {
		return nil, err
	}
	d, err := session.Choose(v.goal, v.count, p.candidates...)
	var score []any
	if v.hasScore && d.Score != nil {
		round := tabular.RoundScore
		score = []any{round(d.Score.Value), round(d.Score.Low), round(d.Score.High)}
	}
	return lists.Map(d.Choices, func(c predict.Choice) []any {
		return append([]any{c.Exercise, tabular.RoundProbability(c.Narrows), c.Needed}, score...)
	}), err
}
