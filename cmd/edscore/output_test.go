package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Each row is written only once the one before it has been answered.
func TestScoreAnswersAPipeRowByRow(t *testing.T) {
	const good = "the soup is hot and heat moves and metal conducts"
	for format, talk := range map[string][][]string{
		"csv": {
			{"id,item,text,class\na,spoon," + good + ",7b\n", "note,class", "a,spoon,2,"},
			{"b,spoon,,7c\n", "the answer is empty,7c"},
		},
		"jsonl": {
			{`{"item": "spoon", "class": "7b", "text": "` + good + `"}` + "\n", `"item":"spoon","prediction":"2"`},
			{`{"id": "b", "item": "fork", "text": ""}` + "\n", `{"id":"b","item":"fork","prediction":null`},
		},
	} {
		cmd := process("score", "--model", savedScorer, "--format", format, "--keep", "class", "-")
		stdin, err := cmd.StdinPipe()
		succeed(t, err)
		stdout, err := cmd.StdoutPipe()
		succeed(t, err)
		succeed(t, cmd.Start())
		stuck := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
		lines := bufio.NewScanner(stdout)
		for _, turn := range talk {
			fmt.Fprint(stdin, turn[0])
			for _, want := range turn[1:] {
				lines.Scan()
				contains(t, lines.Text(), want)
			}
		}
		succeed(t, cmd.Process.Signal(os.Interrupt))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: Ctrl-C during the wait for a row gave %v", format, err)
		}
		stuck.Stop()
	}
}

func TestScoreAddsColumns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const table = "id,item,text,Note,\"Class, year\"\na,spoon,heat moves,=1+1,007\nb,fork,x,,7b\n"
	file := writeFile(t, table, dir, "new.csv")
	args := []string{"score", "--model", savedScorer, file, "--details", "--keep", "Note,Class, year"}
	out, _ := call(t, 0, args...)
	rows := records(t, out)
	const header = "id|item|prediction|confidence|review|note|reasons|model_version|" +
		"probability_0|probability_1|probability_2|input_Note|Class, year"
	contains(t, strings.Join(rows[0], "|"), header)
	contains(t, strings.Join(rows[1], "|"), "|'=1+1|007")
	contains(t, strings.Join(rows[2], "|"), "|unknown_item|d78189b9856a|||||7b") // as sha256sum gives it
	total := 0.0
	for level, cell := range rows[1][8:11] {
		p, _ := strconv.ParseFloat(cell, 64)
		total += p
		if (fmt.Sprint(level) == rows[1][2]) != (cell == rows[1][3]) {
			t.Errorf("the confidence is not the prediction's probability in %q", rows[1])
		}
	}
	if math.Abs(total-1) > 1e-5 {
		t.Errorf("the probabilities of %q add up to %v", rows[1], total)
	}

	out, _ = call(t, 0, append(args, "--format", "jsonl", "--explain")...)
	var first map[string]any
	succeed(t, json.NewDecoder(strings.NewReader(out)).Decode(&first))
	spans, _ := first["explanation"].([]any)
	if first["input_Note"] != "=1+1" || fmt.Sprint(first["confidence"]) != rows[1][3] || len(spans) != 2 {
		t.Errorf("the first line is %v", first)
	}

	_, errs := call(t, 1, "score", "--model", savedScorer, file, "--keep", "Nose")
	contains(t, errs, `no column "Nose"`, `the nearest is "Note"`)
	call(t, 2, "score", "--model", savedScorer, file, "--format", "xml")
	out, _ = call(t, 0, "score", "--model", savedScorer, writeFile(t, "item,text\n", dir, "none.csv"))
	contains(t, out, "id,item,prediction")
	broken := writeFile(t, `{"id": "a", "item": "spoon", "text": "heat"}`+"\n{\n", dir, "broken.jsonl")
	out, errs = call(t, 1, "score", "--model", savedScorer, broken)
	contains(t, out+errs, "a,spoon,", "broken.jsonl:2")
}

func TestPredictAddsColumns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := writeFile(t, "student,exercise,correct,class\na,q1,1,7a\nb,q1,0,8c\na,q2,0,7b\na,q3,1,\n", dir, "log.csv")
	at := writeFile(t, "student,class\nb,x\nc,y\nb,z\n", dir, "at.csv")
	args := []string{"predict", "--model", savedPredictor, "--log", log}
	for want, more := range map[string][]string{
		"student class,a 7b,b 8c":   {"--keep", "class"},
		"student class,b x,c y,b z": {"--keep", "class", "--at", at},
	} {
		out, _ := call(t, 0, append(args, more...)...)
		var got []string
		for _, row := range records(t, out) {
			got = append(got, row[0]+" "+row[7])
		}
		if diff := cmp.Diff(strings.Split(want, ","), got); diff != "" {
			t.Error(diff)
		}
	}
	out, _ := call(t, 0, append(args, "--at", at, "--details", "--format", "jsonl")...)
	contains(t, out, `{"student":"c","taken_at":null,`, `"reasons":"empty","model_version":"7d42f23ec574","level":0.9}`)
}
