package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/monitor"
	"github.com/edscore-go/edscore/internal/roster"
)

// watched is an outcome, with the column of its true scores if one was given.
type watched struct {
	*logs.Outcome
	column string
}

func (m *monitoring) compareStudents() (result *monitor.Result, err error) {
	opened, err := openModel(m.model, m.runtime, predict.Open)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	predictor := logs.ServiceOf(opened) // It is held to the record of its test, which no app reads.
	outcomes, err := m.chooseOutcomes(predictor.Model())
	if err != nil {
		return nil, err
	}
	for _, outcome := range outcomes {
		counted, err := m.countNew(predictor, outcome)
		if err != nil {
			return nil, err
		}
		if result != nil { // The log has been compared already.
			counted.Judge(result)
			continue
		}
		baseline, err := m.countBaseline(predictor, outcome)
		if err != nil {
			return nil, err
		}
		result = counted.Compare(baseline)
	}
	if predictor.Model().Next == nil {
		return result, nil
	}
	return m.checkNext(predictor, result)
}

// chooseOutcomes matches each column of --human with the outcome of that name. A single column may have any name.
func (m *monitoring) chooseOutcomes(model *logs.Model) (outcomes []watched, err error) {
	isAskedFor := len(m.humans)+len(m.logFiles.at)+len(m.baseline) > 0 || m.outcome != ""
	if len(model.Outcomes) == 0 && !isAskedFor {
		return nil, nil
	}
	chosen, err := model.Find(m.outcome)
	if err != nil || len(m.humans) == 0 {
		return []watched{{Outcome: chosen}}, err
	}
	for _, column := range m.humans {
		outcome, err := model.Find(column)
		switch {
		case len(m.humans) == 1 && (m.outcome != "" || err != nil && len(model.Outcomes) == 1):
			outcome = chosen
		case err != nil:
			return nil, fmt.Errorf("--human: %w; name each column for its outcome, or give one with --outcome", err)
		}
		outcomes = append(outcomes, watched{Outcome: outcome, column: column})
	}
	return outcomes, nil
}

// mappingOf returns the settings by which the new log is read for a part of the model.
func (m *monitoring) mappingOf(predictor *logs.Service, part logs.Provenance) (input.Data, error) {
	data, err := input.ParseMapping(predictor.Model().InputFor(part), m.sets)
	return m.logFiles.addTo(data, m.files), err
}

func (m *monitoring) countNew(predictor *logs.Service, outcome watched) (*monitor.Students, error) {
	data, err := m.mappingOf(predictor, outcome.Provenance)
	if err != nil {
		return nil, err
	}
	truth, err := readTrueScores(m.cmd.Context(), data, outcome)
	if err != nil {
		return nil, err
	}
	return m.countStudents(predictor, outcome.Outcome, data, truth)
}

// countBaseline returns nil if there is none.
func (m *monitoring) countBaseline(predictor *logs.Service, outcome watched) (*monitor.Students, error) {
	data, err := m.mappingOf(predictor, outcome.Provenance)
	if err != nil || len(m.baseline) == 0 {
		return nil, err
	}
	data.Log = m.baseline
	data.Scores = nil
	return m.countStudents(predictor, outcome.Outcome, data, nil)
}

// checkNext adds to a result, which may be nil, how well the model predicts each answer of the log from those before.
func (m *monitoring) checkNext(predictor *logs.Service, result *monitor.Result) (*monitor.Result, error) {
	const enoughAnswers = 200_000
	next := predictor.Model().Next
	data, err := m.mappingOf(predictor, next.Provenance)
	if err != nil {
		return nil, err
	}
	data.Scores = nil
	log, tests, err := readTests(m.cmd, data)
	if err != nil {
		return nil, err
	}
	// A large log is sampled, in an order that owes nothing to the file's.
	slices.SortFunc(tests, func(a, b dpa.Score) int { return cmp.Compare(logs.Hash(a.Student), logs.Hash(b.Student)) })
	var forecasts []metrics.Forecast
	for i := 0; i < len(tests) && len(forecasts) < enoughAnswers; i++ {
		own, err := predictor.ForecastAnswers(m.cmd.Context(), log.History(tests[i].Student))
		if err != nil {
			return nil, err
		}
		forecasts = append(forecasts, own...)
	}
	if result == nil {
		result = monitor.NewLogResult(len(tests))
	}
	monitor.JudgeNext(result, next, forecasts)
	return result, nil
}

// testKey tells a test from a student's others.
func testKey(test dpa.Score) dpa.Score {
	return dpa.Score{Student: test.Student, TakenAt: test.TakenAt.UTC()}
}

// readTrueScores returns the score of each test that has one in an outcome's column.
func readTrueScores(ctx context.Context, data input.Data, outcome watched) (map[dpa.Score]float64, error) {
	if outcome.column == "" {
		return nil, nil
	}
	if len(data.Scores) == 0 {
		return nil, errors.New("for a log, --human names a column of true scores in the file that --at gives")
	}
	data = data.For("scores") // first, so that the table's own mapping doesn't outrank these columns
	columns := map[string]input.Column{}
	maps.Copy(columns, data.Columns)
	columns["score"] = input.Column{Column: outcome.column}
	columns["fold"] = input.Column{}
	columns["group"] = input.Column{}
	data.Columns = columns
	outcomes, err := input.ReadOutcomes(ctx, data, outcome.Target().IsProbability(), nil)
	truth := map[dpa.Score]float64{}
	for _, score := range outcomes.Scores {
		truth[testKey(score)] = score.Value
	}
	return truth, err
}

// countStudents predicts each student's latest test.
func (m *monitoring) countStudents(
	predictor *logs.Service, outcome *logs.Outcome, data input.Data, truth map[dpa.Score]float64,
) (*monitor.Students, error) {
	log, all, err := readTests(m.cmd, data)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(test dpa.Score) bool { return test.Student == "" })
	var tests []dpa.Score
	for _, i := range logs.LatestTests(all) {
		tests = append(tests, all[i])
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("%s: there are no tests in it", data.Scores[0])
	}
	counted := monitor.NewStudents(predictor.Model(), outcome)
	for first, histories := range roster.Batches(log, tests) {
		for i := range histories {
			histories[i].Outcome = outcome.Name
		}
		estimates, err := predictor.Predict(m.cmd.Context(), histories)
		if err != nil {
			return nil, err
		}
		for i, h := range histories {
			score, known := truth[testKey(tests[first+i])]
			if !known {
				score = math.NaN()
			}
			counted.Add(h, estimates[i], score)
		}
	}
	return counted, nil
}
