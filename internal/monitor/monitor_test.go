package monitor

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/simulate"
)

// These models were saved with no summaries.
const (
	answersModel  = "../../sciedbert/testdata/format-1"
	rubricModel   = "../../sciedbert/testdata/format-2/rubric"
	newItemsModel = "../../sciedbert/testdata/format-2/entailment"
	logsModel     = "../../dpa/testdata/format-2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openScorer(t testing.TB, dir string) *answers.Service {
	scorer := must(answers.Open(os.DirFS(dir), serving.Settings{}))
	t.Cleanup(scorer.Close)
	return scorer
}

// A scored answer is one with its score.
type scored struct {
	answers.Answer
	score answers.Score
}

func scoreAll(scorer *answers.Service, asked []answers.Answer) (all []scored) {
	for i, s := range must(scorer.Score(context.Background(), asked)) {
		all = append(all, scored{Answer: asked[i], score: s})
	}
	return all
}

func count(scorer *answers.Service, all []scored) *Answers {
	counted := NewAnswers(scorer.Model())
	for _, a := range all {
		counted.Add(a.Answer, a.score)
	}
	return counted
}

var (
	aboutHeat = []string{
		"the soup is hot", "it gets cold", "because of the air", "so the spoon moves", "heat moves", "metal conducts",
	}
	aboutFoxes = []string{"rabbits eat grass", "foxes hunt them", "fewer plants grow", "a food web changes"}
)

// write makes up answers of two to four phrases, to each of some items in turn.
func write(random *rand.Rand, n int, phrases []string, items ...string) (written []answers.Answer) {
	for i := range n {
		var own []string
		for range 2 + random.IntN(3) {
			own = append(own, phrases[random.IntN(len(phrases))])
		}
		written = append(written, answers.Answer{Item: items[i%len(items)], Text: strings.Join(own, " and ")})
	}
	return written
}

func says(t *testing.T, sentences []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(sentences, "\n"), part) {
			t.Errorf("no %q in %q", part, sentences)
		}
	}
}

func TestAlarmsAreRareUnlessAFifthOfTheAnswersStray(t *testing.T) {
	const trials = 100
	for dir, items := range map[string][]string{answersModel: {"spoon", "glass"}, rubricModel: {"a", "b"}} {
		random := rand.New(rand.NewPCG(1, 2))
		scorer := openScorer(t, dir)
		usual := scoreAll(scorer, write(random, 1500, aboutHeat, items...))
		strays := scoreAll(scorer, write(random, 100, aboutFoxes, items...))
		var falseAlarms, trueAlarms int
		for range trials {
			drawn := sample(random, usual, 300)
			baseline := count(scorer, drawn[100:])
			if count(scorer, drawn[:100]).Compare(baseline).Alarm {
				falseAlarms++
			}
			if count(scorer, append(sample(random, strays, 20), drawn[:80]...)).Compare(baseline).Alarm {
				trueAlarms++
			}
		}
		if falseAlarms > 0.05*trials || trueAlarms < 0.95*trials {
			t.Errorf("%s: %d false alarms and %d true ones in %d trials", dir, falseAlarms, trueAlarms, trials)
		}
	}
}

func TestAnAlarmNamesTheItemThatStrayed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scorer := openScorer(t, answersModel)
	baseline := count(scorer, scoreAll(scorer, write(random, 200, aboutHeat, "spoon", "glass")))
	now := append(write(random, 50, aboutHeat, "spoon"), write(random, 50, aboutFoxes, "glass")...)
	r := count(scorer, scoreAll(scorer, now)).Compare(baseline)
	says(t, r.Alarms, `100% of the answers to "glass" have a share of unknown pairs of words of at least`)
	if strings.Contains(fmt.Sprint(r.Alarms), "spoon") || r.Baseline != BaselineFile {
		t.Errorf("%+v", r)
	}
}

func TestWithNoSummariesItDescribesAndSaysSo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scorer := openScorer(t, answersModel)
	usual := scoreAll(scorer, write(random, 80, aboutHeat, "spoon"))
	r := count(scorer, usual).Compare(nil)
	says(t, r.Notes, "no summary of the answers", "--baseline")
	if r.Alarm || r.Baseline != BaselineNone || len(r.Distributions) != 5 || r.Distributions[0].Expected != nil {
		t.Errorf("%+v", r)
	}

	unknown := scoreAll(scorer, write(random, 20, aboutFoxes, "web"))
	says(t, count(scorer, append(unknown, usual...)).Compare(nil).Alarms, "20 of the 100 answers are to items that")
	if r := count(scorer, slices.Concat(unknown[:2], usual)).Compare(nil); r.Alarm || r.Unknown != 2.0/82 {
		t.Errorf("with a small share of unknown items: %+v", r)
	}
	if r := count(scorer, slices.Concat(unknown[:1], usual[:5])).Compare(nil); r.Alarm {
		t.Errorf("with one unknown item: %+v", r)
	}
}

func TestNewQuestionsAreUnknownUnlessTheBaselineHasSome(t *testing.T) {
	scorer := openScorer(t, newItemsModel)
	a := answers.Answer{Item: "new", Text: "heat", Reference: "heat moves"}
	counted := count(scorer, scoreAll(scorer, []answers.Answer{a, a}))
	if r := counted.Compare(nil); !r.Alarm || r.Unknown != 1 {
		t.Errorf("%+v", r)
	}
	if r := counted.Compare(counted); r.Alarm || r.Items[newQuestions].BaselineCases != 2 {
		t.Errorf("%+v", r)
	}
}

// judge takes rows of the model's score and each rater's, and repeats them all.
func judge(scorer *answers.Service, item string, times int, rows ...string) (*Result, error) {
	a := answers.Answer{Item: item}
	scale := scorer.Model().ScaleOf(a)
	ratings := NewRatings(scorer.Model(), []string{"first", "second"}, metrics.Scales{})
	for i := range times * len(rows) {
		cells := strings.Split(rows[i%len(rows)], ",")
		s := answers.Score{Item: item, Prediction: cells[0], Value: scale.Value(scale.Level(cells[0]))}
		if err := ratings.Add(fmt.Sprint(i+1), a, s, cells[1:]); err != nil {
			return nil, err
		}
	}
	r := &Result{}
	return r, ratings.Judge(r)
}

func TestAgreementIsHeldToTheBars(t *testing.T) {
	scorer := openScorer(t, answersModel)
	if r := must(judge(scorer, "spoon", 10, "0,0,", "1,1,", "2,2,", "2,,1")); r.Alarm || r.Agreement.N != 30 {
		t.Errorf("in full agreement: %+v", r)
	}

	// Both sides have a variance of 11/16, their covariance is 9/16, and their means are 1/2 apart.
	generous := []string{"0,0,0", "1,0,0", "2,1,1", "2,2,2"}
	r := must(judge(scorer, "spoon", 10, generous...))
	if math.Abs(float64(r.Agreement.QWK)-18.0/26) > 1e-12 {
		t.Errorf("the QWK is %v", r.Agreement.QWK)
	}
	says(t, r.Alarms, "qwk is 0.69, and should be at least 0.70", "smd is 0.60", "degradation is -0.31")
	if r := must(judge(scorer, "spoon", 7, generous...)); r.Alarm {
		t.Errorf("on 28 answers: %+v", r)
	}

	r = must(judge(openScorer(t, newItemsModel), "q0", 20, "right,Right,", "right,wrong,", "wrong,wrong,"))
	if r.Alarm || r.Agreement.QWK.Defined() || math.Abs(float64(r.Agreement.Kappa)-0.4) > 1e-12 {
		t.Errorf("for labels: %+v", r.Agreement)
	}
}

func TestAScoreOffTheScaleIsAnError(t *testing.T) {
	scorer := openScorer(t, answersModel)
	for last, want := range map[string]string{
		"1,good,": `answer "4": first "good" is not on the scale`,
		"1,1,99":  `answer "4": second 99 lies far from the other scores`,
	} {
		_, err := judge(scorer, "spoon", 5, "0,0,0", "1,1,1", "2,2,2", last)
		says(t, []string{fmt.Sprint(err)}, want)
	}
	_, err := judge(scorer, "spoon", 5, "0,,0")
	says(t, []string{fmt.Sprint(err)}, `no answer has a score both from the model and in the column "first"`)
}

func TestStudents(t *testing.T) {
	predictor := must(logs.Open(os.DirFS(logsModel), serving.Settings{}))
	defer predictor.Close()
	// Every fifth student is changed. Each true score is the estimate, but that of every third is off by miss.
	countFrom := func(first int, miss float64, change func(*history.Interaction)) *Students {
		counted := NewStudents(predictor.Model(), predictor.Model().Outcomes[0])
		for i := range 150 {
			h, _ := simulate.New(3, 30).Student(first + i)
			if i%5 == 0 && change != nil {
				for j := range h.Interactions {
					change(&h.Interactions[j])
				}
			}
			e := must(predictor.Predict(t.Context(), []history.History{h}))[0]
			if i%3 == 0 {
				counted.Add(h, e, e.Value+miss)
			} else {
				counted.Add(h, e, e.Value)
			}
		}
		return counted
	}
	baseline := countFrom(0, 0, nil)
	if r := countFrom(1000, 0, nil).Compare(baseline); r.Alarm || r.Accuracy.Coverage != 1 {
		t.Errorf("on other students of the same kind: %+v", r)
	}
	r := countFrom(1000, 0, func(x *history.Interaction) { x.Exercise += "b" }).Compare(baseline)
	says(t, r.Alarms, "20% of the students have a share of unknown exercises", "interactions are with exercises that")
	r = countFrom(1000, 0, func(x *history.Interaction) { x.Correct = new(0.0) }).Compare(baseline)
	says(t, r.Alarms, "have a share correct of at least")
	r = countFrom(1000, 3000, nil).Compare(nil)
	says(t, r.Alarms, "true scores in their intervals is 0.667, where 0.900 was expected", "too low on average")
	if math.Abs(r.Accuracy.MAE-1000) > 1e-6 || math.Abs(r.Accuracy.Bias+1000) > 1e-6 {
		t.Errorf("%+v", r.Accuracy)
	}
}

func TestTheReportShowsNamesAsText(t *testing.T) {
	scorer := openScorer(t, answersModel)
	scorer.Model().Items[0].Name = "<b>glass"
	counted := count(scorer, scoreAll(scorer, write(rand.New(rand.NewPCG(1, 2)), 40, aboutHeat, "spoon", "glass")))
	var page strings.Builder
	if err := counted.Compare(counted).WritePage(&page); err != nil {
		t.Fatal(err)
	}
	says(t, []string{page.String()}, "No alarm: the 40 new answers", "&lt;b&gt;glass", "Expected</li>")
	if plots := strings.Count(page.String(), `role="img"`); plots != 5 || strings.Contains(page.String(), "<b>") {
		t.Errorf("the page has %d plots, or a name as markup", plots)
	}
}

func TestTheTextFitsATerminal(t *testing.T) {
	scorer := openScorer(t, answersModel)
	r := must(judge(scorer, "spoon", 10, "0,0,0", "1,0,0", "2,1,1", "2,2,2"))
	r.note("%s", strings.Repeat("A long note. ", 20))
	var text strings.Builder
	if err := r.Print(&text); err != nil {
		t.Fatal(err)
	}
	says(t, []string{text.String()}, "Bars missed", "qwk, smd, degradation")
	for line := range strings.SplitSeq(text.String(), "\n") {
		if len(line) > 80 {
			t.Errorf("a line has %d columns: %s", len(line), line)
		}
	}
}
