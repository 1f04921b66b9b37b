package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/monitor"
)

func (m *monitoring) compareStudents() (*monitor.Result, error) {
	data := m.logFiles.addTo(m.data, m.files)
	if len(m.humans) > 1 || (len(m.humans) == 1 && len(data.Scores) == 0) {
		return nil, errors.New("for a log, --human names the one column of true scores in the file that --at gives")
	}
	predictor, err := openModel(m.model, m.runtime, logs.Open)
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	if predictor.Info().Members == 0 {
		return nil, logs.ErrNoScores
	}
	var baseline *monitor.Students
	if len(m.baseline) > 0 {
		earlier := data
		earlier.Log = m.baseline
		earlier.Scores = nil
		baseline, err = m.countStudents(predictor, earlier, nil)
		if err != nil {
			return nil, err
		}
	}
	truth, err := m.readTrueScores(data, predictor.Info().YesNo)
	if err != nil {
		return nil, err
	}
	counted, err := m.countStudents(predictor, data, truth)
	if err != nil {
		return nil, err
	}
	return counted.Compare(baseline), nil
}

// testKey tells a test from a student's others.
func testKey(test dpa.Score) dpa.Score {
	return dpa.Score{Student: test.Student, TakenAt: test.TakenAt.UTC()}
}

// readTrueScores returns the score of each test that has one in the column that --human names.
func (m *monitoring) readTrueScores(data input.Data, yesNo bool) (map[dpa.Score]float64, error) {
	if len(m.humans) == 0 {
		return nil, nil
	}
	data = data.For("scores") // first, so that the table's own mapping doesn't outrank these columns
	columns := map[string]input.Column{}
	maps.Copy(columns, data.Columns)
	columns["score"] = input.Column{Column: m.humans[0]}
	columns["fold"] = input.Column{}
	columns["group"] = input.Column{}
	data.Columns = columns
	outcomes, err := input.ReadOutcomes(data, yesNo, nil)
	truth := map[dpa.Score]float64{}
	for _, score := range outcomes.Scores {
		truth[testKey(score)] = score.Value
	}
	return truth, err
}

// countStudents predicts each student's latest test.
func (m *monitoring) countStudents(predictor *logs.Service, data input.Data, truth map[dpa.Score]float64) (
	*monitor.Students, error,
) {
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
	counted := monitor.NewStudents(predictor.Model())
	for first, histories := range historyBatches(log, tests) {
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
