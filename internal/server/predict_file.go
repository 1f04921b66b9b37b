package server

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/roster"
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
	const asLarge = 10 // A row of JSON takes about so many times the room of a packed one.
	_, r, err := s.readRoster(x, u, max(1, s.config.Limits.FileInteractions/asLarge))
	if err != nil {
		return err
	}
	if err := x.memory.take(3 * interactionSize * int64(r.Interactions)); err != nil {
		return err
	}
	log := uploadedLog{signature: x.signature(), Warnings: u.shown(r.Warnings)}
	for _, test := range r.Tests {
		interactions := lists.Map(r.Log.History(test.Student).Interactions, interactionOf)
		log.Histories = append(
			log.Histories,
			studentHistory{Student: identifier{text: test.Student}, Interactions: interactions},
		)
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
	data, r, err := s.readRoster(x, u, s.config.Limits.FileInteractions)
	if err != nil {
		return err
	}
	var table bytes.Buffer
	w := tabular.NewEstimateWriter(
		&table,
		x.model.predictor.Info(),
		tabular.Options{Details: details, TimeUnit: data.TimeUnit()},
	)
	for _, histories := range roster.Batches(r.Log, r.Tests) {
		_, estimates, err := s.predictStages(x, histories, u.fields.Get("outcome"), 0, false)
		if err != nil {
			return err
		}
		if err := w.Write(histories, slices.Concat(estimates...), nil); err != nil {
			return err
		}
	}
	x.replyCSV(table.Bytes(), len(r.Tests), u.shown(r.Warnings))
	return nil
}

// readRoster reads a form's log, of up to so many interactions, and any list of students.
func (s *Server) readRoster(x *exchange, u *upload, most int) (data input.Data, r roster.Roster, err error) {
	if data, err = u.mapping(x.model); err != nil {
		return data, r, err
	}
	data.Log = u.files["file"]
	data.Exercises = u.files["exercises"]
	data.Scores = u.files["at"]
	data.Scratch = filepath.Join(u.dir, "packed")
	if len(data.Scores) > 0 {
		quota := heldRows(x, s.config.Limits.FileAnswers, "students")
		if err := input.VisitTests(x.context(), data, quota.addRow); err != nil {
			return data, r, u.clientError(err)
		}
	}
	quota := &fileQuota{x: x, what: "interactions", mostRows: most, copies: 1}
	lengths := historyLengths{x: x, of: map[string]int{}}
	open := func(dir, version string, fill func(func(string, predict.Interaction) error) error) (*dpa.Log, error) {
		return dpa.OpenLog(dir, version, func(add func(string, predict.Interaction) error) error {
			return fill(func(student string, x predict.Interaction) error {
				cells := []string{student, x.Exercise, history.PartLabel(&x), x.Response}
				cells = slices.AppendSeq(cells, maps.Values(x.Categories))
				if err := cmp.Or(quota.add(cells), lengths.add(student)); err != nil {
					return err
				}
				return add(student, x)
			})
		})
	}
	r, err = roster.Read(x.context(), data, s.config.Logger, open)
	switch {
	case errors.Is(err, input.ErrNoAnswerKey):
		return data, r, badFile.because("an EdNet log needs its answer key: send questions.csv as exercises")
	case err != nil:
		return data, r, u.clientError(err)
	}
	return data, r, nil
}

// interactionSize is about the memory that one takes once its history is unpacked.
const interactionSize = 400

// historyLengths takes the memory for a result for each student, and for unpacking the longest history.
type historyLengths struct {
	x       *exchange
	of      map[string]int
	longest int
}

func (l *historyLengths) add(student string) error {
	length, isKnown := l.of[student]
	if !isKnown {
		l.of[strings.Clone(student)] = 1
		return l.x.memory.take(resultSize)
	}
	l.of[student]++
	if length < l.longest {
		return nil
	}
	l.longest++
	return l.x.memory.take(interactionSize)
}
