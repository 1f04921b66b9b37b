package server

import (
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestThePages(t *testing.T) {
	b := openBrowser(t)
	for name, use := range map[string]func(browser, *testing.T){
		"an answer":            typeAnAnswer,
		"a new question":       askANewQuestion,
		"a class's scores":     scoreAClass,
		"unknown questions":    nameTheQuestions,
		"a corrected file":     correctAFile,
		"a token":              giveTheToken,
		"marking":              markAClass,
		"marking in an outage": markThroughAnOutage,
		"who needs help":       findWhoNeedsHelp,
		"a long log":           followALongLog,
		"mastery":              showMastery,
	} {
		t.Run(name, func(t *testing.T) { use(b, t) })
	}
}

func typeAnAnswer(browser browser, t *testing.T) {
	b := visit(browser, t, start(t))
	b.see("Try an answer")
	b.press("Try an answer", "\n")
	b.see("The student's answer")
	b.set("item", "1")
	b.see("Why does heat get into the metal spoon")
	b.press("Score", "\n")
	b.see("Score: 0 out of 2", "A person should look at this one: the answer is empty")

	b.press("[name=text]", goodAnswer)
	b.seeNo("Score: 0")
	b.press("Score", "\n")
	b.see("Score: 2 out of 2", "The words that mattered")
	want := decoded[scoreReply](send(t, start(t), post("/v1/score", oneAnswer), 200))
	for i, p := range want.Scores[0].Probabilities {
		if row := b.texts("#score tbody tr")[i]; row != fmt.Sprintf("%s%.0f%%", p.Level, 100*p.Probability) {
			t.Errorf("the row of %+v is %q", p, row)
		}
	}
	contains(t, fmt.Sprint(b.texts("#marked mark.for")), "conducts")
	b.see(want.ModelVersion)

	markup := "🥄 <b>bold</b> " + strings.Repeat("w", 80) + " the soup is hot and metal conducts"
	b.set("text", html.EscapeString(markup))
	b.press("Score", "\n")
	b.see("<b>bold</b>")
	if shown := b.texts("#marked")[0]; shown != markup {
		t.Errorf("the answer is shown as %q", shown)
	}
	const elsewhere = `performance.getEntriesByType("resource").filter((r) => !r.name.startsWith(location.origin))`
	if names := b.eval(elsewhere + ".map((r) => r.name)"); names != "" {
		t.Errorf("the page loads %s", names)
	}
}

func askANewQuestion(browser browser, t *testing.T) {
	b := visit(browser, t, start(t, serve(Source{Name: "m", Dir: newItemsModel})))
	b.navigate(b.url + "#try-m")
	b.see("The student's answer")
	b.set("item", b.eval(`document.querySelector("[name=item]").length - 1`))
	b.press("Score", "\n")
	b.see("No score", "give a reference")
	b.press("[name=reference]", "heat moves")
	b.press("[name=text]", "heat moves")
	b.press("Score", "\n")
	b.see("Score: ", "the question is new to the model")
}

const classFile = "student,item,text\nZoë,spoon," + goodAnswer + "\n=Ben,glass,\n<i>Cy</i>,spoon,heat moves\n"

// asTheCommand checks a download of some file's rows against what score gives the class file.
func asTheCommand(t *testing.T, s *Server, got [][]string, file string) {
	t.Helper()
	scored := rowsIn(send(t, s, postForm("/v1/score/file", "file@a.csv", classFile), 200).Body.String())
	scored[0][2] = "score"
	for i, own := range rowsIn(strings.ReplaceAll(file, "=Ben", "'=Ben")) {
		if want := append(own, scored[i][2:]...); !slices.Equal(got[i], want) {
			t.Errorf("row %d is %q, want %q", i, got[i], want)
		}
	}
}

func scoreAClass(browser browser, t *testing.T) {
	s := start(t)
	b := visit(browser, t, s)
	b.see("The students' answers")
	b.drop("class 7.csv", classFile)
	b.see("Zoë", "Question's name")
	b.press("Score the class", "\n")
	b.see("3 answers.", "The answer is empty.")
	if names := b.texts("#result tbody th"); !slices.Equal(names, []string{"=Ben", "Zoë", "<i>Cy</i>"}) {
		t.Errorf("the order is %q", names)
	}
	asTheCommand(t, s, b.download("class 7-scores.csv"), classFile)

	b.drop("wide.csv", "Name,Response 1,Response 2\nZoë,"+goodAnswer+",\n")
	b.see("It has columns for each question")
	b.press("Score the class", "\n")
	b.see("Which question is “1”?")
	b.eval(`document.querySelectorAll("[name=stranger]").forEach((e, i) => (e.value = 1 - i))`)
	b.press("Go on", "\n")
	b.see("2 answers.")
	if got := b.download(
		"wide-scores.csv",
	); len(got) != 2 || got[0][3] != "1 score" || got[1][3] != "2" ||
		got[1][7] != "0" {
		t.Errorf("got %q", got)
	}
}

func nameTheQuestions(browser browser, t *testing.T) {
	s := start(t)
	b := visit(browser, t, s)
	b.see("The students' answers")
	file := strings.NewReplacer("student,item,text", "Pupil,Topic,Words", "glass", "Glass").Replace(classFile)
	b.drop("a.csv", file)
	b.see("Question's name")
	if got := b.value("item"); got != "Topic" {
		t.Errorf("the questions are guessed to be in %q", got)
	}
	b.set("text", "Words")
	b.press("Score the class", "\n")
	b.see("Which question is “Glass”?")
	b.press("Go on", "\n")
	b.see("3 answers.")
	asTheCommand(t, s, b.download("a-scores.csv"), file)

	b.set("item", "")
	b.seeNo("3 answers.")
	b.press("Score the class", "\n")
	b.see("No column names these answers' question")
	b.drop("b.csv", classFile)
	if b.see("Question's name"); b.value("item") != "item" || b.value("text") != "text" {
		t.Error("a choice for one file was kept for the next")
	}
}

func correctAFile(browser browser, t *testing.T) {
	s := start(t)
	b := visit(browser, t, s)
	b.see("The students' answers")
	path := b.save("a.csv", "student,item,text\n")
	b.choose("[name=file]", path)
	b.see("there are no rows")
	if b.value("file") != "" {
		t.Error("choosing the same file again would do nothing")
	}
	check(os.WriteFile(path, []byte(classFile), 0o600))
	b.server.Store(nil)
	b.choose("[name=file]", path)
	b.see("The server can't be reached")
	b.server.Store(s)
	b.choose("[name=file]", path)
	b.see("Zoë")
	b.press("Score the class", "\n")
	b.see("3 answers.")
	check(os.WriteFile(path, []byte(classFile+"Di,glass,cold air\n"), 0o600))
	b.choose("[name=file]", path)
	b.see("cold air")
	b.seeNo("3 answers.")
	b.press("Score the class", "\n")
	b.see("4 answers.")
}

func giveTheToken(browser browser, t *testing.T) {
	rubric := serve(Source{Name: "rubric", Dir: rubricModel})
	b := visit(browser, t, start(t, withToken, rubric))
	b.see("Access token")
	b.keys("“" + testToken + "”\n")
	b.see("That is not the token.")
	b.keys(testToken + "\n")
	b.see("Try an answer")
	b.press("Try an answer", "\n")
	b.see("The student's answer")
	b.press("[name=text]", goodAnswer)

	b.server.Store(start(t, rubric, func(c *Config) { c.Token = "another token for the tests" }))
	b.press("Score", "\n")
	b.see("Access token")
	b.keys(testToken + "\n")
	b.see("That is not the token.")
	b.keys("another token for the tests\n")
	b.see("out of 3", "The criteria")
	if got := b.value("text"); got != goodAnswer {
		t.Errorf("the answer is now %q", got)
	}
}
