// Package released holds tests to what a release had: its flags, keys, columns and protocol.
package released

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails for each line of a file that is not among the present ones. The file lists what a release had. It
// gains lines when there is a new release, and never loses one.
func Check(t *testing.T, file string, present []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil || len(text) == 0 {
		t.Fatalf("%s lists nothing: %v", file, err)
	}
	released := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("the release had %q, which is gone", line)
		}
	}
	slices.Sort(present)
	for _, line := range slices.Compact(present) {
		if !slices.Contains(released, line) {
			t.Log("not yet released:", line)
		}
	}
}
