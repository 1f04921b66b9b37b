package server

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestScoresAreThoseOfTheSDK(t *testing.T) {
	for dir, item := range map[string]string{answersModel: "spoon", rubricModel: "a", newItemsModel: "new"} {
		s := start(t, serve(Source{Name: "m", Dir: dir}))
		scorer := must(score.Open(dir, score.WithReviewBelow(reviewBelow)))
		defer scorer.Close()
		var asked []score.Answer
		var bodies []string
		for i := range 150 { // several turns
			text := strings.Join(strings.Fields(goodAnswer)[:i%11], " ")
			asked = append(asked, score.Answer{Item: item, Text: text, Reference: "heat moves"})
			bodies = append(bodies, fmt.Sprintf(`{"item": %q, "text": %q, "references": ["heat moves"]}`, item, text))
		}
		reply := decoded[scoreReply](send(t, s, post("/v1/score", `{"answers": [`+strings.Join(bodies, ",")+`]}`), 200))
		if reply.Model != "m" || reply.ModelVersion != must(serving.Identify(dir)).Version {
			t.Errorf("%s is signed %+v", dir, reply.signature)
		}
		for i, want := range must(scorer.Score(t.Context(), asked)) {
			got := reply.Scores[i]
			same := *got.Prediction == want.Prediction && got.Review == want.Review && got.Note == want.Note
			same = same && got.ID.text == fmt.Sprint(i+1) && len(got.Criteria) == len(want.Criteria)
			for level, p := range want.Probabilities {
				same = same && math.Abs(got.Probabilities[level].Probability-p.P) < 1e-6
			}
			if !same || math.Abs(*got.Confidence-want.Confidence) > 1e-6 {
				t.Fatalf("%s, answer %d: got %+v, want %+v", dir, i, got, want)
			}
		}
	}
}

func TestIDsComeBackAsTheyWereSent(t *testing.T) {
	body := `{"answers": [{"id": 9007199254740993, "item": " spoon ", "text": ""},
		{"id": "007", "item": 5, "text": "x"}]}`
	contains(t, send(t, start(t), post("/v1/score", body), 200).Body.String(),
		`{"id":9007199254740993,"item":"spoon","prediction":"0"`, `"reasons":["empty"]`,
		`{"id":"007","item":"5","prediction":null,"value":null,"confidence":null,"review":true`)
}

func TestExplanationsCountCharacters(t *testing.T) {
	const text = "🥄 é the soup is hot and metal conducts"
	body := `{"explain": true, "answers": [{"item": "spoon", "text": "` + text + `"}]}`
	spans := decoded[scoreReply](send(t, start(t), post("/v1/score", body), 200)).Scores[0].Explanation
	if len(spans) != 9 || !strings.Contains("metal conducts", spans[0].Text) || spans[0].Effect <= 0 {
		t.Errorf("the spans are %+v", spans)
	}
	for _, span := range spans {
		if string([]rune(text)[span.Start:span.End]) != span.Text {
			t.Errorf("the offsets of %+v are wrong", span)
		}
	}
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	s := start(t)
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"/v1/score", "", 400, "the body is empty"},
		{"/v1/score", `{"answers": [}`, 400, "not JSON at byte 14"},
		{"/v1/score", `[]`, 400, "the body can't be a JSON array"},
		{"/v1/score", `{}`, 400, "the body has no answers"},
		{"/v1/score", `{"answers": [{"txt": "a"}]}`, 400, `unknown field "txt"`},
		{"/v1/score", `{"answers": [{"text": ""}, {"id": 2}]}`, 400, "answers[1] has no text"},
		{"/v1/score", `{"answers": [{"text": 5}]}`, 400, "answers.text can't be a JSON number"},
		{"/v1/score", `{"answers": [{"id": {}, "text": ""}]}`, 400, "answers.id can't be a JSON object"},
		{"/v1/score", "{\"answers\": [{\"text\": \"caf\xe9\"}]}", 400, "not in UTF-8"},
		{"/v1/score", oneAnswer + oneAnswer, 400, "send one object"},
		{"/v1/score?explain=true", oneAnswer, 400, `put "explain" in the body`},
		{"/v1/score?model=logs", oneAnswer, 404, `no model for answers is named "logs"; the server has answers`},
		{"/v1/score/file", oneAnswer, 400, "multipart/form-data"},
		{"/v1/scores", oneAnswer, 404, "/openapi.json lists the routes"},
		{"/healthz", "", 405, "/healthz takes GET"},
		{"/v1/predict", `{}`, 400, "the body has no histories"},
		{"/v1/predict", `{"histories": [], "steps": 101}`, 400, "steps is 101"},
		{"/v1/predict", `{"histories": [{}]}`, 400, "histories[0].interactions is missing"},
		{"/v1/predict", `{"histories": [{"interactions": [{}]}]}`, 400, "interactions[0].exercise is missing"},
		{"/v1/predict", `{"histories": [{"interactions": [{"exercise": 1, "correct": 2}]}]}`, 400, "correct is 2"},
		{"/v1/predict", `{"histories": [{"interactions": [{"exercise": 1, "exp_time": -1}]}]}`, 400, "exp_time is -1"},
		{"/v1/predict", `{"histories": [{"taken_at": "1/2/2024"}]}`, 400, `"1/2/2024" is not a time such as 2026-`},
	} {
		contains(t, decoded[map[string]string](send(t, s, post(c.path, c.body), c.status))["error"], c.want)
	}
}

func TestTheQueryChoosesAmongSeveralModels(t *testing.T) {
	s := start(t, serve(Source{Name: "one", Dir: answersModel}, Source{Name: "two", Dir: rubricModel}))
	contains(t, send(t, s, post("/v1/score", oneAnswer), 400).Body.String(), "choose among one, two")
	contains(t, send(t, s, post("/v1/score?model=one", oneAnswer), 200).Body.String(), `"prediction":"2"`)
	contains(t, send(t, s, post("/v1/score?model=two", oneAnswer), 200).Body.String(), "unknown_item")
	contains(t, send(t, s, post("/v1/predict", "{}"), 404).Body.String(), "needs a model for logs")
	contains(t, send(t, s, get("/v1/models"), 200).Body.String(), `"name":"one"`, `"name":"two"`, `"criteria"`)
}

func TestSourcesAreNamedForTheirFolders(t *testing.T) {
	for text, want := range map[string]Source{
		"a=out/model":       {Name: "a", Dir: "out/model"},
		"out/year 7/model/": {Name: "year-7", Dir: "out/year 7/model/"},
		"runs/lr=1/best":    {Name: "best", Dir: "runs/lr=1/best"},
		"model":             {Name: "model", Dir: "model"},
	} {
		if got := ParseSource(text); got != want {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func TestAFileIsScoredAndThenForgotten(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	s := start(t)
	file := "id;Reply;Class\r\n=1+1;" + goodAnswer + ";7b\r\nb;;@home\r\n"
	for _, name := range []string{"answers.csv", "7b [final]*.csv", "../up.csv", "-", ".csv"} {
		reply := send(t, s, postForm("/v1/score/file",
			"file@"+name, file, "item", "spoon", "set", "data.columns.text=Reply", "keep", "Class"), 200)
		var got [][]string
		for _, row := range must(csv.NewReader(reply.Body).ReadAll()) {
			got = append(got, []string{row[0], row[1], row[2], row[6]})
		}
		want := [][]string{
			{"id", "item", "prediction", "Class"},
			{"'=1+1", "spoon", "2", "7b"},
			{"b", "spoon", "0", "'@home"},
		}
		if diff := cmp.Diff(want, got); diff != "" || reply.Header().Get("Edscore-Reviews") != "1" {
			t.Errorf("%s: %v\n%s", name, reply.Header(), diff)
		}
	}

	refusal := decoded[map[string]string](send(t, s, postForm("/v1/score/file", "file@new.csv", file), 400))
	if !strings.HasPrefix(refusal["error"], "new.csv:1: no column for text") || refusal["cause"] != "bad_file" {
		t.Errorf("the refusal is %q", refusal)
	}
	reply := send(t, s, postForm("/v1/score/file", "file@new.csv", file, "set", "data.train=other.csv"), 400)
	contains(t, reply.Body.String(), "set can't name a path")
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("%v was left on the disk", left)
	}
}

func TestLargeRequestsAreRefused(t *testing.T) {
	s := start(t, func(c *Config) {
		c.Limits.Bytes = 500
		c.Limits.Rows = 2
		c.Limits.FileBytes = 1000
		c.Limits.FileAnswers = 2
		c.Limits.FileInteractions = 2
	})
	answers := func(n int) string { return `"answers": [` + strings.Repeat(`{"text": ""},`, n-1) + `{"text": ""}]` }
	send(t, s, post("/v1/score", "{"+answers(2)+"}"), 200)
	send(t, s, postForm("/v1/score/file", "file@a.csv", "text\na\nb\n"), 200)

	unknownLength := post("/v1/score", strings.Repeat(" ", 501))
	unknownLength.ContentLength = -1
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(fmt.Fprintf(packer, "text\n%s\n", strings.Repeat("a", 9000)))
	check(packer.Close())
	const history = `{"interactions": []}`
	const log = "student,exercise,correct\na,q1,1\na,q2,0\nb,q1,1\n"
	for _, c := range []struct {
		request      *http.Request
		cause, limit string
	}{
		{post("/v1/score", strings.Repeat(" ", 501)), "too_many_bytes", "500 bytes"},
		{unknownLength, "too_many_bytes", "500 bytes"},
		{post("/v1/score", "{"+answers(3)+"}"), "too_many_rows", "2 answers"},
		{post("/v1/score", `{"explain": true,`+answers(2)+"}"), "too_many_rows", "1 explained answers"},
		{post("/v1/predict", `{"steps": 2, "histories": [`+history+","+history+"]}"), "too_many_rows", "1 histories"},
		{postForm("/v1/score/file", "file@a.csv", strings.Repeat("a", 1000)), "too_many_bytes", "1000 bytes"},
		{postForm("/v1/score/file", "file@a.csv.gz", packed.String()), "too_many_bytes", "8000 bytes"},
		{postForm("/v1/score/file", "file@a.csv", "text\na\nb\nc\n"), "too_many_rows", "2 answers"},
		{postForm("/v1/histories", "file@a.csv", log), "too_many_rows", "2 interactions"},
	} {
		contains(t, send(t, s, c.request, 413).Body.String(), c.cause, "the limit of "+c.limit)
	}
}
