package dpa_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/edscore-go/edscore/dpa"
)

// The model in testdata/format-1 and its predictions are a promise: never write them again.
func TestFormat1OpensAndPredictsTheSame(t *testing.T) {
	var recorded struct {
		Histories []dpa.History
		Estimates []dpa.Estimate
	}
	text, err := os.ReadFile("testdata/format-1.json")
	if err == nil {
		err = json.Unmarshal(text, &recorded)
	}
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := dpa.Open("testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	defer predictor.Close()
	if got := predict(t, predictor, recorded.Histories...); len(got) == 0 || !same(got, recorded.Estimates) {
		t.Errorf("got %+v, want %+v", got, recorded.Estimates)
	}
}
