package dpa

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/logs"
)

// testMastery sets each test student's mastery of a skill, halfway through their answers in it, beside the next ones.
func (t *trainer) testMastery() {
	const leastAnswers, mostLater = 4, 10
	c := t.result.manifest.Curriculum
	for _, student := range t.next.test {
		rows := markedRows(c, t.next.testLog().before(Score{Student: student}))
		credits := map[string][]float64{}
		for _, row := range rows {
			for _, skill := range row.parts {
				credits[skill] = append(credits[skill], row.credit)
			}
		}
		halfway := map[string]logs.Skill{}
		levels := logs.NewLevels()
		for _, row := range rows {
			c.Observe(levels, row.known, row.parts, row.credit, row.time)
			for _, skill := range row.parts {
				if all := len(credits[skill]); all >= leastAnswers && levels.Skills[skill].Answers == all/2 {
					halfway[skill] = c.Skill(levels, skill, row.time)
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(halfway)) {
			skill := halfway[name]
			earlier := credits[name][:skill.Answers]
			later := credits[name][skill.Answers:]
			truth := Score{
				Student: student,
				Outcome: nextAnswer,
				Value:   stat.Mean(later[:min(len(later), mostLater)], nil),
			}
			tested := newCase(
				truth,
				map[string]float64{heldout.Model: skill.Mastery, heldout.ShareRight: stat.Mean(earlier, nil)},
			)
			tested.Length = skill.Answers
			t.result.HeldOut.Mastery = append(t.result.HeldOut.Mastery, tested)
		}
	}
}
