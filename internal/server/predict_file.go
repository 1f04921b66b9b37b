package server

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/tabular"
)

// uploadedLog is a log, as the histories that /v1/predict takes.
type uploadedLog struct {
	signature
	Histories []studentHistory `json:"histories"`
	Warnings  []string         `json:"warnings"`
}

// histories turns a log into JSON.
func (s *Server) histories(x *exchange, u *upload) error {
	log, err := s.readLog(x, u)
	if err != nil {
		return err
	}
	x.rows = len(log.Histories)
	return x.replyJSON(log)
}

// predictFile gives what the command predict does.
func (s *Server) predictFile(x *exchange, u *upload) error {
	details, err := u.flag("details")
	if err != nil {
		return err
	}
	log, err := s.readLog(x, u)
	if err != nil {
		return err
	}
	histories, err := convertHistories(log.Histories)
	if err != nil {
		return err
	}
	_, estimates, err := s.predictStages(x, histories, 0, false)
	if err != nil {
		return err
	}
	var table bytes.Buffer
	options := tabular.Options{Details: details}
	w := tabular.NewEstimateWriter(&table, x.model.predictor.Info(), options)
	if err := w.Write(histories, slices.Concat(estimates...), nil); err != nil {
		return err
	}
	x.replyCSV(table.Bytes(), len(histories), log.Warnings)
	return nil
}

func (s *Server) readLog(x *exchange, u *upload) (*uploadedLog, error) {
	data, err := u.mapping(x.model)
	if err != nil {
		return nil, err
	}
	data.Log = u.files["file"]
	data.Exercises = u.files["exercises"]
	gather := func(_, _ string, fill func(add func(string, predict.Interaction) error) error) (*uploadedLog, error) {
		log := &uploadedLog{signature: x.signature(), Warnings: []string{}}
		quota := s.newFileQuota(s.config.Limits.FileInteractions, "interactions")
		return log, fill(log.adder(quota))
	}
	log, summary, err := input.ReadLog(x.request.Context(), data, s.config.Logger, gather)
	if errors.Is(err, input.ErrNoAnswerKey) {
		return nil, badFile.because("an EdNet log needs its answer key: send questions.csv as exercises")
	}
	if err != nil {
		return nil, u.clientError(err)
	}
	if data.IsEdNet() { // each student is a file, and the order of an archive's files is arbitrary
		slices.SortFunc(log.Histories, func(a, b studentHistory) int {
			return strings.Compare(a.Student.text, b.Student.text)
		})
	}
	for _, warning := range summary.Concerns() {
		log.Warnings = append(log.Warnings, u.withoutFolders(warning.Full))
	}
	return log, nil
}

// adder returns a function that adds an interaction to its student's history.
func (l *uploadedLog) adder(quota *fileQuota) func(string, predict.Interaction) error {
	indexes := map[string]int{}
	return func(student string, x predict.Interaction) error {
		cells := slices.AppendSeq([]string{student, x.Exercise, history.PartLabel(&x), x.Response}, maps.Values(x.Categories))
		if err := quota.add(cells); err != nil {
			return err
		}
		if _, met := indexes[student]; !met {
			indexes[student] = len(l.Histories)
			l.Histories = append(l.Histories, studentHistory{Student: identifier{text: student}})
		}
		h := &l.Histories[indexes[student]]
		h.Interactions = append(h.Interactions, interactionOf(x))
		return nil
	}
}
