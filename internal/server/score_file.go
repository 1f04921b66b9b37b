package server

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/tabular"
)

// scoreFile gives what the command score does.
func (s *Server) scoreFile(x *exchange, u *upload) error {
	details, err := u.flag("details")
	if err != nil {
		return err
	}
	explain, err := u.flag("explain")
	if err != nil {
		return err
	}
	rows, warnings, err := s.readAnswers(x.model, u)
	if err != nil {
		return err
	}
	results, err := s.scoreAnswers(x, tabular.AnswersOf(rows), explain, s.config.Limits.FileAnswers)
	if err != nil {
		return err
	}
	var table bytes.Buffer
	options := tabular.Options{Details: details, Explain: explain, Keep: u.fields["keep"]}
	w := tabular.NewScoreWriter(&table, x.model.scorer.Info(), options)
	if err := w.Write(rows, results); err != nil {
		return err
	}
	reviews := 0
	for _, result := range results {
		if result.Score.Review {
			reviews++
		}
	}
	x.Header().Set("Edscore-Reviews", strconv.Itoa(reviews))
	x.replyCSV(table.Bytes(), len(rows), warnings)
	return nil
}

// readAnswers reads every row before any is scored, so that a bad one is reported at once.
func (s *Server) readAnswers(m *model, u *upload) (rows []input.Answer, warnings []string, err error) {
	data, err := u.mapping(m)
	if err != nil {
		return nil, nil, err
	}
	data.Warn = func(warning string) { warnings = append(warnings, u.withoutFolders(warning)) }
	needed := tabular.NeededRoles(m.scorer.Info().Items)
	item := identifier{text: u.fields.Get("item")}.name()
	if item != "" {
		needed = slices.DeleteFunc(needed, func(role string) bool { return role == "item" })
	}
	quota := heldRows(u.x, s.config.Limits.FileAnswers, "answers")
	kept := input.Kept{Texts: u.fields["keep"]}
	for row, err := range input.StreamAnswers(u.x.context(), data, u.files["file"], kept, needed...) {
		if err != nil {
			return nil, nil, u.clientError(err)
		}
		cells := []string{row.ID, row.Item, row.Text, row.Question}
		for _, group := range row.Groups {
			cells = append(cells, group.Value)
		}
		if err := quota.add(slices.Concat(cells, row.References, row.Kept.Texts)); err != nil {
			return nil, nil, err
		}
		row.Item = cmp.Or(row.Item, item)
		rows = append(rows, row)
	}
	return rows, warnings, nil
}
