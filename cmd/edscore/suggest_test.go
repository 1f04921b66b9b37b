package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	t.Parallel()
	table := "id,item,text,score\ndone,spoon,heat moves,1\n"
	for i := range 20 {
		table += fmt.Sprintf("%d,%s,the soup is hot %d,\n", i, []string{"spoon", "glass"}[i%2], i)
	}
	file := writeFile(t, table, t.TempDir(), "new.csv")
	for flag, from := range map[string]string{"--model": savedScorer, "--base": "../../sciedbert/testdata/tiny"} {
		out, _ := call(t, 0, "suggest", flag, from, "--count", "3", file)
		rows := records(t, out)
		if len(rows) != 7 || strings.Join(rows[0], ",") != "id,item,reason" {
			t.Fatalf("%s: %q", flag, rows)
		}
		if rows[3][1] != "spoon" || rows[4][1] != "glass" || strings.Contains(out, "done") {
			t.Errorf("%s: %q", flag, rows)
		}
		contains(t, out, "of 10 answers")
		if strings.Contains(out, "sure of its score") != (flag == "--model") {
			t.Errorf("%s: %q", flag, rows)
		}
	}
	call(t, 2, "suggest", "--count", "3", file)
}
