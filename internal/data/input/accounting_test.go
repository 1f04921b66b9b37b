package input

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/richtext"
)

// readers each return the number of rows that they handed over, and their own account.
var readers = map[string]func(t *testing.T, d Data, paths []string) (int, Summary, error){
	"log": func(t *testing.T, d Data, paths []string) (rows int, s Summary, err error) {
		d.Log = paths
		s, err = readLog(t.Context(), d, func(string, history.Interaction) error {
			rows++
			return nil
		})
		return rows, s, err
	},
	"scores": func(_ *testing.T, d Data, paths []string) (int, Summary, error) {
		d.Scores = paths
		rows, s, err := scoresOf(d)
		return len(rows), s, err
	},
	"tests": func(_ *testing.T, d Data, paths []string) (int, Summary, error) {
		d.Scores = paths
		rows, s, err := ReadTests(context.Background(), d)
		return len(rows), s, err
	},
	"answers": func(_ *testing.T, d Data, paths []string) (int, Summary, error) {
		rows, s, err := ReadAnswers(context.Background(), d, paths)
		return len(rows), s, err
	},
	"corpus": func(t *testing.T, d Data, paths []string) (rows int, s Summary, err error) {
		corpus, s, err := ReadCorpus(t.Context(), d, paths)
		if err == nil {
			err = corpus.Read(func(string) error {
				rows++
				return nil
			})
		}
		return rows, s, err
	},
	"ratings": func(_ *testing.T, d Data, paths []string) (int, Summary, error) {
		columns := RatingColumns{System: "correct", Humans: []string{"score"}, Item: "item"}
		ratings, s, err := ReadRatings(context.Background(), d, paths[0], columns)
		return len(ratings.Rows), s, err
	},
}

func balances(t *testing.T, handedOver int, s Summary) {
	t.Helper()
	explained := 0
	for _, drop := range s.Drops {
		if drop.Reason != "" && drop.First != "" {
			explained += drop.Rows
		}
	}
	if s.Used != handedOver || s.Dropped != explained || s.Read != handedOver+explained {
		t.Errorf("%d rows were handed over, and the account is:\n%v", handedOver, s)
	}
}

// messyGrid has so many rows, which suit every reader. All but the first may have any of the faults that drop a row.
func messyGrid(rng *rand.Rand, rows int) grid {
	g := grid{"iiiisssi", [][]string{{"id", "student", "item", "exercise", "text", "correct", "score", "use"}}}
	for i := range rows {
		row := []string{
			fmt.Sprint("a", i),
			fmt.Sprint("s", i/2),
			"q1",
			"q1",
			fmt.Sprint("words ", i),
			"1",
			fmt.Sprint(rng.IntN(3)),
			"yes",
		}
		switch fault := rng.IntN(10); {
		case i == 0:
		case fault == 0:
			row = slices.Clone(g.rows[rng.IntN(len(g.rows))]) // perhaps the header
		case fault == 1:
			row[0] = "Total"
			row[1] = "Total"
		case fault == 2:
			row[2] = "q2"
		case fault < 6:
			row[1+rng.IntN(7)] = ""
		}
		g.rows = append(g.rows, row)
	}
	return g
}

func TestEveryRowIsUsedOrDroppedWithAReason(t *testing.T) {
	d := data(`{where: {use: yes}, items: q1, duplicates: last, log: {duplicates: first}}`)
	reasons := map[string]bool{}
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 2))
		rows := 1 + rng.IntN(30)
		g := messyGrid(rng, rows)
		var paths []string
		switch seed % 5 {
		case 0:
			paths = write(t, "t.xlsx", g.xlsx())
		case 1:
			paths = write(t, "t.jsonl", g.jsonl())
		case 2:
			paths = write(t, "t.parquet", g.parquet())
		case 3:
			paths = write(t, "t.csv", "Title\n\n"+g.join(";", "\r\n\r\n")+"Exported 2025-03-01\n")
			rows++ // the footer
		default:
			paths = write(t, "t.csv", g.csv())
		}
		for name, read := range readers {
			handedOver, s, err := read(t, d, paths)
			if err != nil || s.Read != rows {
				t.Fatalf("seed %d, %s: %d rows were read of %d, %v", seed, name, s.Read, rows, err)
			}
			balances(t, handedOver, s)
			for reason := range drops(s) {
				reasons[reason] = true
			}
		}
	}
	if len(reasons) < 12 {
		t.Errorf("the tables had only these faults: %v", reasons)
	}
}

// Whatever a file holds, each format refuses it or accounts for its rows.
func FuzzLayouts(f *testing.F) {
	for format, content := range []string{
		"text,score\n\"<p>a&nbsp;<sup>2</sup><br></p>\",1\n\nExported 2025-03-01\n",
		"Anon Student Id\tTime\tTime Zone\tProblem Name\tOutcome\tKC (a)\ns\t2024-03-08 23:54:38\tUTC\tp\tHINT\tk\n",
		`{"actor":{"mbox":"a"},"verb":{"id":"` + adlVerbs + `answered"},"object":{"id":"q"},` +
			`"result":{"success":true,"response":"a","score":{"raw":1}}}`,
		"Student,Response 1,Right answer 1,Q. 1 /2.00\ns,a,a,1.00\n",
		"student,q1 answer,q1 score,q2,q3\ns,1,1,0,\n",
		"id,submitted,81: Why?,2.0,n correct,n incorrect\n7,2025-03-14,heat,1.0,0,2\n",
		"Timestamp,Username,Why?,Why? [Score]\n2025/03/13,a,heat,1.00 / 2\n",
		"ID,Start time,Completion time,Why?,Points - Why?\n1,,,heat,2\n",
		"Username,Question ID 1,Question 1,Answer 1,Possible Points 1,Auto Score 1,Manual Score 1\na,1,Why?,heat,2,,1\n",
	} {
		f.Add(uint8(format), content)
	}
	f.Add(uint8(3), gradesReport)
	f.Add(uint8(3), responsesReport)
	f.Add(uint8(0), "order,student,time,exercise\n2,a,2025-01-02,x\n1,a,2025-01-01,y\n")
	path := filepath.Join(f.TempDir(), "t.csv")
	f.Fuzz(func(t *testing.T, format uint8, content string) {
		must(0, os.WriteFile(path, []byte(content), 0o600))
		formats := []string{plainTable, datashop, xapi, moodle, wide, canvas, googleForms, microsoftForms, blackboard}
		d := Data{Format: formats[int(format)%len(formats)]}
		for _, name := range []string{"log", "answers"} {
			if handedOver, s, err := readers[name](t, d, []string{path}); err == nil {
				balances(t, handedOver, s)
			}
		}
		if words := richtext.Plain(content); utf8.ValidString(content) && !utf8.ValidString(words) {
			t.Errorf("the words are not UTF-8: %q", words)
		}
	})
}
