package input

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/message"
)

// logReader turns the rows of a log's tables into interactions.
type logReader struct {
	data Data
	key  answerKey
	// features names the user's own, in the order of a table's extra fields.
	features []string
	// hasFeature marks those that some table has.
	hasFeature map[string]bool
	marker     marker
	sorter     rowSorter
	// repeats is nil if they are known to be real.
	repeats *repeats

	// withAnswers names a table that has a column for correct or response, and withClicks one that has neither.
	withAnswers, withClicks string
	// timed counts the rows that have a time, and graded those that say whether they were correct.
	timed, graded int
	// unlisted counts the rows whose exercise the key lacks. The first had firstUnlisted, at firstUnlistedAt.
	unlisted        int
	firstUnlisted   string
	firstUnlistedAt message.Private
}

// logFields has a table's field for each role of a log, since a map would be too slow to look in for every row.
type logFields struct {
	student, time, exercise, part, response   field
	correct, timely, rightAnswer, order       field
	elapsed, timeLimit, explanation, inactive field
	// fileStudent is the student of every row, in a table that has no column for one.
	fileStudent string
	idTallies   idTallies
}

func (t *boundTable) logFields() *logFields {
	f := &logFields{
		student:     t.fields["student"],
		time:        t.fields["time"],
		exercise:    t.fields["exercise"],
		part:        t.fields["part"],
		response:    t.fields["response"],
		correct:     t.fields["correct"],
		timely:      t.fields["timeliness"],
		rightAnswer: absentField,
		order:       t.fields["order"],
		elapsed:     t.fields["elapsed_time"],
		timeLimit:   t.fields["time_limit"],
		explanation: t.fields["exp_time"],
		inactive:    t.fields["inactive_time"],
	}
	if rightAnswer, bound := t.fields["correct_answer"]; bound {
		f.rightAnswer = rightAnswer
	}
	f.idTallies = idTallies{
		student:  f.student.tally,
		exercise: f.exercise.tally,
		part:     f.part.tally,
		response: f.response.tally,
	}
	if !f.student.present() {
		f.fileStudent = t.file.Stem()
		f.idTallies.student = t.summary.tally("(file name)", "student")
	}
	return f
}

func (r *logReader) read(files logFiles, t *boundTable, out *logPipeline) error {
	f := t.logFields()
	if files.data.Format == ednet && !f.correct.present() && !r.key.has["correct_answer"] {
		return fmt.Errorf("%s: %w; give its questions.csv as data.exercises, or to predict as --exercises",
			t.Name, ErrNoAnswerKey)
	}
	for i, name := range r.features {
		r.hasFeature[name] = r.hasFeature[name] || t.extra[i].present()
	}
	for first := true; t.next(); first = false {
		if first && !files.hasOwn {
			if err := r.checkLikeOthers(t, f); err != nil {
				return err
			}
		}
		if first && HoldsSequences([]string{t.Text(f.exercise.col), t.Text(f.correct.col), t.Text(f.response.col)}) {
			return fmt.Errorf("%s: %s", t.here(), SequencesAdvice)
		}
		if reason := f.dropReason(t); reason != "" {
			t.drop(reason)
			continue
		}
		if r.repeats != nil {
			repeated := r.repeats.add(t, f)
			if repeated && r.repeats.drop {
				t.drop(repeatedRow)
				continue
			}
		}
		x := r.sorter.room(f, out)
		r.readRow(t, f, x)
		t.summary.Used++
		if t.err == nil {
			t.err = r.sorter.add(t, f, x, out)
		}
	}
	return r.sorter.endTable(t, out)
}

// checkLikeOthers refuses a log in which some tables have answers and others only clicks.
func (r *logReader) checkLikeOthers(t *boundTable, f *logFields) error {
	if f.correct.present() || f.response.present() {
		r.withAnswers = t.Name
	} else {
		r.withClicks = t.Name
	}
	if r.withAnswers != "" && r.withClicks != "" {
		return fmt.Errorf("%s: no column for correct or response, which %s has; give the files the same columns, "+
			"or this one its own settings",
			r.withClicks, r.withAnswers)
	}
	return nil
}

// dropReason says why the current row is no interaction. It is empty if the row is one.
func (f *logFields) dropReason(t *boundTable) string {
	switch {
	case f.student.present() && t.Text(f.student.col) == "":
		return "no student"
	case t.isTotal(f.student):
		return rowOfTotals
	case t.Text(f.exercise.col) == "":
		return "no exercise"
	case t.long != nil && t.Unanswered(f.correct.col) && t.Unanswered(f.response.col):
		return "no answer"
	}
	return ""
}

// readRow sets every field of x, which still holds an earlier row, from the current one.
func (r *logReader) readRow(t *boundTable, f *logFields, x *logRow) {
	x.tallies = &f.idTallies
	x.student = cmp.Or(t.rawID(f.student), f.fileStudent)
	x.Exercise = t.rawID(f.exercise)
	x.loggedPart = t.parts(f.part)
	history.SetParts(&x.Interaction, x.loggedPart)
	x.Response = t.rawID(f.response)
	x.Time = t.time(f.time)
	x.Elapsed = t.durationInto(&x.elapsed, f.elapsed)
	x.TimeLimit = t.durationInto(&x.timeLimit, f.timeLimit)
	x.Explanation = t.durationInto(&x.explanation, f.explanation)
	x.Inactive = t.durationInto(&x.inactive, f.inactive)
	x.setCredit(t.credit(f.correct))
	readTimely(t, f.timely, x)
	if len(r.features) > 0 && x.Numbers == nil {
		x.Categories = map[string]string{}
		x.Numbers = map[string]float64{}
	}
	t.readFeatures(r.data.Features, r.features, x.Categories, x.Numbers)
	if f.rightAnswer.present() {
		r.marker.mark(t, f.response, x, t.ownKey(f.rightAnswer))
	}
	r.completeFromKey(t, f.response, x)
	if !x.Time.IsZero() {
		r.timed++
	}
	if x.Correct != nil {
		r.graded++
	}
}

func readTimely(t *boundTable, f field, x *logRow) {
	x.Timely = nil
	flag := t.credit(f)
	switch {
	case flag == 0 || flag == 1:
		x.timely = flag == 1
		x.Timely = &x.timely
	case !math.IsNaN(flag):
		t.fail(t.Errorf(f.col, "is not TRUE or FALSE; timeliness says whether the answer came in time"))
	}
}

// durationInto reads a length of time into storage, and returns storage. It returns nil if the time is unknown.
func (t *boundTable) durationInto(storage *time.Duration, f field) *time.Duration {
	d, known := t.duration(f)
	if !known {
		return nil
	}
	*storage = d
	return storage
}

// readFeatures sets the values of the table's extra fields, given their kinds and their names in order.
func (t *boundTable) readFeatures(
	kinds map[string]string, names []string, categories map[string]string, numbers map[string]float64,
) {
	for i, name := range names {
		if kinds[name] == categorical {
			categories[name] = t.id(t.extra[i])
			continue
		}
		number := t.number(t.extra[i])
		if math.IsNaN(number) {
			delete(numbers, name)
		} else {
			numbers[name] = number
		}
	}
}

// completeFromKey fills what the log left unknown from the exercises table.
func (r *logReader) completeFromKey(t *boundTable, response field, x *logRow) {
	if len(r.key.exercises) == 0 {
		return
	}
	e := r.key.exercises[x.Exercise]
	if e == nil {
		r.unlisted++
		if r.unlisted == 1 {
			r.firstUnlisted = strings.Clone(x.Exercise)
			r.firstUnlistedAt = t.here()
		}
		return
	}
	if x.loggedPart == "" {
		history.SetParts(&x.Interaction, e.part)
	}
	if x.TimeLimit == nil && e.hasLimit {
		x.TimeLimit = &e.limit
	}
	r.marker.mark(t, response, x, e)
}

// checkWhole looks for the faults that no single row shows.
func (r *logReader) checkWhole(s *summarizer) error {
	mayListOnlyNew := r.data.isStored && !r.key.has["correct_answer"]
	for _, name := range r.features {
		if !r.hasFeature[name] {
			return fmt.Errorf("data.features.%s: no file of the log has that column; correct the name", name)
		}
	}
	if r.unlisted > 0 && !mayListOnlyNew {
		s.warn("%d of %d rows have an exercise that the exercises table lacks, the first at %s",
			r.unlisted, s.Used, r.firstUnlistedAt)
	}
	if r.timed > 0 && r.timed < s.Used {
		s.warn("%d of %d rows have no time, so their students' rows stay in file order", s.Used-r.timed, s.Used)
	}
	if r.graded == 0 && r.unlisted == s.Used && s.Used >= 100 {
		return fmt.Errorf("%s: it lists none of the log's exercises, such as %q at %s; "+
			"spell the ids the same way in both",
			r.data.Exercises[0], r.firstUnlisted, r.firstUnlistedAt)
	}
	if r.withClicks != "" && r.graded == 0 {
		s.warn("no column is correct or response, so the log is read as clicks; if one is, name it in data.columns")
	} else if r.graded == 0 {
		s.warn("no row says whether it was correct; " +
			"add a correct column, or data.exercises with a correct_answer column")
	}
	if r.repeats != nil {
		r.repeats.warn(s, r.data.table)
	}
	return r.marker.checkWhole(s, r.key)
}
