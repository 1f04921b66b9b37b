package input

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/richtext"
)

const exports = "testdata/exports"

// spelled gives a log as "student|exercise|parts|credit", for each row in the order that a model would read them.
func spelled(log []history.History) (rows []string) {
	for _, h := range log {
		for _, x := range h.Interactions {
			credit := "?"
			if x.Correct != nil {
				credit = fmt.Sprint(*x.Correct)
			}
			rows = append(
				rows,
				strings.Join([]string{h.Student, x.Exercise, strings.Join(history.PartsOf(&x), "+"), credit}, "|"),
			)
		}
	}
	return rows
}

func TestExportsOfLogs(t *testing.T) {
	const p1, p2, q = "p1@school.example|", "p2@school.example|", "https://a.example/q"
	newestFirst := []string{"Pupil One|q6|3|?", "Pupil One|q21|6|?", "Pupil One|q40|7|?", "Pupil One|q3|1|?"}
	for _, c := range []struct {
		format, path string
		count        int
		first        []string
		warning      string
	}{
		{moodle, "moodle-custom-number/quiz.csv", 8, []string{p1 + "1||1", p1 + "2a||0", p1 + "2b||1", p1 + "3.1||1"}, ""},
		{moodle, "moodle-right-answer/quiz.csv", 4, nil, "list the quiz's Grades report"},
		{moodle, "moodle-penalty.csv", 60, []string{"p00@example.org|1||0", "p00@example.org|2||1"}, ""},
		{moodle, "moodle-negative-mark-escaped/quiz.csv", 4, []string{p1 + "1||1", p1 + "2||0"}, ""},
		{moodle, "moodle-skipped/quiz.csv", 6, []string{p1 + "1||1", p1 + "2||0", p2 + "1||0", p2 + "2||0"}, ""},
		{moodle, "moodle-all-tries/quiz.csv", 3, []string{p1 + "1||0", p1 + "1||1", p2 + "1||1"}, "Grades report"},
		{moodle, "moodle-who/log.csv", 2, []string{"Pupil One|Quiz: Week 1|Quiz|?"}, `are named "Pupil One"`},
		{moodle, "moodle-newest-first/same-minute-newest-first.csv", 4, newestFirst, ""},
		{moodle, "moodle-newest-first/apart-newest-first.csv", 4, newestFirst, ""},
		{moodle, "moodle-newest-first/apart-oldest-first.csv", 4, newestFirst, ""},
		{moodle, "random-slots-*.csv", 60, []string{"p00@example.org|Why do we see lightning before thunder?||0"}, ""},
		{datashop, "datashop-single-kc/log.txt", 3, []string{"s1|Fractions p0 box1|add|1"}, ""},
		{datashop, "datashop-kcs.txt", 10, []string{"s1|p1 a|add+carry|1"}, ""},
		{datashop, "datashop-step-kcs/log.txt", 4, []string{"s1|Unit A p0 a|add|1", "s1|Unit A p1 a|add+halve|1"}, ""},
		{datashop, "datashop-outcomes/log.txt", 6, []string{"s1|Fractions p0 box1|add|1", "s1|Fractions p1 box1|add|0",
			"s1|Fractions p2 box1|add|0", "s1|Fractions p3 box1|add|0", "s1|Fractions p4 box1|add|0"}, ""},
		{datashop, "datashop-pair/log.txt", 3, []string{"s1|p1 a||1", "s2|p1 a||1", "s3|p1 a||0"}, ""},
		{datashop, "datashop-zone-us/log.txt", 2, []string{"s1|Fractions p0 box1|add|1"}, ""},
		{datashop, "datashop-hierarchy/log.txt", 3,
			[]string{"s1|Fractions Problem 1 box1|add|1", "s1|Decimals Problem 1 box1|add|0"}, ""},
		{datashop, "datashop-two-samples/log.txt", 3, nil, ""},
		{"datashop-flat", "datashop-single-kc/log.txt", 3, []string{"s1|p0 box1|Single-KC|1"}, ""},
		{xapi, "xapi-homepage/log.jsonl", 2,
			[]string{"https://a.example 7|" + q + "1||1", "https://b.example 7|" + q + "2||0"}, ""},
		{xapi, "xapi-negative-scaled/log.jsonl", 2, []string{"7|" + q + "1||1", "7|" + q + "2||0"}, ""},
		{xapi, "xapi-raw-only/log.jsonl", 300, []string{"mailto:p0@a.example|" + q + "0||0.5"}, ""},
		{xapi, "xapi-more/page1.json", 2, nil, "statements are missing"},
		{xapi, "xapi-more-null/page.json", 2, nil, ""},
		{xapi, "xapi-pages/pages", 2, nil, ""},
		{wide, "gradescope.csv", 90, []string{"p00@example.org|HW1||0.7", "p00@example.org|HW2||0.75"}, ""},
		{canvas, "canvas-analysis.csv", 60, []string{"7000|Why does a puddle shrink on a warm day?||0.5"}, ""},
		{googleForms, "google-forms.csv", 60, []string{"p00@example.org|Why does a puddle shrink on a warm day?||0.5"}, ""},
		{blackboard, "blackboard.xls", 60, []string{"p00|Why does a puddle shrink on a warm day?||1"}, ""},
	} {
		t.Run(c.path, func(t *testing.T) {
			log, s, err := histories(Data{Format: c.format, Log: []string{filepath.Join(exports, c.path)}})
			rows := spelled(must(log, err))
			equal(t, c.count, len(rows))
			equal(t, append([]string{}, c.first...), rows[:len(c.first)])
			concerns := fmt.Sprint(s.Warnings)
			if !strings.Contains(concerns, c.warning) || c.warning == "" && len(s.Warnings) > 0 &&
				!strings.Contains(concerns, "no row says whether it was correct") {
				t.Errorf("the warnings are %s", concerns)
			}
		})
	}
}

func TestPatternsMayNameTheMostPointsAndStandIns(t *testing.T) {
	for _, correct := range []string{"HW*", "*"} {
		const settings = `{log: gradescope.csv, format: wide, columns: {student: Email, correct: {column: %q, out_of: "* - Max Points"}}}`
		log, _, err := histories(data(fmt.Sprintf(settings, correct)).Resolve(exports))
		rows := spelled(must(log, err))
		equal(t, []any{90, "p00@example.org|HW2||0.75"}, []any{len(rows), rows[1]})
	}
	d := data(`{train: blackboard.xls, format: wide, columns: {score: {first_of: ["Auto Score *", "Manual Score *"]}}}`)
	answers, _, err := ReadAnswers(t.Context(), d, d.Resolve(exports).Train)
	equal(t, []any{60, "2"}, []any{len(must(answers, err)), answers[0].Score})
}

func TestExportsOfAnswers(t *testing.T) {
	const puddle, lightning = "Why does a puddle shrink on a warm day?", "Why do we see lightning before thunder?"
	for _, c := range []struct {
		settings     string
		count, items int
		first        string
	}{
		{"{train: canvas-analysis.csv, format: canvas}", 60, 2, puddle + "|because the sun dries it for sure|1"},
		{"{train: google-forms.csv, format: google-forms}", 54, 2, puddle + "|well the sun dries it|1"},
		{"{train: microsoft-forms.xlsx, format: microsoft-forms}", 60, 2,
			puddle + "|i think the water evaporates into the air for sure|2"},
		{"{train: blackboard.xls, format: blackboard}", 60, 2, puddle + "|i think the water evaporates into the air i guess|2"},
		{"{train: random-slots-*.csv, format: moodle}", 60, 2, lightning + "|well it is brighter you see|0"},
		{"{train: qualtrics.csv, columns: {text: Q1}}", 30, 1, "|i think it soaks away|0"},
		{"{train: edx-ora.csv, columns: {text: Response, score: Final Score Points Earned}}", 30, 1,
			"|maybe it soaks away mostly|0"},
	} {
		d := data(c.settings).Resolve(exports)
		answers, _, err := ReadAnswers(t.Context(), d, d.Train)
		items := map[string]bool{}
		for _, a := range must(answers, err) {
			items[a.Item] = true
			if !slices.Contains([]string{"0", "1", "2"}, a.Score) || a.Item != "" && a.Item != a.Question {
				t.Errorf("%s has %+v", c.settings, a)
			}
		}
		first := answers[0].Item + "|" + richtext.Plain(answers[0].Text) + "|" + answers[0].Score
		equal(t, []any{c.count, c.items, c.first}, []any{len(answers), len(items), first})
	}
}

func TestFormsHaveRepeatedAndPersonalQuestions(t *testing.T) {
	d := inFolder(
		t,
		`{train: f.csv, format: google-forms}`,
		"f.csv",
		"Timestamp,What is your full name?,What is your full name? [Score],Why?,Why? [Score],Why?,Why? [Score],Name a gas,Name a gas [Score]\n"+
			"2025/03/13,Ann Lee,1.00 / 1,heat,1.00 / 2,cold,2.00 / 2,neon,0.00 / 0\n",
	)
	answers, _, err := ReadAnswers(t.Context(), d, d.Train)
	equal(t, []string{"Why? (2)|cold|2", "Why?|heat|1"}, itemsTextsAndScores(must(answers, err)))
	for name, want := range map[string]bool{
		"Student ID": true, "E-mail address": true, "Last name2": true, "Your name (first and last):": true,
		"Name a gas": false, "What is a class?": false, "Address the claim": false,
	} {
		equal(t, want, IsPersonal(name))
	}
}

func TestBlackboardByQuestionAndUser(t *testing.T) {
	d := inFolder(t, `{train: b.csv, format: blackboard}`, "b.csv",
		"Username,Question ID,Question,Answer,Possible Points,Auto Score,Manual Score\n"+
			"a,Question ID 1,<p>Why?</p>,heat,2,0,2\nb,Question ID 1,How?,<Unanswered>,2,0,\n")
	answers, _, err := ReadAnswers(t.Context(), d, d.Train)
	equal(t, []string{"How?||0", "Why?|heat|2"}, itemsTextsAndScores(must(answers, err)))
}

func TestAColumnOfAQuestionThatIsNotReadIsNamed(t *testing.T) {
	d := inFolder(t, `{train: w.csv, format: wide}`, "w.csv", "id,Answer 1,Score 1,Anwser 2,Score 2\na,x,1,y,0\n")
	_, s, err := ReadAnswers(t.Context(), d, d.Train)
	warned(t, must(s, err), `are not read, such as "Score 2"`)
}

func TestARowsTotalIsNoQuestionsMark(t *testing.T) {
	d := Data{Format: googleForms}
	two := write(
		t,
		"two.csv",
		"Timestamp,Score,Why is the sky blue?,Why is the sea salty?\n2025-01-13,3 / 4,light,rocks\n",
	)
	_, _, err := ReadAnswers(t.Context(), d, two)
	refused(t, err, "several questions, and no column of marks for each")

	one := write(t, "one.csv", "Timestamp,Score,Why is the sky blue?\n2025-01-13,3 / 4,light\n")
	answers, _, err := ReadAnswers(t.Context(), d, one)
	equal(t, "3", must(answers, err)[0].Score)
}

func TestCanvasPointsMayHaveADecimalComma(t *testing.T) {
	file := write(t, "quiz.csv", "id;submitted;1: Why?;2,0;2: How?;1,5;n correct;n incorrect;score\n"+
		"7;2025-03-14 10:00:00 UTC;light;0,5;rocks;1,5;1;1;2,0\n")
	answers, _, err := ReadAnswers(t.Context(), Data{Format: canvas}, file)
	equal(t, []string{"0.5", "1.5"}, []string{must(answers, err)[0].Score, answers[1].Score})
	log, _, err := histories(Data{Format: canvas, Log: file})
	equal(t, []string{"7|Why?||0.25", "7|How?||1"}, spelled(must(log, err)))
}

func TestARowOfMostPointsIsNoStudent(t *testing.T) {
	columns := RatingColumns{System: "Essay machine (502)", Humans: []string{"Essay (501)"}}
	ratings, s, err := ReadRatings(t.Context(), Data{}, filepath.Join(exports, "canvas-gradebook.csv"), columns)
	equal(t, 30, len(must(ratings, err).Rows))
	equal(t, map[string]int{"it describes the columns": 1}, drops(s))
}

func TestAWorkbooksCellMeansWhatItShows(t *testing.T) {
	log, _, err := histories(data("{log: xlsx-duration.xlsx}").Resolve(exports))
	total := 0.0
	for _, h := range must(log, err) {
		for _, x := range h.Interactions {
			total += x.Elapsed.Seconds()
		}
	}
	equal(t, 2252.0, math.Round(total/120))

	_, _, err = ReadAnswers(t.Context(), Data{}, []string{filepath.Join(exports, "xlsx-date-score.xlsx")})
	refused(t, err, `xlsx-date-score.xlsx:2: score "1-Mar" is a date`)

	var texts []string
	for a, err := range StreamAnswers(t.Context(), Data{}, []string{filepath.Join(exports, "xlsx-date-answer.xlsx")}, Kept{}) {
		texts = append(texts, must(a, err).Text)
	}
	equal(t, []string{"1/2", "3/4"}, texts)
}

func TestMarksOutOfSomething(t *testing.T) {
	for content, want := range map[string]string{
		"a,17 / 20\nb,-1.5/20\nc,-- / 20\n": "[17 -1.5]",
		"a,17 / 20\nb,45 / 50\n":            "is not out of 20",
		"a,1\nb,1/2\n":                      "may be a half",
	} {
		scores, _, err := scoresOf(inFolder(t, `{scores: s.csv}`, "s.csv", "student,score\n"+content))
		var values []float64
		for _, s := range scores {
			values = append(values, s.Value)
		}
		if got := fmt.Sprint(values, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", content, got)
		}
	}
}

func TestRowsComeInTheirRealOrder(t *testing.T) {
	long := "student,time,exercise\n"
	var longWant []string
	for day := 28; day > 0; day-- {
		long += fmt.Sprintf("a,2025-01-%02d,%[1]db\na,2025-01-%02[1]d,%[1]da\n", day)
		longWant = append([]string{fmt.Sprint(day, "a"), fmt.Sprint(day, "b")}, longWant...)
	}
	for content, want := range map[string]string{
		"order_id,student,exercise\n10,a,z\n9,a,y\n2,a,x\n":                                   "x y z",
		"order,student,time,exercise\n2,a,2025-01-01,y\n1,a,2025-01-02,z\n1,a,2025-01-01,x\n": "x y z",
		"student,time,exercise\na,2025-01-02,z\na,2025-01-01,y\na,2025-01-01,x\n":             "x y z",
		"student,time,exercise\na,2025-01-01,x\na,2025-01-01,y\na,2025-01-02,z\n":             "x y z",
		"student,order,exercise\na,1,x\na,2,y\na,1,z\n":                                       "two exercises at the order 1",
		long: strings.Join(longWant, " "),
	} {
		log, _, err := histories(inFolder(t, `{log: l.csv}`, "l.csv", content))
		var exercises []string
		for _, h := range log {
			for _, x := range h.Interactions {
				exercises = append(exercises, x.Exercise)
			}
		}
		if got := fmt.Sprint(exercises, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", content, got)
		}
	}
}

func TestListsInCellsAreNamed(t *testing.T) {
	for _, columns := range []string{"{}", "{student: uid, exercise: concepts, response: responses}"} {
		_, _, err := histories(data("{log: sequences.csv, columns: " + columns + "}").Resolve(exports))
		refused(t, err, "as lists")
	}
}

func TestASmallFileCostsLittle(t *testing.T) {
	for name, want := range map[string]string{
		"p-nulls.parquet":      "<nil>",
		"p-dict.parquet":       "expands past the limit",
		"p-list200000.parquet": "<nil>",
		"x-merge.xlsx":         "expands past the limit",
		"x-shared.xlsx":        "expands past the limit",
		"x-deep.xlsx":          "nested past the limit",
		"x-badref.xlsx":        "at the cell B2: its text is number 7 of only 1",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		var err error
		for _, err = range StreamAnswers(t.Context(), Data{}, []string{"testdata/limits/" + name}, Kept{}) {
			if err != nil {
				break
			}
		}
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), want) || taken > 300e6 {
			t.Errorf("%s: %v, after %d MB", name, err, taken/1e6)
		}
	}
}

func TestAColumnThatIsReadCountsItsValues(t *testing.T) {
	for _, err := range StreamAnswers(t.Context(), Data{}, []string{"testdata/limits/p-nulls.parquet"}, Kept{Whole: true}) {
		refused(t, err, "expands past the limit")
	}
}

func TestEveryKindOfFileCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{cases + "answers.csv", cases + "answers-merged.xlsx", cases + "log.parquet"} {
		if _, _, err := ReadAnswers(ctx, Data{}, []string{path}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
