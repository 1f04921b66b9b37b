package server

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa/predict"
)

// smallLog has plain dates. The last of its eight students does nothing until the 20th.
func smallLog(header string) string {
	log := header + "\n"
	for student := range 8 {
		for day := 1; day <= 6; day++ {
			date := fmt.Sprintf("2025-03-%02d", day+student/7*19)
			log += fmt.Sprintf("s%d,q%d,%d,%s\n", student, day, min(1, (student+day)%(1+student)), date)
		}
	}
	return log
}

func findWhoNeedsHelp(browser browser, t *testing.T) {
	s := start(t, serveOutcomes)
	list := "Full name,student,school\n"
	at := "student,taken_at,school\n"
	for student := 9; student >= 0; student-- {
		list += fmt.Sprintf("Pupil %d,s%[1]d,b\n", student)
		at += fmt.Sprintf("s%d,2025-03-10,b\n", student)
	}
	request := postForm("/v1/predict/file", "file@a.csv", smallLog("student,exercise,correct,time"), "at@b.csv", at)
	want := rowsIn(send(t, s, request, 200).Body.String())

	b := visit(browser, t, s)
	b.see("The log")
	b.drop("log.csv", smallLog("user_id,problem,is_correct,date"))
	b.see("Right or wrong")
	b.press("Show the class", "\n")
	b.see("Choose the class list too")
	b.drop("8A.csv", list)
	b.see("Day of asking")
	b.press("Show the class", "\n")
	b.see("Give the day")
	b.set("day", "2025-03-10")
	b.press("Show the class", "\n")
	b.see("10 students", "2 of them are not in the log", "Chance of “passed”", "Not in the log.", "is usual")

	got := b.download("8A-predictions.csv")
	chanceOf := func(row []string) float64 { return must(strconv.ParseFloat(row[2], 64)) }
	for i, own := range rowsIn(list)[1:] {
		if row := got[i+1]; !slices.Equal(row[:3], own) || row[4] != want[i+1][2] {
			t.Errorf("the row of %q is %q", want[i+1], row)
		}
	}
	ranked := slices.SortedStableFunc(
		slices.Values(want[1:]),
		func(a, b []string) int { return cmp.Compare(chanceOf(a), chanceOf(b)) },
	)
	for i, shown := range b.texts("#result tbody tr") {
		contains(t, shown, fmt.Sprintf("(%s)%.0f%%", ranked[i][0], 100*chanceOf(ranked[i])))
	}

	b.press("Pupil 3 (s3)", "\n")
	b.see(fmt.Sprintf("Chance of “passed”: %.0f%%", 100*chanceOf(want[7])), "The numbers")
	if moments := b.texts("#student details tbody th"); len(moments) != 6 || moments[0] != "1, by Mar 1, 2025" {
		t.Errorf("the chart's moments are %q", moments)
	}
	b.key(escapeKey)
	b.until(`document.activeElement.textContent === "Pupil 3 (s3)"`)
}

// followALongLog has more rows than JSON could hold, and a student with 34,000 of them.
func followALongLog(browser browser, t *testing.T) {
	var log strings.Builder
	log.WriteString("student,exercise,correct,remark\n")
	keen := predict.History{Student: "keen"}
	for i := range 230_000 {
		student := fmt.Sprint("s", i%3)
		if i < 34_000 {
			student = keen.Student
			keen.Interactions = append(
				keen.Interactions,
				predict.Interaction{Exercise: fmt.Sprint("q", i%30), Correct: new(float64(i % 2))},
			)
		}
		fmt.Fprintf(&log, "%s,q%d,%d,nothing worth saying at any length\n", student, i%30, i%2)
	}
	predictor := must(predict.Open(logsModel))
	defer predictor.Close()
	want := must(predictor.Predict(t.Context(), []predict.History{keen}))[0]

	b := visit(browser, t, start(t))
	b.navigate(b.url + "#help-logs")
	b.see("The log")
	b.choose("[name=log]", b.save("log.csv", log.String()))
	b.see("Right or wrong")
	b.press("Show the class", "\n")
	b.see("4 students")
	b.press("keen", "\n")
	b.see(
		fmt.Sprintf("Predicted score: %.0f", want.Value),
		fmt.Sprintf("from %.0f to %.0f", want.Low, want.High),
		"after 34,000",
	)
	if drawn := b.eval(
		`[".line", ".band"].map((name) => document.querySelector(name).points.length)`,
	); drawn != "25,50" {
		t.Errorf("the line and the band have %s points", drawn)
	}
}

func showMastery(browser browser, t *testing.T) {
	s := start(t, serveOutcomes, serve(Source{Name: "m", Dir: "../../dpa/testdata/format-3-tutor"}))
	const body = `{"mastery": true, "histories": [{"interactions": [{"exercise": "e1", "correct": 0}, {"exercise": "e1", "correct": 1}]}]}`
	want := decoded[nextReply](send(t, s, post("/v1/next", body), 200)).Students[0].Skills[1]

	b := visit(browser, t, s)
	b.see("The log")
	b.drop("log.csv", "student,exercise,correct\nAda,e2,1\nBen,e1,0\nBen,e1,1\n")
	b.see("Right or wrong")
	b.press("Show the class", "\n")
	b.see("2 students", fmt.Sprintf("k1 (%.0f%%)", 100*want.Mastery))
	if got := b.download(
		"log-mastery.csv",
	); got[2][0] != "Ben" || got[2][1] != "1" ||
		got[2][3] != fmt.Sprint(want.Mastery) {
		t.Errorf("got %q, want %v", got, want.Mastery)
	}
	b.press("Ben", "\n")
	b.see(fmt.Sprintf("%.0f%% to %.0f%%", 100*want.Low, 100*want.High))
}
