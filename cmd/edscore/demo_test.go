package main

import (
	"os"
	"regexp"
	"testing"
)

// The demo trains for about two minutes of one core, and its second half needs a checkpoint from the hub's cache.
func TestTheDemoRecommendsItsModels(t *testing.T) {
	if os.Getenv("EDSCORE_DEMO") == "" {
		t.Skip("EDSCORE_DEMO is not set")
	}
	out := t.TempDir()
	call(t, 0, "demo", "--out", out)
	opening := regexp.MustCompile(`<div class="verdict \w+"><strong>([^<]*)`)
	for _, kind := range []string{"logs", "answers"} {
		headline := opening.FindString(readFile(t, out, kind, "report.html"))
		contains(t, headline, "<strong>Use the model to ")
	}
}
