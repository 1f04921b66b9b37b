package main

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestRequests(t *testing.T) {
	scorer, err := score.Open("../../sciedbert/testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	defer scorer.Close()
	item := scorer.Items()[0].Name
	answer := `{"item": "` + item + `", "text": "heat moves"}`
	form := url.Values{"item": {item}, "text": {"</textarea><b>heat"}}.Encode()
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"GET", "/", "", 200, "<textarea"},
		{"POST", "/", form, 200, "<h2>Score: "},
		{"POST", "/", form, 200, "&lt;/textarea&gt;&lt;b&gt;heat"},
		{"POST", "/score", "[" + answer + "]", 200, `"Confidence":0.`},
		{"POST", "/score", `[{"item": "none"}]`, 200, "unknown item"},
		{"POST", "/score", `[{"txt": "heat"}]`, 400, "txt"},
		{"POST", "/score", "[" + strings.Repeat(answer+",", maxAnswers) + answer + "]", 413, "at most"},
		{"POST", "/score", strings.Repeat(" ", maxBytes+1), 413, "too large"},
	} {
		r, w := httptest.NewRequest(c.method, c.path, strings.NewReader(c.body)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if newHandler(scorer).ServeHTTP(w, r); w.Code != c.status || !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("%s %s %.50s: status %d, %s", c.method, c.path, c.body, w.Code, w.Body)
		}
	}
}

func TestABusyServerRefusesMoreAndFinishesBeforeItStops(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	entered, release, stopped, statuses := make(chan bool), make(chan bool), make(chan error, 1), make(chan int, 2)
	slow := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { entered <- true; <-release })
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- serve(ctx, listener, limit(slow, 1)) }()
	get := func() {
		response, err := http.Get("http://" + listener.Addr().String())
		if err != nil {
			statuses <- 0
			return
		}
		defer response.Body.Close()
		statuses <- response.StatusCode
	}
	go get()
	<-entered
	get()
	stop()
	if status := <-statuses; status != http.StatusServiceUnavailable || len(stopped) > 0 {
		t.Errorf("the second request got %d, or the server didn't wait for the first", status)
	}
	close(release)
	if status, err := <-statuses, <-stopped; status != http.StatusOK || err != nil {
		t.Errorf("the first request got %d, and the server stopped with %v", status, err)
	}
}
