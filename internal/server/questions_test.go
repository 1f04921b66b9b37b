package server

import (
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/edscore-go/edscore/internal/marks"
	"github.com/edscore-go/edscore/sciedbert/teach"
)

// withMarks has a server keep questions, and serve no model.
func withMarks(t *testing.T) func(*Config) {
	base := must(teach.OpenBase(t.Context(), "../../sciedbert/testdata/tiny"))
	store := must(marks.Open(t.Context(), filepath.Join(t.TempDir(), "marks.db"), base))
	t.Cleanup(func() { check(errors.Join(store.Close(), base.Close())) })
	return func(c *Config) {
		c.Marks = store
		c.Sources = nil
		c.Settings.ReviewBelow = nil
	}
}

// ask makes a request about the question "8A/heat".
func ask(method, path, body string) *http.Request {
	request := post("/v1/questions/8A%2Fheat"+path, body)
	request.Method = method
	if body == "" {
		request.Header.Del("Content-Type")
	}
	return request
}

func TestAQuestionIsMarkedOverHTTP(t *testing.T) {
	s := start(t, withMarks(t))
	for _, step := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"GET", "/scores", "", 404, "no_such_question"},
		{"PUT", "", `{"scale": [2]}`, 400, "[LOW, HIGH]"},
		{"PUT", "", `{"wording": "Why?"}`, 400, "needs labels"},
		{"PUT", "", `{"wording": "Why?", "references": ["metal conducts heat"], "scale": [0, 1, 1]}`, 200, "ok"},
		{"GET", "/scores", "", 200, `{"scores":[]}`},
		{"GET", "/groups", "", 200, `{"groups":[]}`},
		{"POST", "/answers", `{"answers": [{"id": "a"}]}`, 400, "has no text"},
		{"POST", "/answers", `{"answers": [{"id": 1, "text": "metal conducts heat"}, {"id": "b", "text": "a glass"},
			{"id": "c/d", "text": "the soup"}]}`, 200, "ok"},
		{"GET", "/scores", "", 200, `{"id":"1","prediction":"1"`},
		{"GET", "/groups?count=3", "", 200, `{"typical":"b","ids":["b"]}`},
		{"GET", "/groups?count=0", "", 400, "count of 1 or more"},
		{"POST", "/marks", `{"marks": [{"id": "x", "score": "1"}]}`, 404, "no_such_answer"},
		{"POST", "/marks", `{"marks": [{"id": "b", "score": "2"}]}`, 400, "not one of 0, 1"},
		{"POST", "/marks", `{"marks": [{"id": "b", "score": 0}, {"id": "1", "score": "1"}]}`, 200, "ok"},
		{"GET", "/scores", "", 200, `"marked":true`},
		{"GET", "/next?count=5", "", 200, `{"ids":["c/d"]}`},
		{"GET", "/progress", "", 200, `"flagged":1,"marked":2,"ready":false`},
		{"GET", "/ideas", "", 200, `{"phrase":"metal conducts heat","ids":["1"]}`},
		{"GET", "/copies", "", 200, `{"copies":[]}`},
		{"DELETE", "/marks/b", "", 200, "ok"},
		{"DELETE", "/answers/c%2Fd", "", 200, "ok"},
		{"GET", "", "", 200, `{"id":"b","text":"a glass"}],"marks":[{"id":"1","score":"1"}]}`},
		{"POST", "", "{}", 405, "GET or PUT or DELETE"},
		{"DELETE", "", "", 200, "ok"},
		{"DELETE", "", "", 404, "no_such_question"},
	} {
		contains(t, send(t, s, ask(step.method, step.path, step.body), step.status).Body.String(), step.want)
	}
	contains(t, send(t, s, get("/v1/questions"), 200).Body.String(), `{"questions":[]}`)
	contains(t, send(t, s, get("/v1/models"), 200).Body.String(), `"models":[]`)
}

func TestQuestionsNeedAFileOfMarksAndTheToken(t *testing.T) {
	contains(t, send(t, start(t), ask("GET", "/scores", ""), 404).Body.String(), "--marks FILE")
	send(t, start(t, withMarks(t), withToken), ask("GET", "", ""), 401)
}
