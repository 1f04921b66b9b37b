package input

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/settings"
)

// The cases are made-up files, each of which stands for a kind of export.
const cases = "testdata/cases/"

func inCases(yaml string) Data { return data(yaml).Resolve(cases) }

// plainRows reads a case with the standard library, without its header.
func plainRows(name string, delimiter rune) [][]string {
	r := csv.NewReader(strings.NewReader(string(must(os.ReadFile(cases + name)))))
	r.Comma = delimiter
	return must(r.ReadAll())[1:]
}

func answersOf(yaml string) ([]Answer, Summary, error) {
	d := inCases(yaml)
	return ReadAnswers(context.Background(), d, d.Train)
}

// itemsTextsAndScores gives them in an order that doesn't depend on the file's.
func itemsTextsAndScores(answers []Answer) (rows []string) {
	for _, a := range answers {
		rows = append(rows, a.Item+"|"+richtext.Plain(a.Text)+"|"+a.Score)
	}
	slices.Sort(rows)
	return rows
}

func TestCasesOfAnswers(t *testing.T) {
	var clean []Answer
	for _, row := range plainRows("answers.csv", ',') {
		clean = append(clean, Answer{Item: row[1], Text: strings.TrimSpace(row[2]), Score: row[3]})
	}
	const numbered = `, recode: {item: {1: glass, 2: meadow, 3: spoons}}`
	for _, yaml := range []string{
		`train: answers.csv`, `train: answers-partitioned`, `train: answers-merged.xlsx`,
		`train: answers-header-break.csv`, `train: answers-html.csv`,
		`train: answers-by-sheet.xlsx, sheet: [glass, meadow, spoons]`,
		`train: answers-by-sheet.xlsx, sheet: [glass, meadow, spoons], items: [glass, meadow, spoons]`,
		`train: answers-wide.csv, format: wide` + numbered,
		`train: answers-wide.csv, format: moodle` + numbered,
		`train: {path: answers-wide.csv, format: wide, columns: {text: "Response *", score: "Q. * /*"}}` + numbered,
	} {
		t.Run(yaml, func(t *testing.T) {
			got, s, err := answersOf("{" + yaml + "}")
			want := clean
			if strings.Contains(yaml, "wide") { // its fourth student has - for the first answer and its mark
				want = slices.Delete(slices.Clone(clean), 3, 4)
			}
			equal(t, itemsTextsAndScores(want), itemsTextsAndScores(must(got, err)))
			equal(t, [2]int{240, len(want)}, [2]int{s.Read, s.Used})
		})
	}
	for yaml, want := range map[string]string{
		`train: answers-bad-xml.xlsx`:  "can't be read to its end",
		`train: answers-wide.csv`:      "set data.format: moodle",
		`train: answers-by-sheet.xlsx`: "list several there to read each as an item",
	} {
		_, _, err := answersOf(yaml)
		refused(t, err, want)
	}
}

func TestAFooterIsDroppedAndCounted(t *testing.T) {
	var concerns []string
	var got []Answer
	d := Data{Warn: func(concern string) { concerns = append(concerns, concern) }}
	for a, err := range StreamAnswers(context.Background(), d, []string{cases + "answers-footer.csv"}, Kept{}) {
		got = append(got, must(a, err))
	}
	equal(t, []Answer{{ID: "a1", Item: "glass", Text: "water vapor"}}, got)
	equal(t, []string{cases + "answers-footer.csv:4: dropped this row: a footer"}, concerns)
}

func logOf(yaml string) []history.History {
	all, _, err := histories(inCases(yaml))
	return must(all, err)
}

// changed returns the histories once change has been through every interaction.
func changed(all []history.History, change func(*history.Interaction)) []history.History {
	for _, h := range all {
		for i := range h.Interactions {
			change(&h.Interactions[i])
		}
	}
	return all
}

func TestCasesOfLogs(t *testing.T) {
	const clean = `log: log.parquet`
	equal(t, logOf(clean), logOf(`log: log-microseconds.parquet`))
	inUTC := changed(logOf(clean), func(x *history.Interaction) { x.Time = x.Time.Add(5 * time.Hour) })
	equal(t, inUTC, logOf(`log: log-zone-name.csv`))
	asStatements := changed(logOf(clean), func(x *history.Interaction) {
		x.Exercise = "urn:example:" + x.Exercise
		x.Part = ""
	})
	equal(t, asStatements, logOf(`{log: log-xapi.jsonl, format: xapi}`))

	want := logOf(clean)
	unknown := map[string]bool{}
	secondSkill := map[string]string{}
	for _, row := range plainRows("log-datashop.txt", '\t') {
		unknown[row[2]] = row[4] == "."
		secondSkill[row[2]] = row[12]
	}
	equal(t, changed(want, func(x *history.Interaction) {
		x.Exercise += " answer"
		history.SetParts(x, history.JoinParts([]string{"skill " + x.Part, secondSkill[x.Time.Format(time.DateTime)]}))
		if unknown[x.Time.Format(time.DateTime)] {
			x.Elapsed = nil
		}
	}), logOf(`{log: log-datashop.txt, format: datashop}`))

	for name, format := range map[string]string{
		"log-xapi.jsonl": "xapi", "log-datashop.txt": "datashop", "log-wide.csv": "wide",
	} {
		_, _, err := histories(inCases("log: " + name))
		refused(t, err, "set data.format: "+format)
	}
}

func TestCasesOfTimes(t *testing.T) {
	byStudent := map[string][]history.Interaction{}
	for _, row := range plainRows("log-date-and-time.csv", ',') {
		byStudent[row[0]] = append(byStudent[row[0]], history.Interaction{
			Time:        must(time.Parse(time.DateTime, row[1]+" "+row[2])),
			Exercise:    row[3],
			Part:        row[4],
			Response:    row[5],
			Correct:     new(must(strconv.ParseFloat(row[6], 64))),
			Elapsed:     new(must(time.ParseDuration(row[7] + "s"))),
			Explanation: new(must(time.ParseDuration(row[8] + "s"))),
		})
	}
	for _, yaml := range []string{
		`log: log-date-and-time.csv`, `{log: log-date-and-time.csv, columns: {time: [date, time]}}`,
		`log: log-dotted-dates.csv`, `log: log-minutes.csv`,
	} {
		got := map[string][]history.Interaction{}
		for _, h := range logOf(yaml) {
			got[h.Student] = h.Interactions
		}
		equal(t, byStudent, got)
	}
	_, s, _ := histories(inCases(`log: log-minutes.csv`))
	warned(t, s, "read as minutes and seconds")
	inHours := logOf(`{log: log-minutes.csv, columns: {elapsed_time: {unit: min}}}`)
	equal(t, time.Hour, *inHours[0].Interactions[0].Elapsed)
}

func TestCaseOfAWideLog(t *testing.T) {
	header, _, _ := strings.Cut(string(must(os.ReadFile(cases+"log-wide.csv"))), "\n")
	want := map[string]float64{}
	got := map[string]float64{}
	for _, row := range plainRows("log-wide.csv", ',') {
		for col, exercise := range strings.Split(strings.TrimSpace(header), ",") {
			if col > 0 && row[col] != "" {
				want[row[0]+" "+exercise] = must(strconv.ParseFloat(row[col], 64))
			}
		}
	}
	for _, h := range logOf(`{log: log-wide.csv, format: wide}`) {
		for _, x := range h.Interactions {
			got[h.Student+" "+x.Exercise] = *x.Correct
		}
	}
	equal(t, want, got)
}

func TestCasesOfScores(t *testing.T) {
	scores, s, err := scoresOf(inCases(`scores: scores-na.csv`))
	equal(t, 40, len(must(scores, err)))
	equal(t, map[string]int{"no score": 1}, drops(s))
	scores, _, err = scoresOf(inCases(`scores: scores-percent.csv`))
	for i, row := range plainRows("scores-percent.csv", ',') {
		equal(t, must(strconv.ParseFloat(strings.TrimSuffix(row[2], "%"), 64)), must(scores, err)[i].Value)
	}
}

// experimentOf gives the data of a case's experiment file, with some changes.
func experimentOf(name string, sets ...string) Data {
	var e struct {
		Kind, Seed, Pretrain, Finetune, Model any
		Data                                  Data
	}
	must(0, must(settings.Load(cases+name, sets)).Decode(&e))
	return e.Data.Resolve(filepath.Dir(cases + name))
}

func readCase(name string, sets ...string) ([]history.History, Summary) {
	all, s, err := histories(experimentOf(name, sets...))
	return must(all, err), s
}

func TestCasesOfKeys(t *testing.T) {
	want, _ := readCase("numeric-key/marked.yaml")
	got, _ := readCase("numeric-key/e.yaml")
	equal(t, want, got)

	_, _, err := histories(experimentOf("wrong-key-coding/e.yaml"))
	refused(t, err, "no response matches the key")
	want, _ = readCase("wrong-key-coding/marked.yaml")
	got, _ = readCase("wrong-key-coding/e.yaml", "data.recode.correct_answer={0: a, 1: b, 2: c, 3: d}")
	equal(t, want, got)
}

func TestCaseOfRepeatedRows(t *testing.T) {
	_, kept := readCase("duplicate-log-rows/e.yaml")
	warned(t, kept, "240 rows repeat an earlier row")
	warned(t, kept, "data.log.duplicates: first")
	_, dropped := readCase("duplicate-log-rows/e.yaml", "data.log.duplicates=first")
	equal(t, map[string]int{"repeats an earlier row": 240}, drops(dropped))
	equal(t, kept.Used-240, dropped.Used)
	_, real := readCase("duplicate-log-rows/e.yaml", "data.log.duplicates=all")
	equal(t, [2]int{kept.Used, 0}, [2]int{real.Used, len(real.Warnings)})
}

func TestCaseOfLectureRows(t *testing.T) {
	_, _, err := histories(experimentOf("lecture-rows/e.yaml"))
	refused(t, err, "data.missing")
	refused(t, err, "data.where")
	rows := plainRows("lecture-rows/log.csv", ',')
	questions := len(slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row[4] == "-1" }))
	for set, want := range map[string]int{
		"data.where.content_type_id=0": questions, "data.where.answered_correctly.not=-1": questions,
		"data.missing=-1": len(rows),
	} {
		_, s := readCase("lecture-rows/e.yaml", set)
		equal(t, [2]int{len(rows), want}, [2]int{s.Read, s.Used})
	}
}
