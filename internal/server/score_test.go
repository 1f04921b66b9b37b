package server

import (
	"encoding/csv"
	"fmt"
	"math"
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

func TestAFilesWarningsAreInTheReply(t *testing.T) {
	const file = "item,text\nspoon,heat moves\n\nExported 2025-03-01\n"
	reply := send(t, start(t), postForm("/v1/score/file", "file@é🧪.csv", file), 200)
	contains(t, reply.Header().Get("Edscore-Warning"), `"\u00e9\ud83e\uddea.csv:4: dropped this row`, "a footer")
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
