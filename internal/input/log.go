package input

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/dpa"
)

// ednetColumns are those of EdNet KT1, where a file's name is its student.
var ednetColumns = map[string]Column{
	"student":      {Column: "user_id"},
	"time":         {Column: "timestamp"},
	"exercise":     {Column: "question_id"},
	"response":     {Column: "user_answer"},
	"elapsed_time": {Column: "elapsed_time", Unit: "ms"},
}

// ReadLog reads d.Log, completed from d.Exercises. Students come in order of first
// appearance (EdNet's in order of name, however they were packed), and their rows in file
// order. Interactions share their feature maps, which must not be changed.
func ReadLog(d Data) ([]dpa.History, Summary, error) {
	if len(d.Log) == 0 {
		return nil, Summary{}, errors.New("data.log: not set; give the file, folder or glob of the interactions")
	}
	s := newSummarizer()
	key, err := readExercises(d, s)
	if err != nil {
		return nil, Summary{}, err
	}
	fromKey := s.tallies
	s.tallies = nil
	r := logReader{data: d, key: key, students: map[string]int{}, features: newFeatureReader(d.Features)}
	if err := readTables(d, d.Log, r.layout(), s, r.read); err != nil {
		return nil, Summary{}, err
	}
	if s.Used == 0 {
		return nil, Summary{}, noRows(s.finish(), d.Log, "interactions")
	}
	if err := errors.Join(s.checkUnits(), r.review(s)); err != nil {
		return nil, Summary{}, err
	}
	s.tallies = append(s.tallies, fromKey...)
	r.flush()
	if d.Format == ednet {
		slices.SortFunc(r.histories, func(a, b dpa.History) int { return strings.Compare(a.Student, b.Student) })
	}
	return r.histories, s.finish(), nil
}

type logReader struct {
	data     Data
	key      answerKey
	features *featureReader

	histories []dpa.History
	students  map[string]int
	// run holds the latest rows, all of one student. A log that is grouped by student so
	// gets slices of exactly the right size.
	run        []dpa.Interaction
	runStudent string

	numbers   slab[float64]
	durations slab[time.Duration]
	flags     slab[bool]

	timed, graded, unlisted int
	firstUnlisted           string
}

// slab hands out pointers from blocks, sparing an allocation for each.
type slab[T any] []T

func (s *slab[T]) add(v T) *T {
	if len(*s) == cap(*s) {
		*s = make([]T, 0, 1024)
	}
	*s = append(*s, v)
	return &(*s)[len(*s)-1]
}

func (r *logReader) layout() layout {
	l := layout{
		roles:  logRoles,
		need:   [][]string{{"student"}, {"exercise"}, {"correct", "response"}},
		insist: slices.DeleteFunc(slices.Clone(logRoles), func(role string) bool { return r.key.has[role] }),
		extra:  slices.Sorted(maps.Keys(r.data.Features)),
	}
	if r.data.Format == ednet {
		l.defaults, l.need = ednetColumns, l.need[1:]
		l.insist = slices.DeleteFunc(l.insist, func(role string) bool { return role == "student" })
	}
	return l
}

func (r *logReader) read(t *sheet) error {
	f := t.fields
	student, at, exercise, part, response := f["student"], f["time"], f["exercise"], f["part"], f["response"]
	correct, timely := f["correct"], f["timeliness"]
	elapsed, limit, explanation, inactive := f["elapsed_time"], f["time_limit"], f["exp_time"], f["inactive_time"]
	if r.data.Format == ednet && !correct.present() && !r.key.has["correct_answer"] {
		return fmt.Errorf("%s: an EdNet log doesn't say which answers are right; give its questions.csv as data.exercises, or to predict as --exercises", t.Name)
	}
	owner, owners := t.file.Stem(), (*tally)(nil)
	if !student.present() {
		owners = t.summary.tally("(file name)", "student")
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
		}
		x := dpa.Interaction{
			Time: t.time(at), Exercise: t.id(exercise), Part: t.id(part), Response: t.id(response),
			Elapsed: r.duration(t, elapsed), TimeLimit: r.duration(t, limit),
			Explanation: r.duration(t, explanation), Inactive: r.duration(t, inactive),
		}
		if credit := t.credit(correct); !math.IsNaN(credit) {
			x.Correct = r.numbers.add(credit)
		}
		if flag := t.credit(timely); flag == 0 || flag == 1 {
			x.Timely = r.flags.add(flag == 1)
		} else if !math.IsNaN(flag) {
			t.fail(t.Errorf(timely.col, "is not TRUE or FALSE; timeliness says whether the answer came in time"))
		}
		x.Categories, x.Numbers = r.features.read(t)
		r.complete(t, &x)
		if student.present() {
			r.add(t.id(student), x)
		} else {
			r.add(owners.addName(owner), x)
		}
		t.summary.Used++
	}
	return nil
}

func (r *logReader) duration(t *sheet, f field) *time.Duration {
	if d, ok := t.duration(f); ok {
		return r.durations.add(d)
	}
	return nil
}

// complete fills what the log left unknown from the exercises table.
func (r *logReader) complete(t *sheet, x *dpa.Interaction) {
	if len(r.key.exercises) == 0 {
		return
	}
	e := r.key.exercises[x.Exercise]
	if e == nil {
		if r.unlisted++; r.unlisted == 1 {
			r.firstUnlisted = fmt.Sprintf("%q at %s", x.Exercise, t.Place(t.Line()))
		}
		return
	}
	if x.Part == "" {
		x.Part = e.part
	}
	if x.TimeLimit == nil && e.limited {
		x.TimeLimit = r.durations.add(e.limit)
	}
	if x.Correct == nil && x.Response != "" && e.answer != "" {
		x.Correct = r.numbers.add(0)
		if strings.EqualFold(x.Response, e.answer) {
			*x.Correct = 1
		}
	}
}

func (r *logReader) add(student string, x dpa.Interaction) {
	if student != r.runStudent {
		r.flush()
		r.runStudent = student
	}
	r.run = append(r.run, x)
	if !x.Time.IsZero() {
		r.timed++
	}
	if x.Correct != nil {
		r.graded++
	}
}

func (r *logReader) flush() {
	if len(r.run) == 0 {
		return
	}
	i, ok := r.students[r.runStudent]
	if !ok {
		i = len(r.histories)
		r.students[r.runStudent] = i
		r.histories = append(r.histories, dpa.History{Student: r.runStudent})
	}
	r.histories[i].Interactions = append(r.histories[i].Interactions, r.run...)
	r.run = r.run[:0]
}

// review looks for what no single row shows.
func (r *logReader) review(s *summarizer) error {
	if r.unlisted > 0 {
		s.warn("%d of %d rows have an exercise that the exercises table lacks, such as %s", r.unlisted, s.Used, r.firstUnlisted)
	}
	if r.timed > 0 && r.timed < s.Used {
		s.warn("%d of %d rows have no time, so their students' rows stay in file order", s.Used-r.timed, s.Used)
	}
	if r.graded == 0 && r.unlisted == s.Used && s.Used >= 100 {
		return fmt.Errorf("%s: it lists none of the log's exercises, such as %s; spell the ids the same way in both", r.data.Exercises[0], r.firstUnlisted)
	}
	if r.graded == 0 {
		s.warn("no row says whether it was correct; add a correct column, or data.exercises with a correct_answer column")
	}
	return nil
}
