package present

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

var jargon = regexp.MustCompile(`(?i)\b(QWK|MAE|AUC|SMD|DSM|Brier|baselines?|tfidf|rasch|intervals?|bootstrap|folds?|` +
	`held-out|validation|arms?|bars?|finetune|calibrat\w*)\b`)

func studyOf[E evidence.Kind[E]](found E) *evidence.Study[E] {
	study := &evidence.Study[E]{}
	study.Add(evidence.NewTrained(evidence.Setup{Name: "main"}, []E{found}))
	study.Compare()
	study.Conclude()
	return study
}

func checkVerdict(t *testing.T, r *Report, headline string, tone report.Tone) {
	t.Helper()
	v := r.verdict
	if !strings.Contains(v.Headline, headline) || v.Tone != tone {
		t.Errorf("got %q (%s), want %q (%s)", v.Headline, v.Tone, headline, tone)
	}
	if word := jargon.FindString(v.Headline + " " + v.Detail); word != "" {
		t.Errorf("the first paragraph has the word %q: %s %s", word, v.Headline, v.Detail)
	}
	if text := r.Verdict(); strings.Contains(text, "NaN") || strings.Contains(text, "%!") {
		t.Errorf("a figure is missing from: %s", text)
	}
}

// A scorer gives answer i a level. The rater gave it i%3.
type scorer func(i int) int

func right(i int) int { return i % 3 }
func noisy(i int) int { return (i + i%4/3) % 3 } // which is wrong on a quarter
func lowest(int) int  { return 0 }

// answersReport is on 120 answers to each item, and takes the model's way with each. Labels have no order.
func answersReport(t *testing.T, levels []string, tfidf scorer, models ...scorer) *Report {
	t.Helper()
	table := heldout.Table{Methods: []heldout.Method{{Name: "tfidf", CanShip: true}}}
	label := func(level int) heldout.Label { return heldout.Label{Level: levels[level]} }
	for q, model := range models {
		for i := range 120 {
			by := map[string]heldout.Prediction{"tfidf": {Label: label(tfidf(i))}}
			by["model"] = heldout.Prediction{Label: label(model(i)), Confidence: 0.95}
			table.Cases = append(table.Cases, heldout.Case{Target: fmt.Sprint("q", q), Truth: label(right(i)), By: by})
		}
	}
	found, err := evidence.NewAnswers(table, "")
	if err != nil {
		t.Fatal(err)
	}
	return Answers(studyOf(found))
}

func TestTheVerdictOnAnswers(t *testing.T) {
	numbers, labels := []string{"0", "1", "2"}, []string{"a", "b", "c"}
	for _, c := range []struct {
		levels   []string
		tfidf    scorer
		models   []scorer
		headline string
		tone     report.Tone
	}{
		{numbers, noisy, []scorer{right, right}, "Use the model to score these 2 questions, and have", report.Good},
		{numbers, noisy, []scorer{right, noisy}, "Use the model to score 1 of these 2 questions", report.Warn},
		{numbers, lowest, []scorer{noisy}, "Keep people scoring.", report.Warn},
		{numbers, right, []scorer{right}, "Expect no gain over a simple method.", report.Warn},
		{labels, lowest, []scorer{noisy}, "this question if being wrong 25% of the time is acceptable", report.Warn},
		{labels, right, []scorer{noisy}, "Don't use this model: a simpler method does better.", report.Bad},
		{labels, lowest, []scorer{lowest}, "Nothing was clearly learned", report.Bad},
	} {
		r := answersReport(t, c.levels, c.tfidf, c.models...)
		checkVerdict(t, r, c.headline, c.tone)
		if !strings.Contains(r.Verdict(), "the commonest score in training managed 33%") {
			t.Errorf("a third of the answers have each score, and the verdict is: %s", r.Verdict())
		}
		last := c.models[len(c.models)-1]
		alwaysRight := last(3) == 0 && last(1) == 1
		if strings.Contains(r.Verdict(), "confidence is too high") == alwaysRight {
			t.Errorf("with a confidence of 0.95, the verdict is: %s", r.Verdict())
		}
	}
}

func TestAnItemThatPassesOnFewAnswersIsNamed(t *testing.T) {
	facts := answerFacts{hasBars: true}
	facts.Items = []evidence.ItemFigures{
		{Name: "few", Answers: 15},
		{Name: "many", Answers: 50},
		{Name: "short", Answers: 15, Missed: []evidence.Metric{evidence.QWK}},
	}
	words := verdict{Verdict: report.Verdict{Tone: report.Good}}
	facts.addFewAnswers(&words)
	got := strings.Join(words.Cautions, " ")
	if !strings.HasSuffix(got, "by luck on: few.") || words.Tone != report.Warn {
		t.Errorf("got %q (%s)", got, words.Tone)
	}
}

// logsReport is on 40 students. Each method misses each of them by the same amount, and the mean by 0.5.
func logsReport(t *testing.T, kind heldout.Kind, model, linear float64) *Report {
	t.Helper()
	table := heldout.Table{
		Targets: []heldout.Target{{Kind: kind}},
		Methods: []heldout.Method{{Name: "mean", Role: heldout.Constant}, {Name: "linear", CanShip: true}},
	}
	for i := range 40 {
		truth := float64(i % 2)
		c := heldout.Case{
			Student: fmt.Sprint(i),
			Truth:   heldout.Label{Value: truth},
			By:      map[string]heldout.Prediction{},
		}
		for method, miss := range map[string]float64{"model": model, "linear": linear, "mean": 0.5} {
			c.By[method] = heldout.Prediction{Label: heldout.Label{Value: truth + miss*(1-2*truth)}}
		}
		table.Cases = append(table.Cases, c)
	}
	found, err := evidence.NewLogs(table)
	if err != nil {
		t.Fatal(err)
	}
	return Logs(studyOf(found))
}

func TestTheVerdictOnLogs(t *testing.T) {
	for kind, purpose := range map[heldout.Kind]string{
		heldout.Number:     "to estimate students' test scores",
		heldout.YesNo:      "to estimate each student's chance of a yes",
		heldout.NextAnswer: "to predict whether a student's next answer will be right",
	} {
		checkVerdict(t, logsReport(t, kind, 0.1, 0.2), "Use the model "+purpose+".", report.Good)
		checkVerdict(t, logsReport(t, kind, 0.2, 0.2), "Use the model "+purpose+", but expect no gain", report.Warn)
		checkVerdict(t, logsReport(t, kind, 0.3, 0.2), "Don't use this model "+purpose, report.Bad)
		checkVerdict(t, logsReport(t, kind, 0.6, 0.2), "a simpler method does better", report.Bad)
		checkVerdict(t, logsReport(t, kind, 0.6, 0.6), "It learned nothing", report.Bad)
	}
}

func TestTheTableOfArmsShowsALossThatTheCorrectionWouldHide(t *testing.T) {
	arm := &evidence.Arm{Setup: evidence.Setup{Name: "a"}, Headline: evidence.Headline{Baseline: "rasch"}}
	loss := evidence.Difference{
		Arm:        "a",
		Baseline:   "rasch",
		Metric:     evidence.MAE,
		Estimate:   evidence.Estimate{Value: 5, Interval: metrics.Interval{Low: 1, High: 9}},
		CorrectedP: 0.06,
	}
	c := &evidence.Comparison{Best: arm, Differences: []evidence.Difference{loss}}
	if got, _ := standings(c, arm); got != "worse" {
		t.Errorf("beside its baseline the arm is %q", got)
	}
}

func TestAPlainShareIsNeverRoundedToAllOrNone(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.004: "under 1%", 0.5: "50%", 0.996: "over 99%", 1: "100%"} {
		if got := plainPercent(share); got != want {
			t.Errorf("%v gave %q, want %q", share, got, want)
		}
	}
}

// foldedTable has answers to one question in four folds. The model is wrong on every nth.
func foldedTable(count, nth int) (table heldout.Table) {
	table.Methods = []heldout.Method{{Name: "majority", Role: heldout.Constant}}
	label := func(level int) heldout.Label { return heldout.Label{Level: fmt.Sprint(level % 3)} }
	for i := range count {
		fold := min(3, i*i*4/(count*count))
		model := heldout.Prediction{Label: label(i), Confidence: float64(i) / float64(count), Review: i%5 == 0}
		if i%nth == 0 {
			model.Label = label(i/nth%2 + i + 1)
		}
		by := map[string]heldout.Prediction{"model": model, "majority": {Label: label(fold)}}
		table.Cases = append(table.Cases, heldout.Case{Target: "q", Fold: fmt.Sprint(fold), Truth: label(i), By: by})
	}
	return table
}

func evidenceOf(t *testing.T, table heldout.Table) *evidence.Answers {
	t.Helper()
	found, err := evidence.NewAnswers(table, "")
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAQuestionThatMayMeetTheBarByLuckIsBorderline(t *testing.T) {
	checkVerdict(t, Answers(studyOf(evidenceOf(t, foldedTable(90, 7)))), "Borderline", report.Warn)
	checkVerdict(t, Answers(studyOf(evidenceOf(t, foldedTable(900, 20)))), "Use the model", report.Good)
}

func TestSixAnswersAreTooFewToTell(t *testing.T) {
	for nth := 1; nth <= 7; nth++ {
		table := foldedTable(7, nth)
		table.Cases = table.Cases[1:]
		for i := range table.Cases {
			table.Cases[i].Fold = ""
		}
		r := Answers(studyOf(evidenceOf(t, table)))
		checkVerdict(t, r, "Too few to tell", report.Bad)
		if strings.Contains(r.Verdict(), "belong to") {
			t.Error(r.Verdict())
		}
	}
}

func TestTheVerdictHasTheFiguresOfTheResults(t *testing.T) {
	found := evidenceOf(t, foldedTable(90, 4))
	figures := map[string]string{}
	for _, row := range found.Rows() {
		if row.Item == evidence.All && row.Fold == evidence.All {
			figures[row.Method+" "+row.Metric] = plainPercent(row.Value)
		}
	}
	detail := Answers(studyOf(found)).verdict.Detail
	for _, want := range []string{
		"right score " + figures["model exact"],
		"in training managed " + figures["majority exact"],
		"flagged " + figures["model review"],
		"right on " + figures["model exact_unflagged"] + " of the rest",
	} {
		if !strings.Contains(detail, want) {
			t.Errorf("no %q in: %s", want, detail)
		}
	}
	if first := found.ConfidentMistakes()[0]; first.Fold != "3" || first.IsShipped {
		t.Errorf("the most confident mistake is %+v", first)
	}
}

func TestTheVerdictOnRiskNamesOnlyAClearBias(t *testing.T) {
	for shift, isNamed := range map[float64]bool{0: false, 0.2: true} {
		rng := rand.New(rand.NewPCG(1, 2))
		var table heldout.Table
		for i := range 1500 {
			chance := 0.7 * rng.Float64()
			truth := heldout.Label{Value: math.Floor(chance + rng.Float64())}
			if i%3 == 0 {
				chance += shift
			}
			table.Cases = append(table.Cases, heldout.Case{
				Groups: []heldout.Group{{Column: "campus", Value: fmt.Sprint(i % 3)}},
				Truth:  truth,
				By:     map[string]heldout.Prediction{"model": {Label: heldout.Label{Value: chance}}},
			})
		}
		found, err := evidence.NewLogs(table)
		if err != nil {
			t.Fatal(err)
		}
		verdict := Logs(studyOf(found)).Verdict()
		if strings.Contains(verdict, "biased") != isNamed ||
			strings.Contains(verdict, `campus "0", too high`) != isNamed {
			t.Errorf("with a shift of %v: %s", shift, verdict)
		}
		o := found.Outcomes[0]
		flags := lists.Map(
			o.Groups(),
			func(g evidence.LogGroup) evidence.GroupFlags { return g.Flags(o.GroupThreshold()) },
		)
		if isFlaggedMore := flags[0].FalseAlarms > 2*flags[1].FalseAlarms; isFlaggedMore != isNamed {
			t.Errorf("with a shift of %v, the groups have %+v", shift, flags)
		}
	}
}
