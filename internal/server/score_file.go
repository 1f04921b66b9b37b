package server

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/tabular"
)

const csvType = "text/csv; charset=utf-8"

// scoreFile gives what the command score does.
func (s *Server) scoreFile(x *exchange, u *upload) (err error) {
	options := tabular.Options{Version: x.model.Version, Keep: u.fields["keep"]}
	if options.Details, err = u.flag("details"); err != nil {
		return err
	}
	if options.Explain, err = u.flag("explain"); err != nil {
		return err
	}
	rows, err := s.readAnswers(x.model, u)
	if err != nil {
		return err
	}
	results, err := s.scoreAnswers(x, tabular.AnswersOf(rows), options.Explain, s.config.Limits.FileAnswers)
	if err != nil {
		return err
	}
	var table bytes.Buffer
	if err := tabular.NewScoreWriter(&table, x.model.scorer.Info(), options).Write(rows, results); err != nil {
		return err
	}
	reviews := 0
	for _, result := range results {
		if result.Score.Review {
			reviews++
		}
	}
	x.Header().Set("Edscore-Rows", strconv.Itoa(len(rows)))
	x.Header().Set("Edscore-Reviews", strconv.Itoa(reviews))
	x.reply(http.StatusOK, csvType, table.Bytes())
	return nil
}

// readAnswers reads every row before any is scored, so that a bad one is reported at once.
func (s *Server) readAnswers(m *model, u *upload) (rows []input.Answer, err error) {
	data, err := u.mapping(m)
	if err != nil {
		return nil, err
	}
	needed := tabular.NeededRoles(m.scorer.Info().Items)
	item := identifier{text: u.fields.Get("item")}.name()
	if item != "" {
		needed = slices.DeleteFunc(needed, func(role string) bool { return role == "item" })
	}
	room := s.newRoom(s.config.Limits.FileAnswers, "answers")
	for row, err := range input.StreamAnswers(data, u.files["file"], input.Kept{Texts: u.fields["keep"]}, needed...) {
		if err != nil {
			return nil, u.blame(err)
		}
		cells := []string{row.ID, row.Item, row.Text, row.Question, row.Group}
		if err := room.take(slices.Concat(cells, row.References, row.Kept.Texts)); err != nil {
			return nil, err
		}
		row.Item = cmp.Or(row.Item, item)
		rows = append(rows, row)
	}
	return rows, nil
}
