package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/store"
)

// ednetColumns are those of EdNet KT1, where a file's name is its student.
var ednetColumns = map[string]Column{
	"student":      {Column: "user_id"},
	"time":         {Column: "timestamp"},
	"exercise":     {Column: "question_id"},
	"response":     {Column: "user_answer"},
	"elapsed_time": {Column: "elapsed_time", Unit: "ms"},
}

// LogOpener has fill add every interaction to a log, unless dir already holds this version of it.
type LogOpener[Log any] = func(dir, version string, fill func(add func(string, history.Interaction) error) error) (*Log, error)

// ReadLog reads d.Log, completed from d.Exercises, or finds that done in the cache. The logger hears of a long read.
func ReadLog[Log any](ctx context.Context, d Data, logger *slog.Logger, open LogOpener[Log]) (*Log, Summary, error) {
	if len(d.Log) == 0 {
		return nil, Summary{}, errors.New("data.log: not set; give the file, folder or glob of the interactions")
	}
	src, err := newSource(d.Mapping(), d.Log, d.Exercises)
	if err != nil {
		return nil, Summary{}, err
	}
	defer src.close()
	var summary Summary
	read := func(add func(string, history.Interaction) error) (err error) {
		if summary, err = readLog(ctx, d, add); err != nil {
			return err
		}
		return src.unchanged()
	}
	began := time.Now()
	log, err := open(src.Dir, src.Version, read)
	if err != nil {
		return nil, Summary{}, err
	}
	if summary.Used > 0 && src.Dir != "" && !src.once {
		took := time.Since(began).Seconds()
		logger.Info(fmt.Sprintf("read %d rows in %.1f s, and stored them in %s", summary.Used, took, src.Dir))
	}
	summary, err = store.Remember(src.Place, "summary", func() (_ Summary, err error) {
		if summary.Read == 0 {
			err = read(func(string, history.Interaction) error { return nil })
		}
		return summary, err
	})
	return log, summary, err
}

// readLog passes on each row. What the interaction points to lasts only until add returns.
func readLog(ctx context.Context, d Data, add func(student string, x history.Interaction) error) (Summary, error) {
	s := newSummarizer()
	key, err := readExercises(d, s)
	if err != nil {
		return Summary{}, err
	}
	fromKey := s.tallies
	s.tallies = nil
	d = d.For("log")
	r := logReader{data: d, key: key, features: slices.Sorted(maps.Keys(d.Features))}
	// The setting that all tables share is about scores. A log's repeats may be real, so only its own drops them.
	if own := d.Tables[d.table].Duplicates; own != "all" {
		r.repeats = &repeats{drop: own != "", seen: map[uint64]struct{}{}}
	}
	if err := relayRows(ctx, func(out *relay) error {
		return readTables(d, d.Log, r.layout(), s, func(t *sheet) error { return r.read(t, out) })
	}, add); err != nil {
		return Summary{}, err
	}
	if s.Used == 0 {
		return Summary{}, noRows(s.finish(), d.Log, "interactions")
	}
	if err := errors.Join(s.checkUnits(), r.review(s)); err != nil {
		return Summary{}, err
	}
	s.tallies = append(s.tallies, fromKey...)
	return s.finish(), nil
}

type logReader struct {
	// withAnswers and withClicks each name a table: one that has a column for correct or response, and one that doesn't.
	withAnswers, withClicks string
	data                    Data
	key                     answerKey
	// features names the user's own, in the order of a sheet's extra fields.
	features []string
	marker   marker
	// repeats is nil if they are known to be real.
	repeats *repeats

	timed, graded, unlisted        int
	firstUnlisted, firstUnlistedAt string
}

func (r *logReader) layout() layout {
	l := layout{
		roles:  logRoles,
		need:   [][]string{{"student"}, {"exercise"}},
		insist: slices.DeleteFunc(slices.Clone(logRoles), func(role string) bool { return r.key.has[role] }),
		extra:  r.features,
		keyed:  r.key.has["correct_answer"],
	}
	// A shared mapping of the right answer is the key's. In the log, a column of that name may be the response.
	_, mapped := r.data.Columns["correct_answer"]
	_, own := r.data.Tables[r.data.table].Columns["correct_answer"]
	if own || !mapped && !l.keyed {
		l.roles = append(slices.Clone(logRoles), "correct_answer")
	}
	if r.data.Format == ednet {
		l.defaults, l.need = ednetColumns, l.need[1:]
		l.insist = slices.DeleteFunc(l.insist, func(role string) bool { return role == "student" })
	}
	return l
}

func (r *logReader) read(t *sheet, out *relay) error {
	f := t.fields
	student, at, exercise, part, response := f["student"], f["time"], f["exercise"], f["part"], f["response"]
	correct, timely := f["correct"], f["timeliness"]
	rightAnswer, selfKeyed := f["correct_answer"]
	elapsed, limit, explanation, inactive := f["elapsed_time"], f["time_limit"], f["exp_time"], f["inactive_time"]
	if r.data.Format == ednet && !correct.present() && !r.key.has["correct_answer"] {
		return fmt.Errorf("%s: an EdNet log doesn't say which answers are right; give its questions.csv as data.exercises, or to predict as --exercises", t.Name)
	}
	if correct.present() || response.present() {
		r.withAnswers = t.Name
	} else {
		r.withClicks = t.Name
	}
	if r.withAnswers != "" && r.withClicks != "" {
		return fmt.Errorf("%s: no column for correct or response, which %s has; give the files the same columns",
			r.withClicks, r.withAnswers)
	}
	tallies := &[4]*tally{student.tally, exercise.tally, part.tally, response.tally}
	owner := ""
	if !student.present() {
		tallies[0], owner = t.summary.tally("(file name)", "student"), t.file.Stem()
	}
	for t.next() {
		switch {
		case student.present() && t.Text(student.col) == "":
			t.drop("no student")
			continue
		case t.isTotal(student):
			t.drop("a row of totals")
			continue
		case t.Text(exercise.col) == "":
			t.drop("no exercise")
			continue
		case t.long != nil && t.Unanswered(correct.col) && t.Unanswered(response.col):
			t.drop("no answer")
			continue
		case r.repeats != nil && r.repeats.drops(t, owner):
			t.drop("repeats an earlier row")
			continue
		}
		x := out.row()
		x.tallies, x.ids = tallies, [4]string{cmp.Or(t.uncounted(student), owner), t.uncounted(exercise), t.uncounted(part), t.uncounted(response)}
		x.Time, x.Exercise, x.Part, x.Response = t.time(at), x.ids[1], x.ids[2], x.ids[3]
		x.Elapsed, x.TimeLimit = t.durationIn(&x.durations[0], elapsed), t.durationIn(&x.durations[1], limit)
		x.Explanation, x.Inactive = t.durationIn(&x.durations[2], explanation), t.durationIn(&x.durations[3], inactive)
		x.Correct, x.Timely = nil, nil
		if x.credit = t.credit(correct); !math.IsNaN(x.credit) {
			x.Correct = &x.credit
		}
		if flag := t.credit(timely); flag == 0 || flag == 1 {
			x.Timely, x.timely = &x.timely, flag == 1
		} else if !math.IsNaN(flag) {
			t.fail(t.Errorf(timely.col, "is not TRUE or FALSE; timeliness says whether the answer came in time"))
		}
		r.readFeatures(t, x)
		if selfKeyed && rightAnswer.present() {
			r.marker.mark(t, response, x, t.ownKey(rightAnswer))
		}
		r.complete(t, response, x)
		if !x.Time.IsZero() {
			r.timed++
		}
		if x.Correct != nil {
			r.graded++
		}
		if t.summary.Used++; t.err == nil {
			t.err = out.send()
		}
	}
	return nil
}

func (t *sheet) durationIn(room *time.Duration, f field) *time.Duration {
	if d, ok := t.duration(f); ok {
		*room = d
		return room
	}
	return nil
}

func (r *logReader) readFeatures(t *sheet, x *logRow) {
	if len(r.features) > 0 && x.Numbers == nil {
		x.Categories, x.Numbers = map[string]string{}, map[string]float64{}
	}
	for i, name := range r.features {
		if r.data.Features[name] == categorical {
			x.Categories[name] = t.id(t.extra[i])
		} else if x.Numbers[name] = t.number(t.extra[i]); math.IsNaN(x.Numbers[name]) {
			delete(x.Numbers, name)
		}
	}
}

// complete fills what the log left unknown from the exercises table.
func (r *logReader) complete(t *sheet, response field, x *logRow) {
	if len(r.key.exercises) == 0 {
		return
	}
	e := r.key.exercises[x.Exercise]
	if e == nil {
		if r.unlisted++; r.unlisted == 1 {
			r.firstUnlisted, r.firstUnlistedAt = strings.Clone(x.Exercise), t.Place(t.Line())
		}
		return
	}
	if x.Part == "" {
		x.Part = e.part
	}
	if x.TimeLimit == nil && e.limited {
		x.TimeLimit = &e.limit
	}
	r.marker.mark(t, response, x, e)
}

// review looks for what no single row shows.
func (r *logReader) review(s *summarizer) error {
	if r.unlisted > 0 {
		s.warn("%d of %d rows have an exercise that the exercises table lacks, the first at %s", r.unlisted, s.Used, r.firstUnlistedAt)
	}
	if r.timed > 0 && r.timed < s.Used {
		s.warn("%d of %d rows have no time, so their students' rows stay in file order", s.Used-r.timed, s.Used)
	}
	if r.graded == 0 && r.unlisted == s.Used && s.Used >= 100 {
		return fmt.Errorf("%s: it lists none of the log's exercises, such as %q at %s; spell the ids the same way in both",
			r.data.Exercises[0], r.firstUnlisted, r.firstUnlistedAt)
	}
	if r.withClicks != "" {
		s.warn("no column is correct or response, so the log is read as clicks; if one is, name it in data.columns")
	} else if r.graded == 0 {
		s.warn("no row says whether it was correct; add a correct column, or data.exercises with a correct_answer column")
	}
	if r.repeats != nil {
		r.repeats.review(s, r.data.table)
	}
	return r.marker.review(s, r.key)
}
