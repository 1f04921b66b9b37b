package demo

import (
	"bytes"
	"encoding/csv"
	"io/fs"
	"strings"
	"testing"
)

func rows(t *testing.T, name, header string, count int) [][]string {
	t.Helper()
	data, err := fs.ReadFile(Files, name)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(records[0], ","); got != header || len(records)-1 != count {
		t.Fatalf("%s has %d rows of %s", name, len(records)-1, got)
	}
	return records[1:]
}

func TestAnswers(t *testing.T) {
	scored := rows(t, "answers.csv", "id,item,question,text,score", 240)
	unscored := rows(t, "unscored.csv", "id,item,question,text", 90)

	counts := map[[2]string]int{}
	for _, row := range scored {
		counts[[2]string{row[1], row[4]}]++
	}
	for _, item := range []string{"glass", "meadow", "spoons"} {
		for _, score := range []string{"0", "1", "2"} {
			if n := counts[[2]string{item, score}]; n < 26 {
				t.Errorf("%s has only %d answers that score %s", item, n, score)
			}
		}
	}

	// A repeated answer could land on both sides of a split.
	seen := map[string]bool{}
	for _, row := range append(scored, unscored...) {
		for _, key := range []string{row[0], row[1] + ": " + strings.ToLower(row[3])} {
			if seen[key] {
				t.Errorf("%q appears twice", key)
			}
			seen[key] = true
		}
	}
}
