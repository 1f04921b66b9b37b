package server

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/lists"
)

// startMarking makes the question 8A/heat from a file of 24 answers, beside one to another question.
func startMarking(browser browser, t *testing.T) (tab, [][]string) {
	file := "Name,Question,Answer,score\n"
	for i := range 24 {
		text := []string{"metal conducts heat", "the soup is cold water", "the glass is wet air"}[i%3]
		file += fmt.Sprintf("Pupil %c,spoon,%s%s,\n", 'z'-i, text, []string{"", " and hot", " more", " it"}[i%4])
	}
	b := visit(browser, t, start(t, withMarks(t)))
	b.see("A new question")
	b.press("[name=name]", "8A/heat")
	b.press("[name=wording]", "Why is the spoon hot?")
	b.press("[name=reference]", "metal conducts heat")
	b.drop("8A.csv", file+"Other,glass,the air is wet and cold,\n")
	b.see("Question's name")
	b.press("Start marking", "\n")
	b.see("The file has 2 questions")
	b.set("which", "0")
	b.press("Start marking", "\n")
	b.see("24 still need you", "You have marked 0 of 24", "Ideas that earn credit")
	return b, rowsIn(file)
}

type classScore struct {
	ID, Prediction string
	Marked, Review bool
}

func storedScores(t *testing.T, s *Server) (all, marked []classScore) {
	all = decoded[struct{ Scores []classScore }](send(t, s, ask("GET", "/scores", ""), 200)).Scores
	return all, lists.Filter(all, func(s classScore) bool { return s.Marked })
}

func markAClass(browser browser, t *testing.T) {
	b, file := startMarking(browser, t)
	s := b.server.Load()
	contains(t, fmt.Sprint(b.texts(".card mark.for")), "conducts")
	size := func() (count int) {
		must(fmt.Sscan(b.eval("document.activeElement.ids.length"), &count))
		return count
	}
	first := size()
	b.keys("2")
	second := size()
	b.keys("0")
	b.see(fmt.Sprintf("You have marked %d of 24", first+second))
	b.keys("u")
	b.see(fmt.Sprintf("You have marked %d of 24", first))
	b.seeNo("Saving")
	if _, marked := storedScores(
		t,
		s,
	); first < 2 || len(marked) != first || marked[0].Prediction != "2" ||
		size() != second {
		t.Errorf("after a group of %d and an undone one, the marks are %v", first, marked)
	}

	// The group is unfolded, and its answers are marked one at a time.
	b.keys("\nj1")
	b.see(fmt.Sprintf("You have marked %d of 24", first+1))
	b.keys("0jj0")
	b.seeNo("Saving")
	all, marked := storedScores(t, s)
	flagged := lists.Filter(all, func(s classScore) bool { return s.Review })
	status := fmt.Sprintf("You have marked %d of 24", len(marked))
	b.see(status, fmt.Sprintf("%d still need", len(flagged)), "What the class got wrong most")

	b.navigate("about:blank")
	b.navigate(b.url)
	b.see("Go on marking")
	b.press("8A/heat", "\n")
	b.see(status)
	got := b.download("8A/heat-marks.csv")
	if want := "Name Question Answer score edscore score marked by confidence review note"; strings.Join(
		got[0],
		" ",
	) != want {
		t.Errorf("the columns are %q", got[0])
	}
	for i, score := range all {
		row := got[i+1]
		if !slices.Equal(row[:4], file[i+1]) || row[4] != score.Prediction || (row[5] == "teacher") != score.Marked {
			t.Errorf("the row of %+v is %q", score, row)
		}
	}
}

func markThroughAnOutage(browser browser, t *testing.T) {
	b, _ := startMarking(browser, t)
	s := b.server.Swap(nil)
	b.keys("1")
	b.see("Your marks will be saved once it can be")
	b.server.Store(s)
	b.seeNo("Saving")
	if _, marked := storedScores(t, s); len(marked) == 0 {
		t.Error("the mark was lost")
	}
}
