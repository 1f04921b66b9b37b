package server

import (
	"github.com/edscore-go/edscore/internal/data/draft"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// preview gives a file's first rows, with the settings that suit it and the roles that are worth choosing a column for.
func (s *Server) preview(x *exchange, u *upload) error {
	stored, err := u.mapping(x.model)
	if err != nil {
		return err
	}
	table := u.fields.Get("table")
	var items []string
	if x.model != nil && x.model.Kind == serving.KindAnswers {
		items = lists.Map(x.model.scorer.Info().Items, func(item score.Item) string { return item.Name })
	}
	p, err := draft.Peek(x.context(), u.files["file"][0], table, u.fields.Get("sheet"), items)
	if err != nil {
		return u.clientError(err)
	}
	roles := rolesToChoose(x.model, table)
	return x.replyJSON(map[string]any{
		"columns":  p.Columns,
		"rows":     p.Rows,
		"sheets":   orEmpty(p.Sheets),
		"roles":    roles,
		"settings": stored.Suit(table, p.Columns, p.Guessed, roles),
	})
}

// rolesToChoose lists those of a table that make a difference to a model, which may be nil.
func rolesToChoose(m *model, table string) []string {
	switch {
	case table == "scores":
		return []string{"student", "taken_at"}
	case table == "train" && m != nil && m.Kind == serving.KindAnswers:
		roles := []string{"student", "item", "text"}
		info := m.scorer.Info()
		if info.NewItem != nil {
			return append(roles, "question", "reference")
		}
		return roles
	case table == "train":
		return []string{"student", "item", "text"}
	}
	roles := []string{"student", "exercise"}
	if m == nil || m.Kind != serving.KindLogs {
		return roles
	}
	for _, pair := range [][2]string{
		{"correct", pretrain.Correctness},
		{"time", pretrain.InactiveTime},
		{"part", pretrain.Part},
		{"response", pretrain.Response},
		{"elapsed_time", pretrain.ElapsedTime},
		{"exp_time", pretrain.ExpTime},
	} {
		if logs.ServiceOf(m.predictor).Model().Codebook.Has(pair[1]) {
			roles = append(roles, pair[0])
		}
	}
	return roles
}

// fileAnswer is one of a file's, as /v1/score takes it. Its texts are the words that they show.
type fileAnswer struct {
	// Row is its place among the file's rows.
	Row        int      `json:"row"`
	Student    string   `json:"student"`
	Item       string   `json:"item"`
	Text       string   `json:"text"`
	Question   string   `json:"question"`
	References []string `json:"references"`
}

// answers turns a file of answers into JSON, with each row as the file has it.
func (s *Server) answers(x *exchange, u *upload) error {
	data, err := u.mapping(x.model)
	if err != nil {
		return err
	}
	warnings := []string{}
	data.Warn = func(warning string) { warnings = append(warnings, u.withoutFolders(warning)) }
	quota := heldRows(x, s.config.Limits.FileAnswers, "answers")
	rows := [][][2]string{}
	answers := []fileAnswer{}
	var latest *input.Row
	for a, err := range input.StreamAnswers(x.context(), data, u.files["file"], input.Kept{Whole: true}) {
		if err != nil {
			return u.clientError(err)
		}
		if a.Kept.Row == latest {
			err = quota.add([]string{a.Text})
		} else {
			latest = a.Kept.Row
			rows = append(rows, latest.Cells)
			err = quota.addRow(latest)
		}
		if err != nil {
			return err
		}
		plain := richtext.Plain
		if a.Markup == richtext.None {
			plain = func(text string) string { return text }
		}
		answers = append(answers, fileAnswer{
			Row:        len(rows) - 1,
			Student:    a.Student,
			Item:       a.Item,
			Text:       plain(a.Text),
			Question:   plain(a.Question),
			References: orEmpty(lists.Map(a.References, plain)),
		})
	}
	x.rows = len(answers)
	return x.replyJSON(map[string]any{"rows": rows, "answers": answers, "warnings": warnings})
}
