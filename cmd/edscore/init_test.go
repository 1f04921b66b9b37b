package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const cases = root + "/internal/data/input/testdata/cases/"

// madeUpTable has a header, and some rows for each of thirty students.
func madeUpTable(header string, each int, row func(student, i int) string) string {
	text := header + "\n"
	for student := range 30 {
		for i := range each {
			text += row(student, i) + "\n"
		}
	}
	return text
}

// exports returns the files of each layout. Those that it makes are in dir.
func exports(t *testing.T, dir string) map[string][]string {
	t.Helper()
	const attempts = "Last name,First name,Email address,State,Started on,Completed,Time taken,Grade/4.00,"
	attempt := func(s int) string {
		return fmt.Sprintf("Lee%d,Ann,a%[1]d@example.org,Finished,8 March 2024  9:%02[1]d AM,-,2 mins,%d.00,", s, s%5)
	}
	answers := records(t, readFile(t, cases+"answers.csv"))[1:]
	text := func(s, question int) string {
		return `"` + strings.ReplaceAll(answers[80*question+s][2], `"`, `""`) + `"`
	}
	const eventColumns = `Time,"User full name","Affected user","Event context",Component,"Event name",Origin`
	events := writeFile(t, madeUpTable(eventColumns, 8, func(s, i int) string {
		event := []string{"Viewed", "Completed"}[s*i%2]
		return fmt.Sprintf(`"%d/03/24, 09:%02d",Ann Lee%d,-,Page: %d,Page,%s,web`, 20-i, s, s, (s+i)%6, event)
	}), dir, "logs.csv")
	const gradebookColumns = "First name,Last name,ID number,Email address,Quiz: One (Real),Course total (Real)"
	gradebook := writeFile(t, madeUpTable(gradebookColumns, 1, func(s, _ int) string {
		row := fmt.Sprintf("Ann,Lee%d,,a%[1]d@example.org,3.00,%d.00", s, 40+s)
		return strings.Replace(row, "69.00", "-", 1) // one student has no total
	}), dir, "gradebook.csv")
	responses := writeFile(t, madeUpTable(attempts+"Response 1,Response 2", 1, func(s, _ int) string {
		return attempt(s) + text(s, 0) + "," + text(s, 1)
	}), dir, "quiz-responses.csv")
	grades := writeFile(t, madeUpTable(attempts+"Q. 1 /2.00,Q. 2 /2.00", 1, func(s, _ int) string {
		return attempt(s) + fmt.Sprintf("%d.00,%d.00", s%3, s%2)
	})+"Overall average,,,,,,,2.00,1.00,0.50\n", dir, "quiz-grades.csv")
	pairs := writeFile(t, madeUpTable("student,q1_answer,q1_score,q2_answer,q2_score", 1, func(s, _ int) string {
		return fmt.Sprintf("s%d,%s,%d,%s,%d", s, text(s, 0), s%3, text(s, 1), s%2)
	}), dir, "pairs.csv")
	return map[string][]string{
		"datashop":              {cases + "log-datashop.txt", cases + "scores.csv"},
		"xapi":                  {cases + "log-xapi.jsonl", cases + "scores.csv"},
		"moodle log":            {events, gradebook},
		"moodle quiz as a log":  {grades, gradebook},
		"moodle quiz responses": {responses, grades},
		"wide log":              {cases + "log-wide.csv", cases + "scores-na.csv"},
		"wide answers":          {pairs},
	}
}

func fitsATerminal(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if len([]rune(line)) > 80 && !strings.Contains(line, "/") { // a path stays whole
			t.Errorf("the line is too long: %s", line)
		}
	}
}

// The only changes are those that make training quick.
func TestInitThenRunNeedsNoEdit(t *testing.T) {
	t.Parallel()
	for layout, files := range exports(t, t.TempDir()) {
		t.Run(layout, func(t *testing.T) {
			dir := t.TempDir()
			file := filepath.Join(dir, "e.yaml")
			out := filepath.Join(dir, "out")
			call(t, 0, append([]string{"init", "--out", file}, files...)...)
			text := readFile(t, file)
			kind := "dpa"
			format, _, _ := strings.Cut(layout, " ")
			contains(t, text, "format: "+format)
			apply := []string{"predict", "--model", filepath.Join(out, "model"), "--log", files[0]}
			if strings.HasSuffix(layout, "responses") || strings.HasSuffix(layout, "answers") {
				kind = "sciedbert"
				apply = []string{"score", "--model", filepath.Join(out, "model"), files[0]}
			}
			flags := quick(t, kind)
			if kind == "dpa" {
				flags = append(flags, "--set", "pretrain.0.steps=2")
			}
			inspection, _ := call(t, 0, append([]string{"inspect", file}, flags...)...)
			result, _ := call(t, 0, append([]string{"run", file, "--out", out}, flags...)...)
			fitsATerminal(t, text+inspection+result)
			contains(t, readFile(t, out, "report.html"), "</html>")
			if table, _ := call(t, 0, apply...); len(records(t, table)) <= 20 {
				t.Errorf("the model gives this for its own file:\n%s", table)
			}
		})
	}
}

func TestInitLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := writeFile(t, "mine", dir, "e.yaml")
	_, stderr := call(t, 1, "init", cases+"answers.csv", "--out", file)
	contains(t, stderr, "may hold your edits")
	if got := readFile(t, file); got != "mine" {
		t.Errorf("the file now holds %q", got)
	}
	_, stderr = call(t, 1, "init", cases+"scores.csv")
	contains(t, stderr, "none of the files looks like a log")
}
