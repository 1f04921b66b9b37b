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
