package input

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
)

func TestDataShopTransactions(t *testing.T) {
	const export = "Row\tAnon Student Id\tTime\tTime Zone\tDuration (sec)\tProblem Name\tStep Name\t" +
		"Outcome\tInput\tInput\tKC (A)\tKC (A)\n" +
		"1\ts\t2015-11-02 14:49:38\tUS/Eastern\t.\tp\tx\tHINT\t\t\tadd\tcarry\n" +
		"2\ts\t2015-11-22 09:00:00\tUNKNOWN\t1.5\tp\t\tCORRECT\t\"5\t\t\t\n"
	d := inFolder(t, `{log: tx.txt, format: datashop}`, "tx.txt", export)
	log, _, err := histories(d)
	equal(t, []history.Interaction{
		{Time: early, Exercise: "p x", Part: "add",
			Parts: []string{"add", "carry"}, Correct: new(0.0)},
		{Time: late, Exercise: "p", Response: `"5`, Correct: new(1.0), Elapsed: new(1500 * time.Millisecond)},
	}, must(log, err)[0].Interactions)
}

func TestXAPIStatements(t *testing.T) {
	statement := func(actor, verb, rest string) string {
		const shape = `{"actor": %s, "verb": {"id": "%s"}, "object": {"id": "q"}, %s}`
		return fmt.Sprintf(shape, actor, adlVerbs+verb, rest)
	}
	const stored = `"stored": "2015-11-22T09:00:00Z"`
	content := `{"statements": [` +
		statement(`{"mbox": "mailto:a@example.org"}`, "answered",
			`"result": {"response": "it melts", "score": {"scaled": 0.5, "raw": 2}}, `+stored) + "," +
		statement(`{"account": {"name": "b"}}`, "answered",
			`"result": {"success": true}, "timestamp": "2015-11-02T19:49:38Z", `+stored) + "," +
		statement(`{"account": {"name": "b"}}`, "launched", stored) + "," +
		statement(`{"account": {"name": "b"}}`, "voided", stored) + `], "more": ""}`
	d := inFolder(t, `{log: s.json, train: s.json, format: xapi}`, "s.json", content)
	log, s, err := histories(d)
	equal(t, []history.History{
		{Student: "b", Interactions: []history.Interaction{{Time: early, Exercise: "q", Correct: new(1.0)}}},
		{
			Student:      "mailto:a@example.org",
			Interactions: []history.Interaction{{Time: late, Exercise: "q", Response: "it melts", Correct: new(0.5)}},
		},
	}, must(log, err))
	equal(t, map[string]int{xapiRules[0].reason: 1, xapiRules[1].reason: 1}, drops(s))
	answers, _, err := ReadAnswers(context.Background(), d, d.Train)
	equal(t, []string{"q|it melts|2"}, itemsTextsAndScores(must(answers, err)))

	d.Where = map[string]Values{"verb.id": {Is: []string{adlVerbs + "answered", adlVerbs + "launched"}}}
	_, s, err = histories(d)
	equal(t, 3, must(s, err).Used)
}

func TestAVoidedStatementIsLeftOut(t *testing.T) {
	answered := func(id, response string) string {
		const shape = `{"id": %q, "actor": {"mbox": "a"}, "verb": {"id": "%sanswered"}, "object": {"id": "q"}, ` +
			`"result": {"response": %q, "success": true, "score": {"raw": 1}}}` + "\n"
		return fmt.Sprintf(shape, id, adlVerbs, response)
	}
	// The statement that voids has the id in capitals. It is far down a later file, which has no answers.
	filler := fmt.Sprintf(`{"actor": {"mbox": "a"}, "verb": {"id": "launched"}, "object": {"id": "q"}, "x": %q}`+"\n",
		strings.Repeat("x", 1<<19))
	voiding := `{"id": "c3", "actor": {"mbox": "t"}, "verb": {"id": "` + voidedVerb + `"}, "object": {"id": "A1"}}`
	d := inFolder(t, `{log: "*.jsonl", train: "*.jsonl", format: xapi}`,
		"1.jsonl", answered("a1", "withdrawn")+answered("b2", "kept"),
		"2.jsonl", strings.Repeat(filler, 10)+voiding)

	log, s, err := histories(d)
	want := []history.Interaction{{Exercise: "q", Response: "kept", Correct: new(1.0)}}
	equal(t, want, must(log, err)[0].Interactions)
	equal(t, 1, drops(s)["another statement voids it"])

	answers, _, err := ReadAnswers(context.Background(), d, d.Train)
	equal(t, []string{"q|kept|1"}, itemsTextsAndScores(must(answers, err)))

	corpus, _, err := ReadCorpus(t.Context(), d, d.Train)
	equal(t, map[string][]string{"q": {"kept"}}, must(corpus, err).Sample)

	_, _, err = ReadAnswers(
		context.Background(),
		d,
		write(t, "s.jsonl", strings.Replace(answered("a1", "x"), "response", "other", 1)),
	)
	refused(t, err, "no column for text")

	withStdin(t, answered("a1", "withdrawn")+voiding)
	_, s, err = histories(Data{Format: xapi, Log: []string{"-"}})
	warned(t, must(s, err), "xAPI statements that others void are not left out")
}

func TestMoodleEvents(t *testing.T) {
	d := inFolder(t, `{log: l.csv, format: moodle}`, "l.csv",
		`Time,"User full name","Affected user","Event context",Component,"Event name",Description,Origin,"IP address"
"22/11/15, 09:00","Ann Lee",-,"Quiz: One",Quiz,"Course module viewed",x,web,
"2/11/15, 19:49:38","Ann Lee",-,"Page: Two",Page,"Course module viewed",x,web,
"2/11/15, 19:00",-,"Ann Lee","Course: C",System,"User graded",x,web,
"2/11/15, 18:00","Admin User",-,"Course: C",System,"Course restored",x,restore,
`)
	log, s, err := histories(d)
	equal(t, []history.History{{Student: "Ann Lee", Interactions: []history.Interaction{
		{Time: early, Exercise: "Page: Two", Part: "Page", Response: "Course module viewed"},
		{Time: late, Exercise: "Quiz: One", Part: "Quiz", Response: "Course module viewed"},
	}}}, must(log, err))
	equal(t, 2, s.Dropped)
}

const (
	attempts        = "Last name,First name,Email address,State,Started on,Completed,Time taken,Grade/3.00,"
	annsAttempt     = "Lee,Ann,ann@x,Finished,22 November 2015  9:00 AM,-,1 min 5 secs,1.50,"
	bosAttempt      = "Wu,Bo,bo@x,Finished,22 November 2015  9:00 AM,-,2 mins,Not yet graded,"
	responsesReport = attempts + "Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2\n" +
		annsAttempt + "Why?,It melts,-,1+1,2.0,2\n" + bosAttempt + "Why?,It boils,-,1+1,-,2\n"
	gradesReport = attempts + "Q. 1 /2.00,Q. 2 /1.00\n" +
		bosAttempt + "Requires grading,-\n" + annsAttempt + "0.50,1.00\n" + "Overall average,,,,,,,1.50,0.50,0.50\n"
)

func TestMoodleQuizAsAnswers(t *testing.T) {
	files := []string{"grades.csv", gradesReport, "responses.csv", responsesReport}
	d := inFolder(t, `{train: [grades.csv, responses.csv], format: moodle}`, files...)
	got, s, err := ReadAnswers(context.Background(), d, d.Train)
	equal(t, []Answer{
		{
			ID:         "1",
			Item:       "1",
			Text:       "It melts",
			Question:   "Why?",
			References: []string{""},
			Student:    "ann@x",
			Score:      "0.5",
		},
		{ID: "2", Item: "2", Text: "2.0", Question: "1+1", References: []string{"2"}, Student: "ann@x", Score: "1"},
	}, must(got, err))
	equal(t, map[string]int{"no score": 2}, drops(s))
	_, _, err = ReadAnswers(context.Background(), d, d.Train[:1])
	refused(t, err, "list the quiz's Responses report")

	for content, want := range map[string][]string{
		responsesReport:        {"1|It boils|", "1|It melts|", "2|2.0|", "2||"},
		"item,text\n1,plain\n": {"1|plain|"},
	} {
		var unscored []Answer
		for a, err := range StreamAnswers(context.Background(), d.Mapping(), write(t, "new.csv", content), Kept{}) {
			unscored = append(unscored, must(a, err))
		}
		equal(t, want, itemsTextsAndScores(unscored))
	}
}

func TestMoodleQuizAsALog(t *testing.T) {
	files := []string{"one.csv", gradesReport, "two.csv", responsesReport, "three.csv", gradesReport}
	log, s, err := histories(inFolder(t, `{log: [one.csv, two.csv], format: moodle}`, files...))
	equal(t, []history.History{
		{Student: "ann@x", Interactions: []history.Interaction{
			{Time: late, Exercise: "1", Response: "It melts", Correct: new(0.25)},
			{Time: late, Exercise: "2", Response: "2", Correct: new(1.0)},
		}},
		{Student: "bo@x", Interactions: []history.Interaction{
			{Time: late, Exercise: "1", Response: "It boils"},
			{Time: late, Exercise: "2", Correct: new(0.0)},
		}},
	}, must(log, err))
	equal(t, map[string]int{"its mark goes with a row of the Responses report": 4, "a row of totals": 2}, drops(s))

	log, _, err = histories(
		inFolder(t, `{log: [one.csv, three.csv], format: moodle, columns: {exercise: [file, exercise]}}`, files...),
	)
	equal(t, "bo@x|one 2||0", spelled(must(log, err))[4])
	_, s, err = histories(inFolder(t, `{log: [one.csv, three.csv], format: moodle}`, files...))
	warned(t, must(s, err), "data.columns.exercise: [file, exercise]")
}

func TestWideTables(t *testing.T) {
	for yaml, want := range map[string][]history.Interaction{
		`{correct: "q*_right", elapsed_time: "q*_took"}`: {
			{Exercise: "1", Correct: new(1.0), Elapsed: new(5 * time.Second)}, {Exercise: "2", Correct: new(0.0)},
		},
		`{correct: [male, q2_right]}`: {
			{Exercise: "male", Correct: new(1.0)}, {Exercise: "q2_right", Correct: new(0.0)},
		},
	} {
		log, _, err := histories(inFolder(t, `{log: l.csv, format: wide, columns: `+yaml+`}`,
			"l.csv", "student,male,q1_right,q1_took,q2_right,q2_took,q3_right\na,1,1,5,0,,NA\n"))
		equal(t, want, must(log, err)[0].Interactions)
	}
	log, _, err := histories(inFolder(t, `{log: l.csv, exercises: k.csv, format: wide}`,
		"l.csv", "student,sums,shapes,score\na,B,c,70\n", "k.csv", "exercise,correct_answer\nsums,b\nshapes,a\n"))
	equal(t, []history.Interaction{
		{Exercise: "sums", Response: "B", Correct: new(1.0)}, {Exercise: "shapes", Response: "c", Correct: new(0.0)},
	}, must(log, err)[0].Interactions)

	const withTotal = "student,q1,q2,q3,male\na,1,0,1,1\nTotal,1,0,1,1\n"
	_, s, err := histories(inFolder(t, `{log: l.csv, format: wide}`, "l.csv", withTotal))
	equal(t, [2]int{3, 3}, [2]int{must(s, err).Used, s.Dropped})
	_, _, err = histories(inFolder(t, `{log: l.csv, format: wide}`, "l.csv", "student,q1,q2,q3\na,1,7,1\n"))
	refused(t, err, `(the exercise is "q2")`)

	got, _, err := ReadAnswers(context.Background(), data(`{format: wide, columns: {text: "*", score: "* mark"}}`),
		write(t, "a.csv", "id,glass,glass mark,spoon,spoon mark\n7,wet,1,hot,2\n"))
	equal(t, []Answer{
		{ID: "7", Item: "glass", Text: "wet", Score: "1"},
		{ID: "7", Item: "spoon", Text: "hot", Score: "2"},
	}, must(got, err))
}
