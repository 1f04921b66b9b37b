package draft

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/text/language"
)

// rows makes a table of a header and forty rows.
func rows(header string, row func(i int) string) string {
	text := header + "\n"
	for i := range 40 {
		text += row(i) + "\n"
	}
	return text
}

func sentence(i int) string { return fmt.Sprintf("the water came from place %d", i) }

func TestGuesses(t *testing.T) {
	plainLog := rows("user_id,problem_id,is_correct,duration,skill,skill", func(i int) string {
		return fmt.Sprintf("u%d,p%d,%d,%d,a,b", i/4, i%4, i%2, 5000+i)
	})
	for name, c := range map[string]struct {
		files []string
		want  []string
	}{
		"other names and units": {
			[]string{"log.csv", plainLog, "marks.csv", rows("Row;Login;Final grade", func(i int) string {
				return fmt.Sprintf("%d;u%d;%s", i, i, []string{"71,5", "60", "55", "absent", "7 marks"}[i%5])
			})},
			[]string{
				"kind: dpa", "student: user_id # guess", "exercise: problem_id # guess", "correct: is_correct # guess",
				"elapsed_time: {column: duration, unit: ms} # guess", "part: skill#1 # guess",
				"student: Login # guess", "score: Final grade # guess", "missing: [absent] # guess", "# Not used: Row",
			},
		},
		"a rubric with remarks": {
			[]string{"rubric.csv", rows("text,claim,evidence,Remarks", func(i int) string {
				return fmt.Sprintf("%s,%d,%d,checked", sentence(i), i%2, i%3)
			})},
			[]string{"score: [claim, evidence] # guess"},
		},
		"a row of totals": {
			[]string{"log.csv", plainLog + "Total,,20,,,\n"},
			[]string{"correct: is_correct # guess"},
		},
		"another language": {
			[]string{"log.csv", rows("Sch\xfcler,Aufgabe,richtig,Datum", func(i int) string {
				return fmt.Sprintf("u%d,p%d,%d,0%d/02/2024", i/4, i%4, i%2, 3+i%4)
			})},
			[]string{
				"encoding: windows-1252 # guess", "student: Schüler # guess", "exercise: Aufgabe # guess",
				"correct: richtig # guess", "time: Datum # guess", "dates: day-first # guess",
				"With no scores, it learns the next answer",
			},
		},
		"training, test and unscored answers": {
			[]string{
				"train.tsv", rows("Id\tEssaySet\tScore1\tScore2\tEssayText", func(i int) string {
					return fmt.Sprintf("%d\t1\t%d\t1\t%s", i, i%3, sentence(i))
				}),
				"final_test.csv", rows("answer,label", func(i int) string { return sentence(i) + ",good" }),
				"notes.md", "Water vapour condenses on cold glass, which is why drops form.\n",
			},
			[]string{
				"kind: sciedbert", "text: EssayText # guess", "item: EssaySet # guess", "score: Score1 # guess",
				"second_score: Score2 # guess", "test:\n    path: final_test.csv", "score: label # guess",
				"corpus:\n      path: notes.md",
			},
		},
		"answers in another language": {
			[]string{"a.csv", rows("text,score", func(i int) string { return fmt.Sprintf("水蒸气遇冷凝结%d,%d", i, i%3) })},
			[]string{"base: " + language.MultilingualBase},
		},
		"pairs of columns": {
			[]string{"a.csv", rows("name,glass_answer,pts glass,spoon_answer,pts spoon", func(i int) string {
				return fmt.Sprintf("n%d,%s,1,%[2]s,2", i, sentence(i))
			})},
			[]string{"format: wide # guess", "text: '*_answer' # guess", "score: pts * # guess"},
		},
		"a table that is unlike the others": {
			[]string{"a.csv", plainLog, "b.csv", strings.Replace(plainLog, "user_id", "learner", 1)},
			[]string{"path: a.csv", `# Left out, as unlike the files below: "b.csv"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var paths []string
			for i := 0; i < len(c.files); i += 2 {
				paths = append(paths, c.files[i])
				if err := os.WriteFile(c.files[i], []byte(c.files[i+1]), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			text, err := Experiment(t.Context(), paths, ".")
			lacking := slices.DeleteFunc(c.want, func(want string) bool { return strings.Contains(string(text), want) })
			if len(lacking) > 0 {
				t.Errorf("no %q in\n%s%v", lacking, text, err)
			}
		})
	}
}
