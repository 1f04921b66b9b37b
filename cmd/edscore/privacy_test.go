package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// marker is in everything that the test below plants: ids, names, files' names and rare groups.
const marker = "qzxv"

func hasNoMarker(t *testing.T, what, text string) {
	t.Helper()
	if at := strings.Index(strings.ToLower(text), marker); at >= 0 {
		t.Errorf("%s has %q", what, text[max(0, at-80):min(len(text), at+40)])
	}
}

func folderHasNoMarker(t *testing.T, dir string) {
	t.Helper()
	files := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
			hasNoMarker(t, path, readFile(t, path))
		}
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("%d files: %v", files, err)
	}
}

// plantedLog writes a file for each student, with as many causes of warnings as can go together.
func plantedLog(t *testing.T, dir string) (files []string) {
	rng := rand.New(rand.NewPCG(1, 2))
	if err := os.Mkdir(filepath.Join(dir, "log"), 0o755); err != nil {
		t.Fatal(err)
	}
	scores := "student,score,school,home\n" + marker + "-absent,50,north,town\n"
	for i := range 40 {
		student := fmt.Sprint(marker, i)
		rows := "Work of " + student + "\nstudent,time,exercise,correct,email,device\n,,q1,1,,\n"
		for j := range 16 {
			row := fmt.Sprintf("%s,2025-01-06 10:%02d:07,q%d,%d,%[1]s@example.org,laptop\n",
				student, j, j%3, rng.IntN(2))
			rows += strings.Repeat(row, 1+j/15)
		}
		school, home := "north", "town"
		if i < 2 {
			rows += fmt.Sprintf("%s,2025-01-06 11:00:00,essay by %[1]s,%d,,%[1]s's phone\n", student, i)
			school, home = student+" academy", student+" farm"
		}
		files = append(files, writeFile(t, rows, dir, "log", fmt.Sprintf("Surname%s%d, Forename (2).csv", marker, i)))
		scores += fmt.Sprintf("%s,%d,%s,%s\n", student, 50+10*(i%4), school, home)
	}
	writeFile(t, "", dir, "log", marker+".pdf")
	writeFile(t, scores, dir, marker+" scores.csv")
	return files
}

const plantedSettings = `kind: dpa
data:
  log: {path: log, where: {email: {not: qzxv39@example.org}}}
  scores: qzxv scores.csv
  where: {student: {not: [qzxv38]}}
  recode: {student: {qzxv37: qzxv36}}
  duplicates: last
  columns: {group: school}
  features: {device: categorical}
  student_features: {home: categorical}
`

func TestNothingThatIsPassedOnNamesAStudent(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := plantedLog(t, dir)
	for _, more := range []string{"preset: default", "preset: paper", "split: {test: {student: [qzxv3, qzxv4]}}"} {
		file := writeFile(t, plantedSettings+tinyNetwork+more, dir, "e.yaml")
		out := filepath.Join(t.TempDir(), "out")
		_, stderr := call(t, 0, "run", file, "--out", out)
		contains(t, stderr, "Surname"+marker) // Whoever has the files is told which one it is.
		report := readFile(t, out, "report.html")
		contains(t, report, "dropped: no student", "the text above the column names was skipped")
		hasNoMarker(t, "the report", report)
		hasNoMarker(t, "results.csv", readFile(t, out, "results.csv"))
		model := filepath.Join(out, "model")
		folderHasNoMarker(t, model)
		folderHasNoMarker(t, filepath.Join(out, "pretrained"))

		// A rare exercise is still recognised, and a hashed value still filters.
		predicted, _ := call(t, 0, "predict", "--model", model, "--log", filepath.Join(dir, "log"))
		if strings.Contains(predicted, "unseen") || strings.Contains(predicted, marker+"39,,5") {
			t.Errorf("%s: %s", more, predicted)
		}
		page := filepath.Join(out, "monitor.html")
		call(t, 0, "monitor", "--model", model, filepath.Join(dir, "log"), "--report", page)
		hasNoMarker(t, "the monitor's report", readFile(t, page))
		serverHasNoMarker(t, model, files[0])
	}
}

func serverHasNoMarker(t *testing.T, model, file string) {
	var log bytes.Buffer
	s := serverFor(t, model, &log)
	for _, content := range []string{readFile(t, file), marker + "\n" + marker} {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		part, _ := form.CreateFormFile("file", filepath.Base(file))
		_, err := io.WriteString(part, content)
		if err := errors.Join(err, form.Close()); err != nil {
			t.Fatal(err)
		}
		exchange(s, "POST", "/v1/predict/file", form.FormDataContentType(), &body)
	}
	for _, route := range []string{"/v1/predict", "/v1/predict?model=qzxv", "/qzxv"} {
		for _, history := range []string{`{"student": "qzxv", "interactions": [{"exercise": "qzxv"}]}`, `{"qzxv": 1}`} {
			exchange(s, "POST", route, "application/json", strings.NewReader(`{"histories": [`+history+`]}`))
		}
	}
	_, metrics := exchange(s, "GET", "/metrics", "", nil)
	contains(t, log.String(), `"status":200`, `"cause":"bad_file"`, `"cause":"no_such_model"`)
	contains(t, metrics, "edscore_rows_total")
	hasNoMarker(t, "the server's log", log.String())
	hasNoMarker(t, "the metrics", metrics)
}

func TestAModelOfAnswersNamesNoStudent(t *testing.T) {
	t.Parallel()
	dir, file := answersExperiment(t)
	rows := "id,student,item,text,score,group\n"
	for i := range 100 {
		group := "many"
		if i%10 == 0 {
			group = fmt.Sprint(marker, " group ", i)
		}
		rows += fmt.Sprintf("%s-%d,%[1]s%[2]d,glass,%[3]s %[1]s%[2]d,%[4]d,%[5]s\n",
			marker, i, []string{"the air in the glass is cold", "heat moves to the cold glass"}[i%2], i%2, group)
	}
	out := filepath.Join(dir, "out")
	call(t, 0, "run", file, "--out", out, "--set", "pretrain=[]", "--set", "data.where.id={not: [qzxv-1]}",
		"--set", "data.train="+writeFile(t, rows, dir, marker+".csv"))
	folderHasNoMarker(t, filepath.Join(out, "model"))
	contains(t, readFile(t, out, "results.csv"), "groups.many.dsm")
	hasNoMarker(t, "results.csv", readFile(t, out, "results.csv"))
}

func TestNoCommandOverwritesWhatItReads(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	out := filepath.Join(dir, "out")
	call(t, 0, "run", file, "--out", out)
	model, log := filepath.Join(out, "model"), filepath.Join(dir, "log.csv")
	link := filepath.Join(dir, "link.html")
	if err := os.Symlink(log, link); err != nil {
		t.Fatal(err)
	}
	scores := filepath.Join(dir, "scores.csv")
	for _, page := range []string{log, link, scores, filepath.Join(model, "input.json")} {
		before := readFile(t, page)
		_, stderr := call(t, 1, "monitor", "--model", model, filepath.Join(dir, "l*g.csv"),
			"--at", scores, "--report", page)
		contains(t, stderr, "would overwrite")
		if readFile(t, page) != before {
			t.Errorf("%s was changed", page)
		}
	}
	_, stderr := call(t, 1, "run", file, "--out", out, "--set", "from="+model)
	contains(t, stderr, "would overwrite")
}
