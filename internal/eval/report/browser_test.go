package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// measuring shows a report in frames of several widths. For each it prints the width, how many things run past the
// page's edge or their own box, and how many tables became cards.
var measuring = template.Must(template.New("").Parse(`<!DOCTYPE html>
<script>
function measure(frame) {
  const page = frame.contentDocument;
  const boxes = [page.documentElement, ...page.querySelectorAll(".table, pre")];
  const cut = boxes.filter(box => box.scrollWidth > box.clientWidth + 1);
  const cards = [...page.querySelectorAll("thead")].filter(head => !head.checkVisibility());
  frame.after("[" + [frame.width, cut.length, cards.length].join(" ") + "]");
}
</script>
{{range .Widths}}<iframe width="{{.}}" srcdoc="{{$.Report}}" onload="measure(this)"></iframe>{{end}}`))

func TestTablesFitThePageInABrowser(t *testing.T) {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("EDSCORE_BROWSER"), "chromium"))
	if err != nil && os.Getenv("EDSCORE_BROWSER") == "" {
		t.Skip("there is no chromium")
	}
	numbers := func(columns int) Table {
		return Table{
			Columns: slices.Repeat([]string{"Degradation"}, columns),
			Rows:    [][]string{slices.Repeat([]string{"-0.123"}, columns)},
		}
	}
	unbroken := strings.Repeat("w", 300)
	prose := Table{Columns: []string{"Id", "Answer"}, Rows: [][]string{{"1", unbroken}}}
	report := html(t, Page{Sections: []Section{{
		Tables:   []Table{numbers(2), numbers(5), numbers(13), prose},
		Listings: []Listing{{Text: unbroken}},
	}}})

	var page strings.Builder
	if err := measuring.Execute(&page, map[string]any{"Report": report, "Widths": []int{360, 1100}}); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(file, []byte(page.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shown, err := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--dump-dom", "file://"+file).Output()
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(regexp.MustCompile(`\[\d+ \d+ \d+\]`).FindAllString(string(shown), -1))
	if want := "[[360 0 2] [1100 0 1]]"; got != want {
		t.Errorf("the widths, what was cut off, and the tables shown as cards are %s, want %s", got, want)
	}
}
