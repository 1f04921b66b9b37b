package table

import (
	"context"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	check(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	check(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Notes", "on", "this", "file"}))
	must(book.NewSheet("Term 1"))
	at := time.Date(2024, 1, 2, 13, 14, 15, 0, time.UTC)
	check(t, book.SetSheetRow("Term 1", "A1", &[]any{"Marks"}))
	check(t, book.SetSheetRow("Term 1", "B4", &[]any{"ID", "Text", "At", "N", "Empty"}))
	check(t, book.SetSheetRow("Term 1", "B7", &[]any{"007", "a\r\nb", at, 1.234}))
	open := func(o Options) (*Reader, error) {
		return NewFile(context.Background(), "t.xlsx", must(book.WriteToBuffer())).Table(o)
	}

	r := must(open(idText))
	defer r.Close()
	equal(t, true, r.Next())
	equal(t, []any{"t.xlsx[Term 1]:7", "007", "a\nb", at, 1.234, ""},
		[]any{r.Place(r.Line()), must(r.ID(1)), r.Text(2), must(r.Time(3, 0)), must(r.Number(4)), r.Text(5)})

	must(book.NewSheet("Term 2"))
	check(t, book.SetSheetRow("Term 2", "A1", &[]any{"id", "text"}))
	_, err := open(idText)
	refused(t, err, "choose one with data.sheet")
	_, err = open(Options{Need: idText.Need, Sheets: []string{"Term 3"}})
	refused(t, err, "names none of its sheets")
	equal(t, "t.xlsx[Term 2]", must(open(Options{Need: idText.Need, Sheets: []string{"term 2"}})).Name)
}

func TestMergedCells(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Term 1"}, "A2": {"id", "text", "item"}, "A3": {1, "a", "glass"}, "A4": {2, "b"}, "A5": {3, "c"},
	} {
		check(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	check(t, book.MergeCell("Sheet1", "A1", "C1"))
	check(t, book.MergeCell("Sheet1", "C3", "C4"))
	equal(t, [][]string{{"id", "text", "item"}, {"1", "a", "glass"}, {"2", "b", "glass"}, {"3", "c", ""}},
		must(rowsOf(NewFile(context.Background(), "t.xlsx", must(book.WriteToBuffer())), idText)))
}
