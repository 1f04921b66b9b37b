package input

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/message"
)

func TestLogWithKeyAndFeatures(t *testing.T) {
	d := data(`
columns: {student: user, elapsed_time: {column: took, unit: ms}, part: topic}
features: {kind: categorical, late: continuous}
`)
	d.Exercises = write(t, "key.csv", "exercise,correct_answer,topic,time_limit\nq1,b,algebra,30\nq2,1.0,,\n")
	d.Log = write(t, "log.csv", `user,exercise,response,took,timeliness,kind,late,timestamp
a,q1,B,1500,yes,quiz,-2,
a,q2,2,-1,,,,
user,exercise,response,took,timeliness,kind,late,timestamp
,q1,b,1,,,,
a,,b,1,,,,
a,q9,b,0,,quiz,0.5,
a,q2,,,no,,,
Total,,,1501,,,,
`)
	got, s, err := histories(d)
	must(0, err)
	quiz := map[string]string{"kind": "quiz"}
	equal(t, []history.History{{Student: "a", Interactions: []history.Interaction{
		{
			Exercise:   "q1",
			Part:       "algebra",
			Response:   "B",
			Correct:    new(1.0),
			Elapsed:    new(1500 * time.Millisecond),
			TimeLimit:  new(30 * time.Second),
			Timely:     new(true),
			Categories: quiz,
			Numbers:    map[string]float64{"late": -2},
		},
		{Exercise: "q2", Response: "2", Correct: new(0.0)},
		{
			Exercise:   "q9",
			Response:   "b",
			Elapsed:    new(time.Duration(0)),
			Categories: quiz,
			Numbers:    map[string]float64{"late": 0.5},
		},
		{Exercise: "q2", Timely: new(false)},
	}}}, got)
	dropped := map[string]int{"no student": 1, "no exercise": 1, "a row of totals": 1, "the column names again": 1}
	equal(t, dropped, drops(s))
	warned(t, s, "1 of 4 rows have an exercise that the exercises table lacks")
	warned(t, s, "negative values of took")
	warned(t, s, `"timestamp" is unused; if it is the time, set data.columns.time`)
	for _, want := range []string{
		"8 rows read: 4 used, 4 dropped",
		"1 dropped: no student (first at " + d.Log[0] + ":5)",
		"0 to 1.5 s, mean 0.75; 2 empty",
	} {
		if !strings.Contains(strings.Join(strings.Fields(s.Describe(message.Full)), " "), want) {
			t.Errorf("the summary lacks %q:\n%v", want, s)
		}
	}
}

func TestEdNetIsTheSameHoweverPacked(t *testing.T) {
	const head = "timestamp,solving_id,question_id,user_answer,elapsed_time\n"
	dir := t.TempDir()
	var tarred, zipped bytes.Buffer
	tw := tar.NewWriter(&tarred)
	zw := zip.NewWriter(&zipped)
	for _, m := range []struct{ name, content string }{
		{"u2.csv", head + "1446493778000,1,q1,a,500\n"},
		{"u1.csv", head + "1446493778000,1,q1,b,2000\n"},
		{"u3.csv", head},
	} {
		must(0, os.WriteFile(filepath.Join(dir, m.name), []byte(m.content), 0o600))
		must(0, tw.WriteHeader(&tar.Header{Name: "KT1/" + m.name, Size: int64(len(m.content))}))
		must(io.WriteString(io.MultiWriter(tw, must(zw.Create("KT1/"+m.name))), m.content))
	}
	must(0, tw.Close())
	must(0, zw.Close())
	key := write(t, "questions.csv", "question_id,correct_answer,part,tags\nq1,b,5,1;2\n")
	d := Data{Format: "ednet", Exercises: key}
	one := func(student, response string, correct float64, elapsed time.Duration) history.History {
		return history.History{Student: student, Interactions: []history.Interaction{
			{Time: early, Exercise: "q1", Part: "5", Response: response, Correct: &correct, Elapsed: &elapsed},
		}}
	}
	for _, paths := range [][]string{
		{dir},
		{filepath.Join(dir, "u*.csv")},
		write(t, "KT1.tar.gz", gzipped(tarred.String())),
		write(t, "KT1.zip", zipped.String()),
	} {
		d.Log = paths
		got, s, err := histories(d)
		must(0, err)
		equal(t, []history.History{one("u1", "b", 1, 2*time.Second), one("u2", "a", 0, time.Second/2)}, got)
		equal(t, 3, s.FileCount)
	}
	d.Exercises = nil
	_, _, err := histories(d)
	refused(t, err, "data.exercises")
}

func TestRefusals(t *testing.T) {
	const log = "student,exercise,correct,elapsed_time\n"
	for _, c := range []struct{ kind, yaml, content, want string }{
		{
			"log",
			"",
			log + "a,q,1,12000\na,q,1,900\na,q,1,8000\n",
			"look like milliseconds; set data.columns.elapsed_time: {column: elapsed_time, unit: ms}",
		},
		{"log", "", log + "a,q,1,0.000139\n", "unit: d"},
		{"log", "", log + "a,q,1,1\na,q,maybe,1\n", `t.csv:3: correct "maybe" is not TRUE`},
		{"log", "", log + "a,q,85,1\n", "not from 0 to 1"},
		{"log", "", log, "no rows below the column names"},
		{
			"log",
			"",
			"user,exercise,correct\na,q,1\n",
			`t.csv:1: no column for student, among ["user" "exercise" "correct"]; name it with data.columns.student`,
		},
		{"log", "", "student,correct\na,1\n", "no column for exercise"},
		{
			"log",
			"columns: {elapsed_time: elapsed}",
			log + "a,q,1,1\n",
			`no column "elapsed", which data.columns.elapsed_time names`,
		},
		{"log", "features: {kind: categorical}", log + "a,q,1,1\n", `no column "kind"`},
		{"log", "features: {kind: text}", log, "data.features.kind: "},
		{"log", "columns: {elapsed: x}", log, "data.columns.elapsed: not a role"},
		{"log", "columns: {time: {unit: weeks}}", log, "data.columns.time.unit: "},
		{"log", "time_zone: Local", log, "data.time_zone: "},
		{"log", "encoding: ansi-ish", log, "data.encoding: "},
		{
			"scores",
			"",
			"student,score\na,1\nb,2\na,3\n",
			`t.csv:4: score "3" is a second score for one test of student "a", who has 1 at`,
		},
		{"scores", "", "student,taken_at,score\na,2020-01-01 10:00,1\na,2020-01-01T10:00Z,3\n", "set data.duplicates"},
		{"scores", "", "student,score\na,ill\n", `t.csv:2: score "ill" is not a number`},
		{"scores", "", "student,score\na,NA\n", "every row was dropped: no score (1)"},
		{"scores", "", "student,score,fold\na,1,1\nb,1,\n", "give every score a fold"},
		{
			"scores",
			"",
			"student,taken_at,score,fold\na,2020-01-01,1,1\na,2020-02-01,1,2\n",
			"keep a student in one fold",
		},
		{
			"answers",
			"",
			"text,score\na,1\nb,absent\n",
			`t.csv:3: score "absent" is not a number, unlike other scores of its item`,
		},
		{"answers", "", "text,score\na,good\nb,Good\n", "differs only in case"},
		{"answers", "", "id,text,score\n1,a,1\n1,a,2\n", "set data.duplicates"},
		{"answers", "", "text,score\n,1\n,2\n", "every answer is empty"},
		{"answers", "columns: {score: scor2}", "text,score,score2\na,1,2\n", `no column "scor2"`},
		{"answers", "items: [5]", "text,score\na,1\n", "no column for item"},
		{"answers", "items: [5]", "item,text,score\n6,a,1\n", "not in data.items"},
	} {
		_, _, err := kinds[c.kind].read(data(c.yaml), write(t, "t.csv", c.content))
		refused(t, err, c.want)
	}
}

func TestDuplicateScores(t *testing.T) {
	values := func(setting, content string) (values []float64, s Summary) {
		scores, s, err := scoresOf(Data{Scores: write(t, "t.csv", content), Duplicates: setting})
		must(0, err)
		equal(t, s.Read, s.Used+s.Dropped)
		for _, score := range scores {
			values = append(values, score.Value)
		}
		return values, s
	}
	for setting, want := range map[string][]float64{"first": {2}, "last": {1}, "highest": {3}, "all": {2, 3, 1}} {
		got, _ := values(setting, "student,score\na,2\na,3\na,1\n")
		equal(t, want, got)
	}
	got, s := values("", "student,taken_at,score\na,2020-01-01,2\na,2020-01-01,3\na,2020-01-01,3\n")
	equal(t, []float64{2, 3}, got)
	warned(t, s, "set data.duplicates")
}

func TestAMappingReadsFilesWithoutScores(t *testing.T) {
	const yaml = `{train: a.csv, items: [1], columns: {student: who, score: mark, text: essay, second_score: mark2}}`
	d := data(yaml).Mapping()
	equal(t, []string(nil), d.Train)
	var stored Data
	must(0, json.Unmarshal(must(json.Marshal(d)), &stored))

	stored.Scores = write(t, "at.csv", "who,taken_at\nb,2015-11-22 09:00\n,2015-11-22 09:00\nb,2015-11-22 09:00\n")
	tests, _, err := ReadTests(context.Background(), stored)
	must(0, err)
	equal(t, "b||b", tests[0].Student+"|"+tests[1].Student+"|"+tests[2].Student)
	equal(t, true, math.IsNaN(tests[0].Value) && tests[2].TakenAt.Equal(late))

	withStdin(t, "item,essay\n1,a\n2,\n1,b,c\n")
	var answers []Answer
	for a, aErr := range StreamAnswers(context.Background(), stored, []string{"-"}, Kept{}) {
		answers = append(answers, a)
		err = aErr
	}
	equal(t, []Answer{{ID: "1", Item: "1", Text: "a"}, {ID: "2", Item: "2"}, {}}, answers)
	refused(t, err, "stdin:4:")
	for a := range StreamAnswers(context.Background(), stored, write(t, "t.csv", "text\nfirst\nsecond\n"), Kept{}) {
		equal(t, "first", a.Text)
		break
	}
}

func TestKeptCellsAreThoseOfTheTestsToPredict(t *testing.T) {
	d := inFolder(t, `{scores: at.csv, where: {exam: final}}`, "at.csv", "student,exam\na,mock\nb,final\n")
	tests, _, err := ReadTests(context.Background(), d)
	equal(t, 2, len(must(tests, err)))
	var kept []string
	must(
		0,
		VisitKept(
			context.Background(),
			d,
			d.Scores,
			[]string{"exam"},
			func(_ string, cells []string) { kept = append(kept, cells...) },
		),
	)
	equal(t, []string{"mock", "final"}, kept)
}

func TestALogsOwnFormatCanBeEdNet(t *testing.T) {
	d := inFolder(t, `log: {path: u7.csv, format: ednet}`, "u7.csv", "question_id,user_answer,solving_id\nq1,a,3\n")
	equal(t, true, d.IsEdNet())
	kept := map[string][]string{}
	must(
		0,
		VisitKept(
			context.Background(),
			d,
			d.Log,
			[]string{"solving_id"},
			func(student string, cells []string) { kept[student] = cells },
		),
	)
	equal(t, map[string][]string{"u7": {"3"}}, kept)
}

func TestAColumnHasOneRole(t *testing.T) {
	d := data(`{items: [5.0], columns: {item: question, group: ""}}`)
	paths := write(t, "t.csv", "question,text,score,group\n5,a, good ,x\n6,b,bad,x\n5,c,,x\n")
	got, _, err := ReadAnswers(context.Background(), d, paths)
	must(0, err)
	equal(t, []Answer{{ID: "1", Item: "5", Text: "a", Score: "good"}}, got)
}

func TestCorpus(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.txt":   "\ufeffCells hold figures, text, and more.\r\n\r\nSecond paragraph.\r\n",
		"b.txt":   "item\ttext\n1\tkept\n2\tother item\n1\t\n",
		"c.md":    "# Title",
		"d.jsonl": `{"text":"no item"}`,
		"e.txt":   "",
		"f.pdf":   "x",
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	stream, s, err := ReadCorpus(t.Context(), Data{Items: []string{"1"}}, []string{dir})
	var got []string
	must(0, must(stream, err).Read(func(text string) error {
		got = append(got, strings.Clone(text))
		return nil
	}))
	equal(t, []string{"Cells hold figures, text, and more.\n\nSecond paragraph.", "kept", "# Title", "no item"}, got)
	equal(t, [3]int{7, 4, 3}, [3]int{s.Read, s.Used, s.Dropped})
	warned(t, s, "f.pdf")

	d := Data{Train: []string{"*.txt", "a.txt"}, Test: []string{filepath.Join(dir, "c.md")}}
	resolved := []string{filepath.Join(dir, "*.txt"), filepath.Join(dir, "a.txt"), filepath.Join(dir, "c.md")}
	equal(t, resolved, d.Resolve(dir).Paths())
	equal(t, "*.txt", d.Train[0])
}

func TestReadRatings(t *testing.T) {
	path := write(t, "t.csv", "id;System;h1;school\n1;2,50;3,0;007\n2;1;2;north\nAverage;1,75;2,5;\n")[0]
	columns := RatingColumns{System: "system", Humans: []string{"h1"}, Groups: []string{"school"}}
	got, _, err := ReadRatings(context.Background(), Data{}, path, columns)
	must(0, err)
	equal(t, 2, len(got.Rows))
	equal(t, []float64{2.5, 3}, got.Rows[0].Scores)
	equal(t, []string{"007"}, got.Rows[0].Groups)
	_, _, err = ReadRatings(context.Background(), Data{}, path, RatingColumns{System: "system", Humans: []string{"h2"}})
	refused(t, err, `(the nearest is "h1")`)
}

func TestRealData(t *testing.T) {
	const shared = "../../../../shared"
	if _, err := os.Stat(shared + "/experiments"); err != nil {
		t.Skip("the real data is absent")
	}
	for name, want := range map[string][2]int{
		"cloze": {32504, 478}, "credential": {196320, 1636}, "oulad": {168780, 4955}, "ednet": {251874, 971},
		"asap-science": {8182, 2726}, "scientsbank": {4969, 540},
	} {
		var e struct {
			Kind, Base, Seed, Pretrain, Finetune any
			Data                                 Data
		}
		must(0, must(settings.Load(shared+"/experiments/"+name+".yaml", nil)).Decode(&e))
		d := e.Data.Resolve(shared + "/experiments")
		used := func(_ any, s Summary, err error) int { return must(s.Used, err) }
		if e.Kind == "dpa" {
			equal(t, want, [2]int{used(histories(d)), used(scoresOf(d))})
		} else {
			equal(
				t,
				want,
				[2]int{
					used(ReadAnswers(context.Background(), d, d.Train)),
					used(ReadAnswers(context.Background(), d, d.Test)),
				},
			)
		}
	}
	d := data("columns: {item: EssaySet, text: EssayText, score: Score1}")
	answers, _, err := ReadAnswers(
		context.Background(),
		d,
		[]string{shared + "/data/answers/asap-science/native-sample.tsv"},
	)
	equal(t, 300, len(must(answers, err)))
	equal(t, false, strings.Contains(fmt.Sprint(answers), `""B""`))
}

func BenchmarkReadLog(b *testing.B) {
	const rows = 200_000
	var text strings.Builder
	text.WriteString("student,time,exercise,part,response,correct,elapsed_time\n")
	for i := range rows {
		at := early.Add(time.Duration(i) * time.Minute).Format(time.DateTime)
		fmt.Fprintf(&text, "s%d,%s,q%d,%d,%c,%d,%d.5\n", i/100, at, i*7%5000, i%7, 'a'+i%4, i%2, i%90)
	}
	d := Data{Log: write(b, "log.csv", text.String())}
	for b.Loop() {
		_, _, err := ReadLog(b.Context(), d, slog.New(slog.DiscardHandler), dpa.OpenLog)
		must(0, err)
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
