package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestHandler(t *testing.T) {
	scorer, err := score.Open("../../sciedbert/testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	defer scorer.Close()
	for body, want := range map[string]string{
		`[{"item": "spoon", "text": "the soup is hot and heat moves and metal conducts"}]`: `"Prediction":"2"`,
		`[{"item": `: "unexpected EOF",
	} {
		w := httptest.NewRecorder()
		handler(scorer)(w, httptest.NewRequest(http.MethodPost, "/score", strings.NewReader(body)))
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: status %d, %s", body, w.Code, w.Body)
		}
	}
}
