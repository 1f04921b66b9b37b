package input

import (
	"bytes"
	"context"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/edscore-go/edscore/internal/data/history"
)

func TestSeveralPartsAreReadHoweverTheyAreGiven(t *testing.T) {
	type row struct {
		Student  string   `parquet:"student"`
		Exercise string   `parquet:"exercise"`
		Part     []string `parquet:"part,list"`
	}
	var packed bytes.Buffer
	must(0, parquet.Write(&packed, []row{{"s", "q", []string{"b", "a;1"}}}))
	const head = "student,exercise,"
	for name, c := range map[string]struct{ settings, log, exercises string }{
		"a cell":         {`columns: {part: {column: k, split: "~~"}}`, head + "k\ns,q,b~~ a;1~~b~~\n", ""},
		"recoded":        {"columns: {part: {split: /}}\nrecode: {part: {x: b}}", head + "part\ns,q,x/a;1\n", ""},
		"one name":       {"", head + "part,part,part\ns,q,b,,a;1\n", ""},
		"two names":      {"columns: {part: {columns: [k1, k2], split: /}}", head + "k1,k2\ns,q,b,a;1\n", ""},
		"Python":         {"", head + "part\ns,q,\"['b', 'a;1']\"\n", ""},
		"JSON":           {"", `{"student": "s", "exercise": "q", "part": ["b", "a;1"]}`, ""},
		"Parquet":        {"", packed.String(), ""},
		"a table's rows": {"exercises: key.csv", head + "correct\ns,q,1\n", "exercise,part\nq,b\nq,a;1\nq,b\n"},
	} {
		t.Run(name, func(t *testing.T) {
			all, _, err := histories(inFolder(t, "log: log\n"+c.settings, "log", c.log, "key.csv", c.exercises))
			must(0, err)
			equal(t, []string{"a;1", "b"}, all[0].Interactions[0].Parts)
		})
	}
}

func TestEachFileOfALogHasItsOwnColumns(t *testing.T) {
	const settings = `
log:
  - drills.csv
  - {path: essays.csv, columns: {student: pupil, exercise: item, correct: {column: mark, out_of: 4}}}
features: {hints: continuous}
`
	d := inFolder(t, settings,
		"drills.csv", "student,exercise,correct,hints,time\ns,q,1,2,2025-01-02\n",
		"essays.csv", "pupil,item,mark,time\ns,why,3,2025-01-01\n")
	want, _, err := histories(d)
	must(0, err)
	rows := want[0].Interactions
	if len(rows) != 2 || rows[0].Exercise != "why" || *rows[0].Correct != 0.75 || rows[1].Numbers["hints"] != 2 {
		t.Errorf("got %+v", rows)
	}

	stored := must(ParseMapping(d.Stored(), nil))
	stored.Log = []string{d.Log[1], d.Log[0]}
	got, _, err := histories(stored)
	must(0, err)
	equal(t, want, got)

	_, _, err = histories(
		inFolder(t, "log: [{path: a.csv, columns: {correct: mrak}}]", "a.csv", "student,exercise,mark\ns,q,1\n"),
	)
	refused(t, err, `the nearest is "mark"`)
}

func TestExercisesAreDescribed(t *testing.T) {
	d := inFolder(t, "exercises: key.csv\nexercise_features: {steps: continuous, kind: categorical}",
		"key.csv", "exercise,wording,steps,kind\nq,What is 2 + 2?,1,sum\n")
	equal(t, []history.Exercise{{
		ID:         "q",
		Wording:    "What is 2 + 2?",
		Categories: map[string]string{"kind": "sum"},
		Numbers:    map[string]float64{"steps": 1},
	}}, must(ReadExercises(context.Background(), d)))
}

func TestCandidatesHaveTheLogsColumns(t *testing.T) {
	d := data("log: {path: x, columns: {student: user_id, time: {column: hour, unit: h}}}")
	for _, header := range []string{"user_id,exercise,hour", "student,exercise,time"} {
		candidates, _, err := ReadCandidates(context.Background(), d, write(t, "c.csv", header+"\ns,q,48\n"))
		must(0, err)
		equal(t, []Candidate{{"s", history.Interaction{Exercise: "q", Time: history.Day(2)}}}, candidates)
	}
}
