package main

import (
	"errors"
	"fmt"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/monitor"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

func (m *monitoring) compareAnswers() (*monitor.Result, error) {
	if len(m.logFiles.at)+len(m.logFiles.exercises) > 0 || m.outcome != "" {
		return nil, errors.New("--at, --exercises and --outcome go with a log, and this model scores answers")
	}
	scorer, err := openModel(m.model, m.runtime, score.Open)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	data, err := tabular.MappingFor(m.cmd.Context(), answers.ServiceOf(scorer).Model(), m.files, m.sets)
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
		ratings = monitor.NewRatings(answers.ServiceOf(scorer).Model(), m.humans, scales)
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
func (m *monitoring) countAnswers(scorer *score.Scorer, files []string, ratings *monitor.Ratings) (
	*monitor.Answers, error,
) {
	data, err := tabular.MappingFor(m.cmd.Context(), answers.ServiceOf(scorer).Model(), files, m.sets)
	if err != nil {
		return nil, err
	}
	var kept input.Kept
	if ratings != nil {
		kept.Scores = m.humans
	}
	service := answers.ServiceOf(scorer) // It is held to the record of its test, which no app reads.
	counted := monitor.NewAnswers(service.Model())
	for rows, err := range answerBatches(m.cmd.Context(), scorer, data, files, kept) {
		if err != nil {
			return nil, err
		}
		asked := lists.Map(tabular.AnswersOf(rows), func(a score.Answer) answers.Answer { return a })
		scores, err := service.Score(m.cmd.Context(), asked)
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
