package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// Data is what a model learns from. Most histories need no score.
type Data struct {
	// Give Histories, or for more than memory holds a Log.
	Histories []History
	Log       *Log
	Scores    []Score
}

// dataset is Data made ready for one configuration.
type dataset struct {
	key       string
	warnings  []string
	codebook  *logs.Codebook
	schema    pretrain.Schema
	giveaways []giveaway
	corpus    *corpus
	// There is an example for each of the scores that has something before it.
	logs.Examples
	scores []Score
	folds  []fold
}

// paperShortest is the length below which the paper leaves a history out of pre-training.
const paperShortest = 15

// prepare returns the dataset, which nothing may change. A log keeps its latest, since Train usually follows Check.
func prepare(data Data, c Config, warn func(string, ...any)) (*dataset, error) {
	log, err := data.check(c.Interval.Range)
	if err != nil {
		return nil, err
	}
	d, key := log.latest.Load(), schedule.Fingerprint(fmt.Sprintf("%#v", data.Scores), c, len(c.Pretrain))
	if d == nil || d.key != key {
		d = &dataset{key: key}
		if err := d.fill(log, data.Scores, c); err != nil {
			return nil, err
		}
		log.latest.Store(d)
	}
	for _, warning := range d.warnings {
		warn("%s", warning)
	}
	return d, nil
}

func (d *dataset) fill(log *Log, scores []Score, c Config) (err error) {
	warn := func(format string, args ...any) { d.warnings = append(d.warnings, fmt.Sprintf(format, args...)) }
	firstTest := map[string]time.Time{}
	for _, s := range scores {
		if first, ok := firstTest[s.Student]; !c.PretrainAfterTest && !s.TakenAt.IsZero() && (!ok || s.TakenAt.Before(first)) {
			firstTest[s.Student] = s.TakenAt
		}
	}
	if d.corpus, err = newCorpus(log, firstTest, c.paper()); err != nil {
		return err
	}
	d.codebook = d.corpus.codebook
	if err := d.addExamples(scores, log, c.Model.Window, warn); err != nil {
		return err
	}
	if !d.codebook.Has(pretrain.Correctness) {
		if !d.codebook.Has(pretrain.Response) {
			return errors.New("no interaction before the tests has a response or says whether it was correct")
		}
		warn("the log doesn't say which responses were correct, so the baselines have little to go on; add a correct column or an answer key")
	}
	if c.paper() {
		d.corpus.dropShorter(paperShortest)
	}
	if d.corpus.Len() == 0 && len(c.Pretrain) > 0 {
		return fmt.Errorf("preset paper pre-trains on histories of %d interactions or more, and there are none", paperShortest)
	}
	if d.corpus.Len() > 0 {
		d.giveaways = findGiveaways(d.codebook, d.corpus.sample(100_000))
	}
	for j := range d.codebook.Features {
		lacking := 0
		for i := range d.scores {
			if d.Lacks(i, j) {
				lacking++
			}
		}
		d.codebook.Features[j].Usual = lacking <= len(d.scores)/20
	}
	if !slices.ContainsFunc(d.scores, func(s Score) bool { return s.Value != d.scores[0].Value }) {
		return fmt.Errorf("every score is %g, so there is nothing to learn", d.scores[0].Value)
	}
	if need := c.Interval.Level / (1 - c.Interval.Level); float64(len(d.scores)) < need-1e-6 {
		warn("interval.level %g takes %.0f scores, and there are %d: the intervals will hold fewer than that share", c.Interval.Level, need, len(d.scores))
	}
	d.schema = d.codebook.Schema(c.Model.Window)
	d.folds, err = makeFolds(d.scores, c.Seed, c.Finetune.Labels, warn)
	return err
}

// check finds impossible values, and returns the log.
func (data Data) check(scale []float64) (*Log, error) {
	var values []float64
	for _, s := range data.Scores {
		values = append(values, s.Value)
		if !(math.Abs(s.Value) <= 1e15) {
			return nil, fmt.Errorf("student %q has the score %g, which no test gives", s.Student, s.Value)
		}
		if len(scale) == 2 && (s.Value < scale[0] || s.Value > scale[1]) {
			return nil, fmt.Errorf("student %q has the score %g, outside interval.range %v", s.Student, s.Value, scale)
		}
	}
	if i := metrics.Stray(values); i >= 0 && len(scale) == 0 {
		return nil, fmt.Errorf("student %q has the score %g, which lies far from the others, as a code or a sum would; leave it out, or if it is a score give interval.range",
			data.Scores[i].Student, values[i])
	}
	switch {
	case data.Log == nil:
		return pack(data.Histories)
	case len(data.Histories) > 0:
		return nil, errors.New("give Histories or a Log, not both")
	}
	return data.Log, nil
}

func (d *dataset) addExamples(scores []Score, log *Log, window int, warn func(string, ...any)) error {
	var absent, early []string
	untimed := 0
	for _, s := range scores {
		_, ok := log.students.Find(s.Student)
		p, left := logs.Before(log.History(s.Student).Interactions, s.TakenAt)
		untimed += left
		switch {
		case !ok:
			absent = append(absent, s.Student)
		case len(p) == 0:
			early = append(early, s.Student)
		default:
			d.scores = append(d.scores, s)
			d.Add(d.codebook, p, window, s.TakenAt)
		}
	}
	if len(absent) > 0 {
		warn("%d scores are left out because their students are not in the log, such as %q", len(absent), absent[0])
	}
	if len(early) > 0 {
		warn("%d scores are left out because they have no earlier history, such as that of %q", len(early), early[0])
	}
	if untimed > 0 {
		warn("%d interactions are left out because they have no time, and so may come after the test", untimed)
	}
	switch {
	case len(d.scores) > 0:
		return nil
	case len(scores) == 0:
		return errors.New("there are no scores to learn from")
	case untimed > 0:
		return errors.New("the scores have taken_at but the log has no times; add them, or drop taken_at if every interaction came before the test")
	case len(early) > 0:
		return errors.New("no score has an interaction before its taken_at; check the dates and their units")
	}
	return fmt.Errorf("none of the scored students, such as %q, is in the log; ids must match exactly", absent[0])
}

func (d *dataset) allInputs() (names []string) {
	for _, f := range d.schema.Features {
		names = append(names, f.Name)
	}
	return names
}
