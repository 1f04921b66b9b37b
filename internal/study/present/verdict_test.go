package present

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/sciedbert"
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

// answersReport is on 120 answers to each item. An item with a QWK has an order, and one without has labels.
func answersReport(t *testing.T, model, tfidf scorer, qwks ...float64) *Report {
	t.Helper()
	result := &sciedbert.Result{}
	levels := []string{"a", "b", "c"}
	if len(qwks) > 0 {
		levels = []string{"0", "1", "2"}
	}
	for q := range max(1, len(qwks)) {
		item := sciedbert.Item{Name: fmt.Sprint("q", q), Levels: levels, Ordered: len(qwks) > 0}
		result.Overview.Items = append(result.Overview.Items, item)
		if item.Ordered {
			metrics := map[string]float64{"qwk": qwks[q], "smd": 0}
			agreement := sciedbert.Agreement{Method: "model", Item: item.Name, Metrics: metrics}
			result.Agreements = append(result.Agreements, agreement)
		}
		for i := range 120 {
			predicted := levels[model(i)]
			result.Predictions = append(result.Predictions, sciedbert.Prediction{
				Answer:  sciedbert.Scored{Answer: sciedbert.Answer{Text: fmt.Sprint(i)}, Score: levels[right(i)]},
				Model:   sciedbert.Score{Item: item.Name, Prediction: predicted, Confidence: 0.95},
				Methods: map[string]string{"model": predicted, "tfidf": levels[tfidf(i)], "majority": levels[0]},
			})
		}
	}
	found, err := evidence.NewAnswers(result, sciedbert.Config{}, "")
	if err != nil {
		t.Fatal(err)
	}
	return Answers(studyOf(found))
}

func TestTheVerdictOnAnswers(t *testing.T) {
	for _, c := range []struct {
		model, tfidf scorer
		qwks         []float64
		headline     string
		tone         report.Tone
	}{
		{right, noisy, []float64{0.9, 0.9}, "Use the model to score these 2 questions, and have", report.Good},
		{right, noisy, []float64{0.9, 0.69}, "Use the model to score 1 of these 2 questions", report.Warn},
		{right, noisy, []float64{0.69}, "Keep people scoring.", report.Warn},
		{right, right, []float64{0.9}, "Expect no gain over a simple method.", report.Warn},
		{noisy, lowest, nil, "this question if being wrong 25% of the time is acceptable", report.Warn},
		{noisy, right, nil, "Don't use this model: a simpler method does better.", report.Bad},
		{lowest, lowest, nil, "Nothing was clearly learned", report.Bad},
	} {
		r := answersReport(t, c.model, c.tfidf, c.qwks...)
		checkVerdict(t, r, c.headline, c.tone)
		if !strings.Contains(r.Verdict(), "the commonest score would manage 33%") {
			t.Errorf("a third of the answers have each score, and the verdict is: %s", r.Verdict())
		}
		alwaysRight := c.model(3) == 0 && c.model(1) == 1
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
func logsReport(t *testing.T, kind string, model, linear float64) *Report {
	t.Helper()
	misses := map[string]float64{"model": model, "linear": linear, "mean": 0.5}
	outcome := dpa.Outcome{Kind: kind, Folds: []dpa.Fold{{Name: "1", Validation: misses}}}
	for i := range 40 {
		truth := float64(i % 2)
		p := dpa.Prediction{
			Score:    dpa.Score{Student: fmt.Sprint(i), Fold: "1", Value: truth},
			Methods:  map[string]float64{},
			Progress: 1,
		}
		for method, miss := range misses {
			p.Methods[method] = truth + miss*(1-2*truth)
		}
		outcome.Predictions = append(outcome.Predictions, p)
	}
	found, err := evidence.NewLogs(&dpa.Result{Outcomes: []dpa.Outcome{outcome}}, dpa.Config{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Logs(studyOf(found))
}

func TestTheVerdictOnLogs(t *testing.T) {
	for kind, purpose := range map[string]string{
		dpa.KindScore:      "to estimate students' test scores",
		dpa.KindYesNo:      "to estimate each student's chance of a yes",
		dpa.KindNextAnswer: "to predict whether a student's next answer will be right",
	} {
		checkVerdict(t, logsReport(t, kind, 0.1, 0.2), "Use the model "+purpose+".", report.Good)
		checkVerdict(t, logsReport(t, kind, 0.2, 0.2), "Use the model "+purpose+", but expect no gain", report.Warn)
		checkVerdict(t, logsReport(t, kind, 0.3, 0.2), "Don't use this model "+purpose, report.Bad)
		checkVerdict(t, logsReport(t, kind, 0.6, 0.2), "a simpler method does better", report.Bad)
		checkVerdict(t, logsReport(t, kind, 0.6, 0.6), "It learned nothing", report.Bad)
	}
}

func TestTheTableOfArmsShowsALossThatTheCorrectionWouldHide(t *testing.T) {
	arm := &evidence.Arm{Setup: evidence.Setup{Name: "a"}, Headline: evidence.Headline{Baseline: evidence.Rasch}}
	loss := evidence.Difference{
		Arm:        "a",
		Baseline:   evidence.Rasch,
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
