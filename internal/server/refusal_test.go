package server

import (
	"net/http"
	"strings"
	"testing"
)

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
		{postForm("/v1/score/file", "file@a.csv", "text\na\nb\nc\n"), "too_many_rows", "2 answers"},
		{postForm("/v1/histories", "file@a.csv", log), "too_many_rows", "1 interactions"},
	} {
		contains(t, send(t, s, c.request, 413).Body.String(), c.cause, "the limit of "+c.limit)
	}
}
