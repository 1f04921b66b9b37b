package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/server"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// tinyNetwork is the settings of a model for logs that trains in a moment.
const tinyNetwork = `model: {layers: 1, hidden: 8, heads: 1, feed_forward: 8,
  embedding: 8, head_width: 4, random_features: 8}
pretrain: [{objective: am, steps: 2, batch: 4}]
finetune: {steps: 2, batch: 4, cutoffs: 2}
`

// serverFor serves a model in this process, and writes the server's log to log.
func serverFor(t *testing.T, model string, log io.Writer) http.Handler {
	t.Helper()
	s, err := server.New(server.Config{
		Sources: []server.Source{server.ParseSource(model)},
		Limits:  server.DefaultLimits(),
		Logger:  slog.New(slog.NewJSONHandler(log, nil)),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// exchange sends a request to a server, and returns the reply's status and body.
func exchange(s http.Handler, method, route, contentType string, body io.Reader) (int, string) {
	request := httptest.NewRequest(method, "http://localhost"+route, body)
	request.Header.Set("Content-Type", contentType)
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, request)
	return reply.Code, reply.Body.String()
}

func postJSON[Reply any](t *testing.T, s http.Handler, route string, request any) (reply Reply) {
	t.Helper()
	body, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	status, text := exchange(s, "POST", route, "application/json", bytes.NewReader(body))
	if err := json.Unmarshal([]byte(text), &reply); err != nil || status != http.StatusOK {
		t.Fatalf("status %d, %v: %s", status, err, text)
	}
	return reply
}

func csvOf(rows [][]string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a builder can't fail
	return text.String()
}

func pickOne[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func awkwardAnswer(rng *rand.Rand) score.Answer {
	var text strings.Builder
	for range rng.IntN(7) {
		text.WriteString(pickOne(rng, "water vapor condenses", " on the cold glass", "<p>", "</p>", "<br>", "&nbsp;",
			"&lt;b&gt;air&lt;/b&gt;", "&amp;lt;", " x<y ", "<title>", "\r\n", "\t", " ",
			"cafe\u0301", `"`, ",", "<b>it</b>"))
	}
	return score.Answer{Item: pickOne(rng, "glass", " glass ", "moon"), Text: text.String()}
}

func TestAnAnswerGetsOneScoreByEveryDoor(t *testing.T) {
	t.Parallel()
	for _, markup := range []string{"html", "none"} {
		dir, file := answersExperiment(t)
		call(t, 0, "run", file, "--out", filepath.Join(dir, "out"),
			"--set", "data.markup="+markup, "--set", "pretrain=[]")
		model := filepath.Join(dir, "out", "model")
		rng := rand.New(rand.NewPCG(1, 2))
		answers := []score.Answer{
			{Item: "glass", Text: "the glass is cold so x<y and water vapor condenses on it"},
			{Item: "glass", Text: "<p>the glass is cold so x<y and water vapor condenses on it</p>"},
			{Item: "glass", Text: "<p><br></p>"},
		}
		for range 200 {
			answers = append(answers, awkwardAnswer(rng))
		}
		rows := [][]string{{"item", "text"}}
		var posted []map[string]string
		for _, a := range answers {
			rows = append(rows, []string{a.Item, a.Text})
			posted = append(posted, map[string]string{"item": a.Item, "text": a.Text})
		}

		scorer, err := score.Open(model)
		if err != nil {
			t.Fatal(err)
		}
		defer scorer.Close()
		scores, err := scorer.Score(t.Context(), answers)
		if err != nil {
			t.Fatal(err)
		}
		stdout, _ := call(t, 0, "score", "--model", model, writeFile(t, csvOf(rows), dir, "new.csv"))
		written := records(t, stdout)[1:]
		reply := postJSON[struct {
			Scores []struct {
				Prediction, Note string
				Confidence       float64
				Review           bool
			}
		}](t, serverFor(t, model, io.Discard), "/v1/score", map[string]any{"answers": posted})

		for i, s := range scores {
			want := fmt.Sprint(s.Prediction, "|", tabular.RoundProbability(s.Confidence), "|", s.Review, "|", s.Note)
			row, sent := written[i], reply.Scores[i]
			byFile := strings.Join([]string{row[2], cmp.Or(row[3], "0"), row[4], row[5]}, "|")
			byHTTP := fmt.Sprint(sent.Prediction, "|", sent.Confidence, "|", sent.Review, "|", sent.Note)
			if byFile != want || byHTTP != want {
				t.Errorf("markup %s, %q:\nGo   %s\nfile %s\nHTTP %s", markup, answers[i], want, byFile, byHTTP)
			}
		}
		readsHTML := markup == "html"
		isSame := reflect.DeepEqual(scores[0], scores[1])
		if isSame != readsHTML || scores[2].Reasons.Has(score.ReasonEmpty) != readsHTML {
			t.Errorf("markup %s: %+v", markup, scores[:3])
		}
	}
}

// courseRow is an interaction on a day of a course.
type courseRow struct {
	Time     float64 `json:"time"`
	Exercise string  `json:"exercise"`
	Part     string  `json:"part"`
	Correct  float64 `json:"correct"`
}

// courseWork returns a student's answers over some days, each with a row for both of its exercise's skills.
func courseWork(rng *rand.Rand, days int, skill float64) (rows []courseRow) {
	for day := range days {
		row := courseRow{Time: float64(day) + float64(rng.IntN(100))/100, Exercise: fmt.Sprint("é", rng.IntN(5))}
		if rng.Float64() < skill {
			row.Correct = 1
		}
		for _, row.Part = range []string{"a", "b"} {
			rows = append(rows, row)
		}
	}
	return rows
}

func courseCSV(work map[string][]courseRow) string {
	rows := [][]string{{"student", "time", "exercise", "part", "correct"}}
	for _, student := range slices.Sorted(maps.Keys(work)) {
		for _, r := range work[student] {
			rows = append(rows, []string{student, fmt.Sprint(r.Time), r.Exercise, r.Part, fmt.Sprint(r.Correct)})
		}
	}
	return csvOf(rows)
}

const inDays = "time: {column: time, unit: d}, taken_at: {column: taken_at, unit: d}"

// courseModel trains on a log in days of a course, to predict two outcomes on day 20. The stronger students pass.
func courseModel(t *testing.T, students int) (dir, model string) {
	t.Helper()
	dir = t.TempDir()
	rng := rand.New(rand.NewPCG(3, 4))
	work := map[string][]courseRow{}
	scores := "student,taken_at,passed,failed\n"
	for i := range students {
		student := fmt.Sprint("s", i)
		work[student] = courseWork(rng, 40, 0.2+0.6*float64(i%2))
		scores += fmt.Sprintf("%s,20,%d,%d\n", student, i%2, 1-i%2)
	}
	writeFile(t, courseCSV(work), dir, "log.csv")
	writeFile(t, scores, dir, "scores.csv")
	file := writeFile(t, "kind: dpa\noutcome: yes-no\nnext_answer: true\n"+tinyNetwork+
		"data: {log: log.csv, scores: scores.csv, columns: {score: [passed, failed], "+inDays+"}}\n", dir, "e.yaml")
	call(t, 0, "run", file, "--out", filepath.Join(dir, "out"))
	return dir, filepath.Join(dir, "out", "model")
}

func TestAHistoryGetsOneEstimateByEveryDoor(t *testing.T) {
	dir, model := courseModel(t, 60)
	rng := rand.New(rand.NewPCG(5, 6))
	work := map[string][]courseRow{}
	asked := "student,taken_at\n"
	var histories []predict.History
	var posted []map[string]any
	for i := range 60 {
		student := fmt.Sprint("new", i)
		rows := courseWork(rng, 1+rng.IntN(30), 0.5)
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		day := float64(rng.IntN(100)) / 4
		h := predict.History{TakenAt: predict.Day(day)}
		for j := range rows {
			r := &rows[j]
			r.Exercise = pickOne(rng, r.Exercise, r.Exercise+" ", strings.ReplaceAll(r.Exercise, "é", "e\u0301"))
			x := predict.Interaction{Time: predict.Day(r.Time), Exercise: r.Exercise, Part: r.Part, Correct: &r.Correct}
			h.Interactions = append(h.Interactions, x)
		}
		work[student] = rows
		asked += fmt.Sprintf("%s,%g\n", student, day)
		histories = append(histories, h)
		posted = append(posted, map[string]any{"taken_at": day, "interactions": rows})
	}

	predictor, err := predict.Open(model)
	if err != nil {
		t.Fatal(err)
	}
	defer predictor.Close()
	estimates, err := predictor.Predict(t.Context(), histories)
	if err != nil {
		t.Fatal(err)
	}
	stdout, _ := call(t, 0, "predict", "--model", model, "--log", writeFile(t, courseCSV(work), dir, "new.csv"),
		"--at", writeFile(t, asked, dir, "at.csv"))
	written := records(t, stdout)[1:]
	s := serverFor(t, model, io.Discard)
	reply := postJSON[struct {
		Estimates []struct {
			TakenAt      float64 `json:"taken_at"`
			Prediction   float64
			Interactions int
		}
	}](t, s, "/v1/predict", map[string]any{"histories": posted})

	for i, e := range estimates {
		day := posted[i]["taken_at"].(float64)
		want := fmt.Sprint(day, tabular.RoundScore(e.Value), e.Interactions)
		byFile := written[i][1] + " " + written[i][2] + " " + written[i][5]
		byHTTP := fmt.Sprint(reply.Estimates[i].TakenAt, reply.Estimates[i].Prediction, reply.Estimates[i].Interactions)
		answered := len(lists.Filter(work[written[i][0]], func(r courseRow) bool { return r.Time < day })) / 2
		if byFile != want || byHTTP != want || e.Interactions != answered {
			t.Errorf("history %d of %d answers:\nGo   %s\nfile %s\nHTTP %s", i, answered, want, byFile, byHTTP)
		}
	}
	if tested := readFile(t, dir, "out", "predictions.csv"); strings.Contains(tested, "1970-") {
		t.Errorf("predictions.csv has dates:\n%.300s", tested)
	}

	_, err = predictor.Predict(t.Context(), []predict.History{{TakenAt: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}})
	contains(t, fmt.Sprint(err), "predict.Day")
	for _, at := range []string{`"2026-03-01T00:00:00Z"`, "1772323200"} {
		body := strings.NewReader(`{"histories": [{"interactions": [], "taken_at": ` + at + `}]}`)
		status, text := exchange(s, "POST", "/v1/predict", "application/json", body)
		if status != http.StatusBadRequest {
			t.Errorf("at %s: status %d, %s", at, status, text)
		}
	}
}

func TestKeptOutcomesAreReadAsTheyWere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rng := rand.New(rand.NewPCG(7, 8))
	log, scores := "pupil,exercise,correct,mode\n", "student,first,second\n"
	for i := range 40 {
		for j := range 20 {
			log += fmt.Sprintf("s%d,q%d,%d,%s\n", i, j, rng.IntN(2), pickOne(rng, "practice", "exam"))
		}
		scores += fmt.Sprintf("s%d,%d,%d\n", i, rng.IntN(100), rng.IntN(100))
	}
	file := writeFile(t, log, dir, "log.csv")
	writeFile(t, strings.Replace(log, "pupil", "student", 1), dir, "plain.csv")
	writeFile(t, scores, dir, "scores.csv")
	var predicted []string
	for name, settings := range []string{
		"data: {log: log.csv, scores: scores.csv, where: {mode: practice}, columns: {student: pupil, score: [first]}}",
		"data: {log: plain.csv, scores: scores.csv, columns: {score: [second]}}\nfrom: 0/model",
	} {
		out := filepath.Join(dir, fmt.Sprint(name))
		call(t, 0, "run", writeFile(t, "kind: dpa\n"+tinyNetwork+settings, dir, "e.yaml"), "--out", out)
		stdout, _ := call(t, 0, "predict", "--model", filepath.Join(out, "model"), "--log", file, "--outcome", "first")
		predicted = append(predicted, stdout)
	}
	if predicted[0] != predicted[1] || records(t, predicted[0])[1][5] == "20" {
		t.Errorf("before:\n%.200s\nafter:\n%.200s", predicted[0], predicted[1])
	}
	stdout, _ := call(t, 0, "predict", "--model", filepath.Join(dir, "1", "model"),
		"--log", filepath.Join(dir, "plain.csv"))
	if read := records(t, stdout)[1][5]; read != "20" {
		t.Errorf("the new outcome read %s interactions", read)
	}
}

func TestKeptQuestionsAreReadAsTheyWere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	base, err := filepath.Abs("../../sciedbert/testdata/tiny")
	if err != nil {
		t.Fatal(err)
	}
	write := func(item, header string) string {
		text := header + "\n"
		for i := range 40 {
			text += fmt.Sprintf("%s,<b>%s</b> %d,%d\n", item, []string{"the air", "heat moves"}[i%2], i, i%2)
		}
		return writeFile(t, text, dir, item+".csv")
	}
	old, fresh := write("old", "Prompt,Reply,score"), write("fresh", "Task,Essay,score")
	var scored []string
	for name, settings := range []string{
		"data: {train: old.csv, markup: none, columns: {item: Prompt, text: Reply}}\nbase: " + base,
		"data: {train: fresh.csv, markup: html, columns: {item: Task, text: Essay}}\nfrom: 0/model",
	} {
		out := filepath.Join(dir, fmt.Sprint(name))
		file := writeFile(t, "kind: sciedbert\nfinetune: {encoder: frozen}\n"+settings, dir, "e.yaml")
		call(t, 0, "run", file, "--out", out)
		stdout, _ := call(t, 0, "score", "--model", filepath.Join(out, "model"), old)
		scored = append(scored, stdout)
	}
	if scored[0] != scored[1] {
		t.Errorf("before:\n%.300s\nafter:\n%.300s", scored[0], scored[1])
	}
	stdout, _ := call(t, 0, "score", "--model", filepath.Join(dir, "1", "model"), fresh)
	if row := records(t, stdout)[2]; row[1] != "fresh" || row[2] != "1" {
		t.Errorf("the new question's file gave %q", row)
	}
}
