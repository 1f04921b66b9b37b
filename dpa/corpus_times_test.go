package dpa

import (
	"fmt"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/pretrain"
)

// A course of 200 days loses a few students every day. This year's are in the same log, which was exported on day 60.
func TestTheEndOfACohortsLogIsNoDroppingOut(t *testing.T) {
	t.Parallel()
	lastDays := map[string]int{}
	for i := range 600 {
		lastDays[fmt.Sprint("earlier-", i)] = min(1+i, 198+i%3)
	}
	for i := range 150 {
		lastDays[fmt.Sprint("now-", i)] = min(1+i*3, 57+i%4)
	}
	var histories []History
	for student, last := range lastDays {
		rows := []Interaction{{Exercise: "a", Time: history.Day(0)}, {Exercise: "a", Time: history.Day(float64(last))}}
		histories = append(histories, History{Student: student, Interactions: rows})
	}
	log, err := pack(histories)
	if err != nil {
		t.Fatal(err)
	}
	c, err := newCorpus(log, map[string]time.Time{"earlier-500": history.Day(30)}, nil, false)
	if err != nil {
		t.Fatal(err)
	}

	for i, e := range c.entries {
		student := log.students.List[e.student]
		var b pretrain.Batch
		c.AppendTo(&b, i, 0, e.length)
		end := b.Ends[0] / (24 * 3600)
		switch last := float64(lastDays[student]); {
		case student == "earlier-500" && end != 30:
			t.Errorf("a student who is tested on day 30 is complete up to day %v", end)
		case student == "earlier-500":
		case last <= 60 && end != 60, last > 70 && end != 200:
			t.Errorf("%s is last seen on day %v, and complete up to day %v", student, last, end)
		}
	}
}

// This year's course has exercises of its own, and was exported on day 60. Those who are still there are the test
// cohort, so the corpus has only the few who left.
func TestACourseEndsWhereItsOwnLogDoes(t *testing.T) {
	t.Parallel()
	var histories []History
	var learned, cohort []Score
	withheld := map[string]bool{}
	add := func(student, exercise string, last int) {
		rows := []Interaction{
			{Exercise: exercise, Time: history.Day(0)},
			{Exercise: exercise, Time: history.Day(float64(last))},
		}
		histories = append(histories, History{Student: student, Interactions: rows})
	}
	for i := range 600 {
		add(fmt.Sprint("earlier-", i), "old", min(1+i, 200))
	}
	learned = append(learned, Score{Student: "earlier-300"})
	for i := range 100 {
		student := fmt.Sprint("now-", i)
		add(student, "new", min(3*i, 60))
		if i > 20 {
			withheld[student] = true
			cohort = append(cohort, Score{Student: student})
		}
	}
	log, err := pack(histories)
	if err != nil {
		t.Fatal(err)
	}
	c, err := newCorpus(log, nil, withheld, false)
	if err != nil {
		t.Fatal(err)
	}

	for _, e := range c.entries {
		student := log.students.List[e.student]
		want := map[byte]float64{'e': 200, 'n': 60}[student[0]]
		if !e.end.Equal(history.Day(want)) {
			t.Errorf("%s is complete up to %v, want day %v", student, e.end, want)
		}
	}
	if unseen, seen := c.unseenShare(cohort, learned), c.unseenShare(learned, learned); unseen != 1 || seen != 0 {
		t.Errorf("%v of this year's interactions are new, and %v of last year's", unseen, seen)
	}
}
