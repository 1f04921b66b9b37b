package server

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/simulate"
)

func TestThePage(t *testing.T) {
	ctx := openBrowser(t)
	for name, use := range map[string]func(context.Context, *testing.T){
		"an answer":      typeAnAnswer,
		"a file":         dropAFile,
		"a log":          followAStudent,
		"a token":        giveTheToken,
		"a new question": askANewQuestion,
	} {
		t.Run(name, func(t *testing.T) { use(ctx, t) })
	}
}

func typeAnAnswer(ctx context.Context, t *testing.T) {
	b := visit(ctx, t, start(t))
	b.see("Score an answer")
	b.press("#item", kb.ArrowDown)
	b.see("Why does heat get into the metal spoon")
	b.press("#answer button", kb.Enter)
	b.see("Score: 0 out of 2", "A person should look at this one: the answer is empty")

	b.press("#text", goodAnswer)
	b.press("#answer button", kb.Enter)
	b.see("Score: 2 out of 2", "The words that mattered")
	want := decoded[scoreReply](send(t, start(t), post("/v1/score", oneAnswer), 200))
	for i, p := range want.Scores[0].Probabilities {
		row := b.eval(fmt.Sprintf(`document.querySelector("#score tbody").rows[%d].textContent`, i))
		if row != fmt.Sprintf("%s%.0f%%", p.Level, 100*p.Probability) {
			t.Errorf("the row of %+v is %q", p, row)
		}
	}
	contains(t, b.eval(`[...document.querySelectorAll("#marked mark.for")].map((m) => m.textContent)`), "conducts")
	b.see(want.ModelVersion)
	b.photograph("answer")

	markup := "🥄 <b>bold</b> " + strings.Repeat("w", 80) + " the soup is hot and metal conducts"
	b.eval(fmt.Sprintf(`document.getElementById("text").value = %q`, html.EscapeString(markup)))
	b.press("#answer button", kb.Enter)
	b.see("<b>bold</b>")
	if shown := b.eval(`document.getElementById("marked").textContent`); shown != markup {
		t.Errorf("the answer is shown as %q", shown)
	}
	const elsewhere = `performance.getEntriesByType("resource").filter((r) => !r.name.startsWith(location.origin))`
	if names := b.eval(elsewhere + ".map((r) => r.name)"); names != "" {
		t.Errorf("the page loads %s", names)
	}
}

func dropAFile(ctx context.Context, t *testing.T) {
	s := start(t)
	b := visit(ctx, t, s)
	b.see("Score a file")
	text := "id,item,Reply\nZoë,spoon," + goodAnswer + "\n=b,glass,\n\nExported 2025-03-01\n"
	path := filepath.Join(t.TempDir(), "class 7.csv")
	check(os.WriteFile(path, []byte(text), 0o600))
	b.drop(path)
	b.see("class 7.csv:1: no column for text")

	b.press("#file-options summary", kb.Enter)
	b.press("#settings", "data.columns.text=Reply")
	b.press("#upload button", kb.Enter)
	b.see("The file has 2 answers. A person should look at 1.", "class 7.csv:5: dropped this row")
	request := postForm("/v1/score/file", "file@a.csv", text, "set", "data.columns.text=Reply", "details", "true")
	got := b.download("class 7-scores.csv")
	if want := "\ufeff" + send(t, s, request, 200).Body.String(); got != want {
		t.Errorf("the download is\n%s\nwant\n%s", got, want)
	}
	contains(t, got, "Zoë,spoon,2,", "'=b,glass,0,")
}

func followAStudent(ctx context.Context, t *testing.T) {
	b := visit(ctx, t, start(t))
	b.see("Score an answer")
	b.press("#model", kb.ArrowDown)
	b.see("Predict test scores")
	path, _ := simulatedLog(t)
	b.do(chromedp.SetUploadFiles(chromedp.ID("file"), []string{path}))
	b.see("The log has 3 students.", "Predicted score")

	predictor := must(predict.Open(logsModel))
	defer predictor.Close()
	h, _ := simulate.New(3, 30).Student(1)
	want := must(predictor.Predict(t.Context(), []predict.History{h}))[0]
	b.press("#student", kb.ArrowDown)
	b.see(fmt.Sprintf("Predicted score: %.0f", want.Value), fmt.Sprintf("from %.0f to %.0f", want.Low, want.High))
	points := min(25, len(h.Interactions))
	drawn := b.eval(`[".line", ".band"].map((name) => document.querySelector(name).points.length)`)
	if drawn != fmt.Sprint(points, ",", 2*points) {
		t.Errorf("the line and the band have %s points", drawn)
	}
	b.photograph("student")
	b.press("#trend summary", kb.Enter)
	b.see("Likely range")
	contains(t, b.download("log-predictions.csv"), "student,taken_at,prediction,low,high", h.Student+",,")
}

func giveTheToken(ctx context.Context, t *testing.T) {
	b := visit(ctx, t, start(t, withToken, serve(Source{Name: "rubric", Dir: rubricModel})))
	b.see("Access token")
	b.press("#token", testToken[:5]+kb.Enter)
	b.see("That is not the token.")
	b.press("#token", testToken[5:]+kb.Enter)
	b.see("Score an answer")
	b.press("#text", goodAnswer)
	b.press("#answer button", kb.Enter)
	b.see("out of 3", "The criteria")
}

func askANewQuestion(ctx context.Context, t *testing.T) {
	b := visit(ctx, t, start(t, serve(Source{Name: "m", Dir: newItemsModel})))
	b.see("Score an answer")
	b.press("#item", kb.End)
	b.press("#answer button", kb.Enter)
	b.see("No score", "give a reference")
	b.press("#reference", "heat moves")
	b.press("#text", "heat moves")
	b.press("#answer button", kb.Enter)
	b.see("Score: ", "the question is new to the model")
}
