package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// Data is what a model learns from. Most histories need no score, and to pre-train or to predict the next answer none does.
type Data struct {
	// Give Histories, or for more than memory holds a Log.
	Histories []History
	Log       *Log
	Scores    []Score
	// Test has the scores of a later cohort, on which the model is tested. Nothing learns from those students'
	// scores or interactions. A student who has no score yet is held out by one whose Value is NaN.
	Test []Score
	// TestLog has other students, on whom the prediction of the next answer is tested.
	TestLog *Log
}

// dataset is Data made ready for one configuration.
type dataset struct {
	key      string
	warnings []string
	codebook *logs.Codebook
	// inherited is the codebook of the origin, if there is one.
	inherited *logs.Codebook
	schema    pretrain.Schema
	leaks     []leak
	corpus    *corpus
	outcomes  []*outcomeData
	// next is nil unless the next answer is to be learned.
	next *nextSplit
}

// paperShortest is the length below which the paper leaves a history out of pre-training.
const paperShortest = 15

// prepare returns the dataset, which nothing may change. A log keeps its latest, since Train usually follows Check.
func prepare(data Data, c Config, from *previous, warn func(string, ...any)) (*dataset, error) {
	if err := data.checkScores(c); err != nil {
		return nil, err
	}
	log, err := data.log()
	if err != nil {
		return nil, err
	}
	key := schedule.Fingerprint(describeScores(data.Scores), describeScores(data.Test), c, len(c.Pretrain), from.key())
	d := log.latest.Load()
	if d == nil || d.key != key || d.next.testLog() != data.TestLog {
		d = &dataset{key: key}
		if err := d.fill(log, data, c, from); err != nil {
			return nil, err
		}
		log.latest.Store(d)
	}
	for _, warning := range d.warnings {
		warn("%s", warning)
	}
	return d, nil
}

// describeScores spells out what JSON can't hold, such as NaN.
func describeScores(scores []Score) (lines []string) {
	for _, s := range scores {
		lines = append(lines, fmt.Sprintf("%q %v %v %q %q %v", s.Student, s.Value, s.TakenAt, s.Fold, s.Outcome, s.Profile))
	}
	return lines
}

func (d *dataset) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(d.warnings, warning) {
		d.warnings = append(d.warnings, warning)
	}
}

func (d *dataset) fill(log *Log, data Data, c Config, from *previous) (err error) {
	withheld := map[string]bool{}
	for _, s := range data.Test {
		withheld[s.Student] = true
	}
	scores := slices.DeleteFunc(slices.Clone(data.Scores), func(s Score) bool { return withheld[s.Student] })
	if left := len(data.Scores) - len(scores); left > 0 {
		d.warn("%d scores are left out because their students are also in the test cohort", left)
	}
	if len(scores) == 0 && len(data.Test) > 0 {
		return errors.New("every score is in the test cohort, so there is none to learn from")
	}
	if d.next, err = splitForNext(log, data, withheld, c, d.warn); err != nil {
		return err
	}
	for _, student := range d.next.heldOut() {
		withheld[student] = true
	}
	if d.corpus, err = newCorpus(log, firstTests(scores, c), withheld, c.paper()); err != nil {
		return err
	}
	d.settleCodebook(data.Test, from)
	if d.outcomes, err = d.labelOutcomes(scores, data.Test, c); err != nil {
		return err
	}
	if c.From != "" {
		if err := from.checkKept(d.outcomes, d.warn); err != nil {
			return err
		}
	}
	if len(d.outcomes) == 0 && d.next == nil && len(c.Pretrain) == 0 {
		return errors.New("there are no scores to learn from, and no stage of pre-training")
	}
	if d.corpus.Len() == 0 {
		return errors.New("the log has no interaction that training may read")
	}
	if !d.codebook.Has(pretrain.Correctness) && d.codebook.Has(pretrain.Response) {
		d.warn("the log doesn't say which responses were correct, so the baselines only count them; add a correct column or an answer key")
	}
	if c.paper() {
		d.corpus.dropShorter(paperShortest)
	}
	if d.corpus.Len() == 0 && len(c.Pretrain) > 0 {
		return fmt.Errorf("preset paper pre-trains on histories of %d interactions or more, and there are none", paperShortest)
	}
	if d.corpus.Len() > 0 {
		d.leaks = findLeaks(d.codebook, d.corpus.sample(100_000))
	}
	if len(d.outcomes) > 0 {
		d.outcomes[0].markUsualFeatures()
	}
	d.schema = d.codebook.Schema(c.Model.Window)
	return nil
}

// firstTests returns the time at which pre-training must stop reading each scored student.
func firstTests(scores []Score, c Config) map[string]time.Time {
	firsts := map[string]time.Time{}
	for _, s := range scores {
		first, met := firsts[s.Student]
		if !c.PretrainAfterTest && !s.TakenAt.IsZero() && (!met || s.TakenAt.Before(first)) {
			firsts[s.Student] = s.TakenAt
		}
	}
	return firsts
}

// settleCodebook chooses how interactions are encoded: as the corpus suggests, unless training goes on from earlier weights.
func (d *dataset) settleCodebook(cohort []Score, from *previous) {
	c := d.corpus
	share, unnamed := c.unseenShare(cohort), anonymous(c.codebook)
	mostlyNew := fmt.Sprintf("%.0f%% of the test cohort's interactions are with new exercises", 100*share)
	if from != nil {
		for _, f := range c.codebook.Features {
			if !from.model.Codebook.Has(f.Name) {
				d.warn("the feature %s is not used, since the encoder that training starts from doesn't read it", f.Name)
			}
		}
		d.inherited = from.model.Codebook
		c.codebook = d.inherited.Extended(c.codebook)
	}
	switch {
	case share <= 0.5 || c.codebook.Anonymous:
	case from == nil && len(unnamed.Features) > 0:
		d.warn("%s, so the model doesn't read which exercise it is", mostlyNew)
		c.codebook = unnamed
	default:
		d.warn("%s, and the model leans on the old ones, so expect it to do worse there", mostlyNew)
	}
	d.codebook = c.codebook
}

// checkScores finds impossible values.
func (data Data) checkScores(c Config) error {
	cohort := slices.DeleteFunc(slices.Clone(data.Test), func(s Score) bool { return math.IsNaN(s.Value) })
	scale, byOutcome := c.Interval.Range, map[string][]Score{}
	for _, s := range slices.Concat(data.Scores, cohort) {
		byOutcome[s.Outcome] = append(byOutcome[s.Outcome], s)
		switch {
		case !(math.Abs(s.Value) <= 1e15):
			return fmt.Errorf("student %q has the score %g, which no test gives", s.Student, s.Value)
		case c.yesNo() && s.Value != 0 && s.Value != 1:
			return fmt.Errorf("student %q has the score %g, and outcome yes-no takes only 1 and 0", s.Student, s.Value)
		case len(scale) == 2 && (s.Value < scale[0] || s.Value > scale[1]):
			return fmt.Errorf("student %q has the score %g, outside interval.range %v", s.Student, s.Value, scale)
		}
		if err := history.CheckProfile(s.Profile); err != nil {
			return fmt.Errorf("student %q: %w", s.Student, err)
		}
	}
	for _, name := range outcomeNames(data.Scores) {
		scores := byOutcome[name]
		if i := metrics.Stray(valuesOf(scores)); i >= 0 && len(scale) == 0 {
			return fmt.Errorf("student %q has the score %g, which lies far from the others, as a code or a sum would; "+
				"leave it out, or if it is a score give interval.range", scores[i].Student, scores[i].Value)
		}
	}
	return nil
}

func valuesOf(scores []Score) (values []float64) {
	for _, s := range scores {
		values = append(values, s.Value)
	}
	return values
}

func (data Data) log() (*Log, error) {
	switch {
	case data.Log == nil:
		return pack(data.Histories)
	case len(data.Histories) > 0:
		return nil, errors.New("give Histories or a Log, not both")
	}
	return data.Log, nil
}

func (d *dataset) allInputs() (names []string) {
	for _, f := range d.schema.Features {
		names = append(names, f.Name)
	}
	return names
}
