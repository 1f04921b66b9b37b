package input

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
)

func TestEachTableHasItsOwnSettings(t *testing.T) {
	d := inFolder(t, `
log: {path: log.csv, encoding: windows-1252, dates: month-first, columns: {student: who, exercise: [unit, step]}}
scores: {path: scores.csv, dates: day-first, columns: {student: [first, last], score: who}, where: {exam: Final}}
recode: {correct: {"✓": 1, 2: 0.5, skipped: null}}
`, "log.csv", "who,time,unit,step,correct\nZo\xeb Li,11/02/2015,u1,a,2.0\nZo\xeb Li,11/03/2015,u1,b,Skipped\n",
		"scores.csv", "first,last,exam,taken_at,who\nZoë,Li,mock,01/12/2015,3\nZoë,Li,final,02/12/2015,7\n")
	day := func(month time.Month, day int) time.Time { return time.Date(2015, month, day, 0, 0, 0, 0, time.UTC) }
	log, _, err := histories(d)
	equal(t, []history.History{{Student: "Zoë Li", Interactions: []history.Interaction{
		{Time: day(11, 2), Exercise: "u1 a", Correct: new(0.5)}, {Time: day(11, 3), Exercise: "u1 b"},
	}}}, must(log, err))
	scores, s, err := scoresOf(d)
	equal(t, []history.Score{{Student: "Zoë Li", Value: 7, TakenAt: day(12, 2)}}, must(scores, err))
	equal(t, map[string]int{"its exam is left out by data.where": 1}, drops(s))
}

func TestOneFileGivesTrainingAndTestAnswers(t *testing.T) {
	d := inFolder(t, `{train: {path: a.csv, where: {use: [a, b]}}, test: {path: a.csv, where: {use: {not: [a, b]}}}}`,
		"a.csv", "use,text,score\na,one,1\nb,two,2\nc,three,3\n")
	for table, want := range map[string][]string{"train": {"|one|1", "|two|2"}, "test": {"|three|3"}} {
		got, _, err := ReadAnswers(context.Background(), d.For(table), d.Train)
		equal(t, want, itemsTextsAndScores(must(got, err)))
	}
	scored := 0
	for a, err := range StreamAnswers(context.Background(), d.Mapping(), d.Train, Kept{}) {
		must(a, err)
		scored++
	}
	equal(t, 3, scored)
}

func TestAModelKeepsEachTablesSettings(t *testing.T) {
	stored := data(`train: {path: a.csv, encoding: windows-1252, columns: {text: essay}}`).Stored()
	first := func(content string, sets ...string) (string, error) {
		for a, err := range StreamAnswers(context.Background(), must(ParseMapping(stored, sets)), write(t, "new.csv", content), Kept{}) {
			return a.Text, err
		}
		return "", nil
	}
	equal(t, "Zoë", must(first("essay\nZo\xeb\n")))
	_, err := first("essay\nZoë\n")
	refused(t, err, "--set data.encoding=utf-8")
	equal(t, "Zoë", must(first("essay\nZoë\n", "data.encoding=utf-8")))
	equal(t, "Zoë", must(first("essay\nZoë\n", "data.train.encoding=utf-8")))
}

func TestAUnitJoinsATablesOwnColumn(t *testing.T) {
	for yaml, want := range map[string]Column{
		`{columns: {time: {unit: ms}}, log: {columns: {time: at}}}`:            {Column: "at", Unit: "ms"},
		`{columns: {time: at}, log: {columns: {time: {unit: ms}}}}`:            {Column: "at", Unit: "ms"},
		`{columns: {time: {column: a, unit: ms}}, log: {columns: {time: at}}}`: {Column: "at"},
		`{columns: {time: at}, log: {columns: {time: ""}}}`:                    {},
	} {
		equal(t, want, data(yaml).For("log").Columns["time"])
	}
}

func TestMistakesInSettings(t *testing.T) {
	for yaml, want := range map[string]string{
		`log: {path: a, dates: sideways}`:           "data.log.dates: ",
		`log: {path: a, scale: [0, 1]}`:             "data.log: a table's own keys",
		`scores: {path: a, format: wide}`:           "data.scores.format: ",
		`recode: {corect: {a: 1}}`:                  `the nearest role is "correct"`,
		`columns: {correct: [a, b]}`:                "data.columns.correct: give one column",
		`columns: {score: {column: a, out_of: 10}}`: "data.columns.score.out_of: ",
	} {
		refused(t, data(yaml).Check(), want)
	}
	const content = "student,exercise,correct,text,score,kind\na,q,1,x,1,a\n"
	d := inFolder(t, `{log: l.csv, train: l.csv, where: {knid: a}}`, "l.csv", content)
	_, s, err := histories(d)
	refused(t, d.CheckUsed("student", must(s, err)), "data.where.knid: none of the tables")
	_, _, err = ReadAnswers(context.Background(), d, d.Train)
	refused(t, err, `the nearest is "kind"`)
}

func TestPointsFirstOfAndRepeatedNames(t *testing.T) {
	d := inFolder(t, `{log: l.csv, columns: {student: {first_of: [mail, login]},
		correct: {column: points, out_of: most}, part: "skill#2"}}`,
		"l.csv", "mail;login;exercise;points;most;skill;skill\n;ann;q1;1,5;2;a;b\nbo@x;bo;q1;NA;2;a;c\n")
	log, _, err := histories(d)
	equal(t, []history.History{
		{Student: "ann", Interactions: []history.Interaction{{Exercise: "q1", Part: "b", Correct: new(0.75)}}},
		{Student: "bo@x", Interactions: []history.Interaction{{Exercise: "q1", Part: "c"}}},
	}, must(log, err))
}

func TestAnUnknownResponseIsNotWrong(t *testing.T) {
	d := inFolder(t, `{log: l.csv, exercises: k.csv}`, "k.csv", "exercise,correct_answer\nq1,0.50\nq2,Na\n",
		"l.csv", "student,exercise,response\na,q1,NA\na,q1,.5\na,q1,0.51\na,q2,NA\n")
	log, _, err := histories(d)
	var got []*float64
	for _, x := range must(log, err)[0].Interactions {
		got = append(got, x.Correct)
	}
	equal(t, []*float64{nil, new(1.0), new(0.0), new(1.0)}, got)
}

func TestAResponseIsNotItsOwnKey(t *testing.T) {
	d := inFolder(t, `{log: l.csv, exercises: k.csv, columns: {response: answer, correct_answer: answer}}`,
		"k.csv", "exercise,answer\nq1,a\n", "l.csv", "student,exercise,answer\ns,q1,b\n")
	log, _, err := histories(d)
	equal(t, new(0.0), must(log, err)[0].Interactions[0].Correct)
}

func TestTagsAreLeftForTheModelToRead(t *testing.T) {
	for _, markup := range []string{"html", "none"} {
		got, _, err := ReadAnswers(
			context.Background(),
			Data{Markup: markup},
			write(t, "a.csv", "text,score\n<b>bold</b>,1\n"),
		)
		equal(t, "<b>bold</b>", must(got, err)[0].Text)
	}
}

func TestRepeatsInALargeLogAreEstimated(t *testing.T) {
	defer func(most int) { mostRemembered = most }(mostRemembered)
	mostRemembered = 1000
	const rows = 8000
	var export strings.Builder
	for i := range rows {
		fmt.Fprintf(&export, "s%d,2024-03-08 09:%02d:30,q%[2]d,1\n", i/50, i%50)
	}
	paths := write(t, "l.csv", "student,time,exercise,correct\n"+export.String()+export.String())
	_, s, err := histories(Data{Log: paths})
	var estimate float64
	must(fmt.Sscanf(must(s, err).Warnings[0].Full, "about %g rows repeat", &estimate))
	if math.Abs(estimate-rows) > rows/10 {
		t.Errorf("about %g repeats of %d", estimate, rows)
	}
	_, s, err = histories(Data{Log: paths, Tables: map[string]Data{"log": {Duplicates: "first"}}})
	equal(t, rows, must(s, err).Dropped)
}

func TestARepeatWithNoTimeOfDayMayBeARetry(t *testing.T) {
	for name, c := range map[string]struct {
		header, row string
		warnings    int
	}{
		"no column":     {header: "student,exercise,correct", row: "a,q1,0"},
		"an empty cell": {header: "student,time,exercise,correct", row: "a,,q1,0"},
		"only a date":   {header: "student,time,exercise,correct", row: "a,2024-03-08,q1,0"},
		"a time of day": {header: "student,time,exercise,correct", row: "a,2024-03-08 09:30:15,q1,0", warnings: 1},
	} {
		t.Run(name, func(t *testing.T) {
			paths := write(t, "l.csv", c.header+"\n"+c.row+"\n"+c.row+"\n")
			_, s, err := histories(Data{Log: paths})
			equal(t, 2, must(s, err).Used)
			equal(t, c.warnings, len(s.Warnings))
			_, s, err = histories(Data{Log: paths, Tables: map[string]Data{"log": {Duplicates: "first"}}})
			equal(t, 1, must(s, err).Used)
		})
	}
}

func TestAnErrorInSettingsHasItsKey(t *testing.T) {
	for yaml, want := range map[string]string{
		`log: {path: a, dates: sideways}`: "data.log.dates",
		`scales: {"a: b": [3, 1]}`:        "data.scales.a: b",
		`columns: {time: {unit: weeks}}`:  "data.columns.time.unit",
	} {
		keyErr, ok := errors.AsType[*settings.KeyError](data(yaml).Check())
		if !ok || keyErr.Key != want {
			t.Errorf("%s: got %v, want the key %s", yaml, keyErr, want)
		}
	}
}
