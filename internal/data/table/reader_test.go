package table

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"
)

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "t.csv: the file is empty",
		"id,text\n1,a\n2":             "t.csv:3: the row has only 1 of the header's 2 columns",
		"id,text\n1,a, b\n":           "t.csv:2: the row has 3 columns but the header has 2",
		"id,text,\n1,a, b,\n":         "t.csv:2: the row has 4 columns",
		"id,text\n1,caf\xe9\n":        "t.csv:2: the text isn't UTF-8",
		"i\x00d\x00\n\x00":            "data.encoding: utf-16le",
		"id,text\n1,a\n\x00\x00\x00":  "t.csv:3: zero bytes",
		"\xd0\xcf\x11\xe0":            "old or password-protected Excel file",
		"PK\x03\x04 and no more":      "damaged or cut short",
		"PAR1\x15 and no more":        "damaged or cut short",
		"{\"id\":1}\n{\"id\":2,\n":    "t.csv:2: not valid JSON",
		"id,text\n1," + long(maxCell): "t.csv:2: column 2 is over the limit of 1 MiB",
		"id,text\n1," + long(maxRow):  "over the limit of 16 MiB",
		"id,text\n1,\"" + strings.Repeat("x\n", maxCell): "doesn't close within the limits",
		"id,text" + strings.Repeat(",x", maxColumns):     "limit of 16384 columns",
		"ARROW1\x00\x00":  "it is a Feather (Arrow) file",
		`[{"id":1},{"id"`: "damaged or cut short",
	} {
		_, err := parse(content, idText)
		refused(t, err, want)
	}
}

func TestHeader(t *testing.T) {
	r := must(
		NewFile(
			context.Background(),
			"t.csv",
			strings.NewReader("Score,SCORE,Elapsed Time ,a b,a_b\n"),
		).Table(
			Options{},
		),
	)
	equal(t, []int{1, 2, -1}, []int{must(r.Column("SCORE")), must(r.Column("elapsed_time")), must(r.Column("x"))})
	_, err := r.Column("score")
	refused(t, err, `t.csv:1: columns 1 and 2 are both named "score"`)

	text := Options{Need: [][]string{{"text"}}}
	equal(t, []string{"id", "answer"}, must(parse("id,answer\n1,a\n2,text\n3,b\n", text))[0])
	equal(t, [][]string{{"text"}, {"a, b"}, {""}, {"c"}}, must(parse("text\na, b\n\"\"\n\nc\x00\n", text)))
}

func TestRowsArriveBeforeTheStreamEnds(t *testing.T) {
	in, out := io.Pipe()
	defer func() { _ = out.Close() }()
	go func() { _, _ = out.Write([]byte("id,text\n1,\"a, b\"\n")) }()
	timer := time.AfterFunc(30*time.Second, func() { out.CloseWithError(io.ErrNoProgress) })
	r := must(NewFile(context.Background(), "stdin", in).Table(idText))
	if !r.Next() || r.Text(1) != "a, b" || !timer.Stop() {
		t.Errorf("the row didn't arrive: %v", r.Err())
	}
}
