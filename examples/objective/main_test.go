package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestConformance(t *testing.T) { pretraintest.Test(t, future{}) }

func TestItLearns(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	stdout := os.Stdout
	os.Stdout = out
	main()
	os.Stdout = stdout
	printed, err := os.ReadFile(out.Name())
	var before, after, model, linear, mean float64
	if err == nil {
		_, err = fmt.Sscanf(string(printed), "held-out loss of pre-training: %f before, %f after\nmodel: mean absolute error %f\n"+
			"linear: mean absolute error %f\nmean: mean absolute error %f", &before, &after, &model, &linear, &mean)
	}
	if err != nil || after > before/2 || model > mean/2 {
		t.Errorf("%v\n%s", err, printed)
	}
}
