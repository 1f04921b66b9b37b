package table

import (
	"context"
	"strings"
	"testing"
)

func TestJSONLines(t *testing.T) {
	equal(t, [][]string{{"text", "id", "n"}, {"NaN é", "12345678901234567890", ""}, {"", "b", ""}},
		must(parse(`{"text":"NaN \u00e9","id":12345678901234567890}`+"\n\n"+`{"id":"b","n":NaN}`, idText)))
}

func FuzzJSONLines(f *testing.F) {
	fuzzFormat(f, "t.jsonl", `{"id":1,"text":"a\n","x":[NaN]}`+"\n"+`{"y":null}`)
}

func TestJSONListsAndNestedKeys(t *testing.T) {
	o := Options{Need: [][]string{{"id"}, {"a.b.c"}}}
	const first, second = `{"id": 1, "a": {"b": {"c": "x"}}}`, "{\n\"id\": 2}"
	for _, content := range []string{
		"[" + first + ",\n" + second + "]", "[[" + first + "," + second + "]]",
		`{"statements": [` + first + `], "more": "/next"} {"statements": [` + second + `]}`,
	} {
		r := must(NewFile(context.Background(), "t.json", strings.NewReader(content)).Table(o))
		var got []string
		for r.Next() {
			got = append(got, r.Text(must(r.Column("id")))+r.Text(must(r.Column("a.b.c"))))
		}
		check(t, r.Err())
		equal(t, []string{"1x", "2"}, got)
	}
}

func TestAKeyThatAppearsLateBeginsAnotherTable(t *testing.T) {
	filler := strings.Repeat(`{"id": 1, "other": "`+long(maxCell-10)+"\"}\n", 6) // more than is searched for keys
	r := must(NewFile(context.Background(), "t.jsonl", strings.NewReader(filler+`{"text": "late"}`)).Table(idText))
	var got []string
	for more := true; more; more = r.NextTable() {
		for r.Next() {
			got = append(got, r.Text(must(r.Column("text"))))
		}
	}
	check(t, r.Err())
	equal(t, []string{"", "", "", "", "", "", "late"}, got)
}

func TestObjectsThatLackATextArePassedOver(t *testing.T) {
	content := `{"id": 1, "text": "kept"}` + "\n" + `{"id": 2, "text": "other"}` + "\n"
	o := Options{Need: idText.Need, Sift: func(object string) bool { return strings.Contains(object, "other") }}
	equal(t, [][]string{{"id", "text"}, {"2", "other"}}, must(parse(content, o)))
}
