package dpa

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// A warnFunc reports something that will make a result worse, or look better, than the user expects.
type warnFunc = func(format string, args ...any)

// dataset is Data made ready for one configuration.
type dataset struct {
	// key identifies the scores and the settings that it was made for.
	key      string
	warnings []string
	codebook *logs.Codebook
	// inherited is the codebook of the encoder or model that training goes on from, if there is one.
	inherited *logs.Codebook
	schema    pretrain.Schema
	leaks     []leak
	corpus    *corpus
	outcomes  []*outcomeData
	// next is nil unless the next answer is to be learned.
	next *nextSplit
	// followed lists the students of the corpus's log whom the curriculum is learned from.
	followed []string
	// followedUntil has the time of a student's first test. It is nil if the next answer is learned, from all rows.
	followedUntil map[string]time.Time
	// testLog is the one that it was given, and copies has the ways in which rows of the logs were one interaction.
	testLog *Log
	copies  logs.Copies
	// forward, if the scores span several terms, has the latest one as its test cohort. Otherwise it is nil.
	forward *dataset
	// unseenShare is the share of the tested interactions whose exercise is new.
	unseenShare float64
	// term describes the test cohort of a dataset that is another's forward.
	term string
}

// prepare returns the dataset, which nothing may change. A log keeps its latest, since Train usually follows Check.
func prepare(data Data, c Config, from *previous, warn warnFunc) (*dataset, error) {
	if err := data.checkScores(c); err != nil {
		return nil, err
	}
	log, err := data.log()
	if err != nil {
		return nil, err
	}
	key := schedule.Fingerprint(describeScores(data.Scores), describeScores(data.Test),
		c, c.KeepRepeats, len(c.Pretrain), from.key())
	d := log.latest.Load()
	if d == nil || d.key != key || d.testLog != data.TestLog {
		d = &dataset{key: key, testLog: data.TestLog}
		if data, err = d.dropCopies(log, data, c); err != nil {
			return nil, err
		}
		d.planForward(data, c, from)
		if err := d.fill(data, c, from); err != nil {
			return nil, err
		}
		log.latest.Store(d)
	}
	for _, warning := range d.warnings {
		warn("%s", warning)
	}
	return d, nil
}

// describeScores spells out scores for a fingerprint, since JSON can't hold a NaN.
func describeScores(scores []Score) (lines []string) {
	for _, s := range scores {
		line := fmt.Sprintf("%q %v %v %q %q %q %v", s.Student, s.Value, s.TakenAt, s.Fold, s.Term, s.Outcome, s.Profile)
		lines = append(lines, line)
	}
	return lines
}

func (d *dataset) warn(format string, args ...any) {
	d.warnings = lists.AppendNew(d.warnings, fmt.Sprintf(format, args...))
}

// fill holds out the students that are tested on, and makes everything else from the rest.
func (d *dataset) fill(data Data, c Config, from *previous) (err error) {
	log := data.Log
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
	d.followed = d.next.fitted()
	if d.next == nil && log.hasMarks() {
		d.followed = someStudents(log, withheld, c.Seed)
		d.followedUntil = firstTests(scores, c)
	}
	for _, student := range d.next.heldOut() {
		withheld[student] = true
	}
	if d.corpus, err = newCorpus(log, firstTests(scores, c), withheld, c.preset().paperFeatures); err != nil {
		return err
	}
	d.chooseCodebook(d.corpus.unseenShare(data.Test, scores), from)
	if d.outcomes, err = d.newOutcomes(scores, data.Test, c); err != nil {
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
	if err := d.reviewCorpus(c); err != nil {
		return err
	}
	if len(d.outcomes) > 0 {
		d.outcomes[0].markExpectedFeatures()
	}
	d.schema = d.codebook.Schema(c.Model.Window)
	d.schema.Span = d.corpus.span
	if from.hasEncoder() && from.encoding.Span > 0 && d.corpus.span > 0 {
		d.schema.Span = from.encoding.Span
	}
	return nil
}

// reviewCorpus checks that there is something to pre-train on, and finds the features that leak others.
func (d *dataset) reviewCorpus(c Config) error {
	const leakSample = 100_000
	if d.corpus.Len() == 0 {
		return errors.New("the log has no interaction that training may read")
	}
	if !d.codebook.Has(pretrain.Correctness) && d.codebook.Has(pretrain.Response) {
		d.warn("the log doesn't say which responses were correct, so the baselines only count them; " +
			"add a correct column or an answer key")
	}
	d.corpus.dropShorter(c.preset().shortest)
	if d.corpus.Len() > 0 {
		d.leaks = findLeaks(d.codebook, d.corpus.sample(leakSample))
	} else if len(c.Pretrain) > 0 {
		return fmt.Errorf("preset %s pre-trains on histories of %d interactions or more, and there are none",
			c.Preset, c.preset().shortest)
	}
	return nil
}

// firstTests returns the time at which pre-training must stop reading each scored student.
func firstTests(scores []Score, c Config) map[string]time.Time {
	if c.PretrainAfterTest {
		return nil
	}
	firsts := map[string]time.Time{}
	for _, s := range scores {
		first, seen := firsts[s.Student]
		if !s.TakenAt.IsZero() && (!seen || s.TakenAt.Before(first)) {
			firsts[s.Student] = s.TakenAt
		}
	}
	return firsts
}

// chooseCodebook decides how interactions are encoded. That is as the corpus suggests, unless training goes
// on from earlier weights, or the test cohort mostly meets exercises that the corpus lacks.
func (d *dataset) chooseCodebook(unseenShare float64, from *previous) {
	fitted := d.corpus.codebook
	who := "the test cohort's"
	if d.forward != nil { // The next term will be as new to this model as the latest is to the forward one.
		unseenShare = d.forward.unseenShare
		who = "the latest term's"
	}
	d.unseenShare = unseenShare
	d.codebook = fitted
	if from != nil {
		d.inherited = from.model.Codebook
		d.codebook = d.inherited.Extended(fitted)
		for _, f := range fitted.Features {
			if !d.inherited.Has(f.Name) {
				d.warn("the feature %s is not used, since the encoder that training starts from doesn't read it",
					f.Name)
			}
		}
	}
	if unseenShare > 0.5 && !d.codebook.Anonymous {
		mostlyNew := fmt.Sprintf("%.0f%% of %s interactions are with new exercises", 100*unseenShare, who)
		if unnamed := anonymous(fitted); from == nil && len(unnamed.Features) > 0 {
			d.warn("%s, so the model doesn't read which exercise it is", mostlyNew)
			d.codebook = unnamed
		} else {
			d.warn("%s, and the model leans on the old ones, so expect it to do worse there", mostlyNew)
		}
	}
	d.corpus.codebook = d.codebook
}

// allInputs names every feature.
func (d *dataset) allInputs() []string { return d.schema.Names() }
