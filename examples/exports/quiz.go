package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"io/fs"

	"github.com/edscore-go/edscore/internal/demo"
)

// The columns of the demo's files. Only the scored file has the last.
const (
	itemColumn = iota + 1
	questionColumn
	textColumn
	scoreColumn
)

// absentCode is what the quiz's teacher enters for a pupil who was away.
const absentCode = "99"

// quizTables gives the demo's model-written answers as a quiz platform might export them.
func quizTables() ([]*table, error) {
	scored, err := demoRows("answers.csv")
	if err != nil {
		return nil, err
	}
	unscored, err := demoRows("unscored.csv")
	if err != nil {
		return nil, err
	}

	marked := &table{name: "marked.csv"}
	marked.add("Year 8 science: marked responses")
	marked.add()
	marked.add("Response ID", "Class", "Task", "Task wording", "Pupil's answer", "Teacher mark")
	for i, row := range scored {
		answer := richText(row[textColumn])
		marked.add(fmt.Sprint("R", 1001+i), class(i), row[itemColumn], row[questionColumn], answer, row[scoreColumn])
		if i%50 == 20 {
			marked.add(fmt.Sprint("R", 3001+i), class(i), row[itemColumn], row[questionColumn], "", absentCode)
		}
	}
	marked.add()
	marked.add("Exported 2026-03-02")

	unmarked := &table{name: "unmarked.csv"}
	unmarked.add("Response ID", "Class", "Task", "Task wording", "Pupil's answer")
	for i, row := range unscored {
		answer := richText(row[textColumn])
		unmarked.add(fmt.Sprint("R", 5001+i), class(i), row[itemColumn], row[questionColumn], answer)
	}
	return []*table{marked, unmarked, classTable(scored)}, nil
}

// classTable has the answers to one question, tidy enough for a short program to read.
func classTable(scored [][]string) *table {
	t := &table{name: "class.csv"}
	t.add("id", "text", "mark")
	for _, row := range scored {
		if row[itemColumn] == "spoons" {
			t.add(fmt.Sprintf("p%02d", len(t.rows)), row[textColumn], row[scoreColumn])
		}
	}
	return t
}

// demoRows reads one of the demo's files, without its header.
func demoRows(name string) ([][]string, error) {
	content, err := fs.ReadFile(demo.Files, name)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		return nil, err
	}
	return rows[1:], nil
}

// richText is an answer as a web page's editor stores it.
func richText(answer string) string {
	return "<p>" + html.EscapeString(answer) + "</p>"
}

func class(row int) string {
	return []string{"8A", "8B", "8C"}[row%3]
}
