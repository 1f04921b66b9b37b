package main

import (
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/monitor"
	"github.com/edscore-go/edscore/internal/tabular"
)

func (m *monitoring) compareAnswers() (*monitor.Result, error) {
	if len(m.logFiles.at)+len(m.logFiles.exercises) > 0 || m.outcome != "" {
		return nil, errors.New("--at, --exercises and --outcome go with a log, and this model scores answers")
	}
	scorer, err := openModel(m.model, m.runtime, answers.Open)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	data, err := tabular.MappingFor(scorer.Model(), m.files, m.sets)
	if err != nil {
		return nil, err
	}
	scales, err := metrics.NewScales(data.Scale, data.Scales)
	if err != nil {
		return nil, err
	}
	var baseline *monitor.Answers
	if len(m.baseline) > 0 {
		baseline, err = m.countAnswers(scorer, m.baseline, nil)
		if err != nil {
			return nil, err
		}
	}
	var ratings *monitor.Ratings
	if len(m.humans) > 0 {
		ratings = monitor.NewRatings(scorer.Model(), m.humans, scales)
	}
	counted, err := m.countAnswers(scorer, m.files, ratings)
	if err != nil {
		return nil, err
	}
	result := counted.Compare(baseline)
	if ratings == nil {
		return result, nil
	}
	return result, ratings.Judge(result)
}

// countAnswers scores some files. It adds the raters' scores to ratings, unless that is nil.
func (m *monitoring) countAnswers(scorer *answers.Service, files []string, ratings *monitor.Ratings) (
	*monitor.Answers, error,
) {
	data, err := tabular.MappingFor(scorer.Model(), files, m.sets)
	if err != nil {
		return nil, err
	}
	var kept input.Kept
	if ratings != nil {
		kept.Scores = m.humans
	}
	counted := monitor.NewAnswers(scorer.Model())
	for rows, err := range answerBatches(m.cmd.Context(), scorer, data, files, kept) {
		if err != nil {
			return nil, err
		}
		asked := tabular.AnswersOf(rows)
		scores, err := scorer.Score(m.cmd.Context(), asked)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			counted.Add(asked[i], scores[i])
			if ratings == nil {
				continue
			}
			if err := ratings.Add(row.ID, asked[i], scores[i], row.Kept.Scores); err != nil {
				return nil, err
			}
		}
	}
	if counted.Cases() == 0 {
		return nil, fmt.Errorf("%s: there are no answers in it", files[0])
	}
	return counted, nil
}
