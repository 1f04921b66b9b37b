package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/serving"
)

func with(request *http.Request, header, value string) *http.Request {
	request.Header.Set(header, value)
	return request
}

// Address only resolves, so nothing is opened here.
func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for _, c := range []struct{ address, token, refusal string }{
		{"127.0.0.1:8080", "", ""},
		{"[::1]:8080", "", ""},
		{":8080", testToken, ""},
		{":8080", "", "set EDSCORE_TOKEN"},
		{"0.0.0.0:8080", "", "set EDSCORE_TOKEN"},
		{":8080", "short", "needs at least 16"},
		{"8080", "", "a host and a port"},
	} {
		_, err := Address(c.address, c.token)
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEveryRouteButThePublicOnesNeedsTheToken(t *testing.T) {
	s := start(t, withToken)
	for _, r := range s.routes() {
		if r.public {
			continue
		}
		for _, wrong := range []string{"", "Bearer", "Bearer " + testToken + "x", "Basic " + testToken} {
			request := with(get(r.path), "Authorization", wrong)
			request.Method = r.method
			send(t, s, request, 401)
		}
	}
	send(t, s, with(post("/v1/score", oneAnswer), "Authorization", "bearer "+testToken), 200)
	send(t, s, get("/healthz"), 200)
}

func TestWithoutATokenOtherSitesAreRefused(t *testing.T) {
	s := start(t)
	renamed := get("/v1/models")
	renamed.Host = "school.example:8080"
	send(t, s, renamed, 403)
	send(t, s, with(post("/v1/score", oneAnswer), "Sec-Fetch-Site", "cross-site"), 403)
	send(t, s, with(post("/v1/score", oneAnswer), "Sec-Fetch-Site", "same-origin"), 200)
}

func TestLogsAndMetricsCountRequestsAndHoldNothingOfStudents(t *testing.T) {
	var log bytes.Buffer
	s := start(t, func(c *Config) { c.Logger = slog.New(slog.NewJSONHandler(&log, nil)) })
	send(t, s, post("/v1/score", `{"answers": [{"id": "Zelda", "item": "Zelda", "text": "Zelda"}]}`), 200)
	send(t, s, post("/v1/score", oneAnswer), 200)
	send(t, s, post("/v1/score", `{"Zelda": 1}`), 400)
	send(t, s, post("/v1/score?model=Zelda", oneAnswer), 404)
	send(t, s, get("/Zelda"), 404)
	badLog := "student,exercise,correct\nZelda,q1,Zelda\n"
	contains(t, send(t, s, postForm("/v1/predict/file", "file@Zelda.csv", badLog), 400).Body.String(), "Zelda")

	metrics := send(t, s, get("/metrics"), 200).Body.String()
	version := must(serving.Identify(answersModel)).Version
	contains(t, metrics,
		`edscore_requests_total{cause="",model="answers",route="/v1/score",status="200"} 2`,
		`edscore_requests_total{cause="bad_file",model="logs",route="/v1/predict/file",status="400"} 1`,
		`edscore_request_duration_seconds_count{model="answers",route="/v1/score"} 2`,
		`edscore_rows_total{model="answers"} 2`,
		`edscore_reviews_total{model="answers"} 1`,
		`edscore_reasons_total{model="answers",reason="unknown_item"} 1`,
		`edscore_model_info{kind="sciedbert",model="answers",version="`+version+`"} 1`,
		"edscore_requests_in_progress 0")
	contains(t, log.String(), `"route":"/v1/score","status":200`, `"model_version":"`+version+`","rows":1`)
	for line := range strings.Lines(log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this line is not JSON: %s", line)
		}
	}
	if all := metrics + log.String(); strings.Contains(all, "Zelda") || strings.Contains(all, "soup") {
		t.Errorf("a student's words are in:\n%s", all)
	}
}
