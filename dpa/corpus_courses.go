package dpa

import (
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/lists/disjoint"
)

// noCourse is that of a history which names no exercise.
const noCourse = -1

// findCourses divides the histories into courses, which share no exercise. Where each term's exercises have new names,
// each term is a course.
func (c *corpus) findCourses() {
	c.courses = disjoint.New(len(c.log.labels[0].List))
	var exercises []int64
	for i := range c.entries {
		e := &c.entries[i]
		e.course = noCourse
		exercises = c.column(exercises, i, columnExercise)
		for _, exercise := range exercises {
			if exercise == store.Unknown {
				continue
			}
			if e.course == noCourse {
				e.course = int(exercise)
			}
			c.courses.Join(e.course, int(exercise))
		}
	}
	for exercise := range c.courses {
		c.courses[exercise] = c.courses.Root(exercise)
	}
	for i, e := range c.entries {
		if e.course != noCourse {
			c.entries[i].course = c.courses[e.course]
		}
	}
}

// unseenShare returns the share of a cohort's interactions, before their tests, whose exercise is new. It is new if the
// corpus lacks it, or has it only in a course from which no score is learned.
func (c *corpus) unseenShare(cohort, learned []Score) float64 {
	isLearned := map[string]bool{}
	for _, s := range learned {
		isLearned[s.Student] = true
	}
	isScored := map[int]bool{}
	for _, e := range c.entries {
		isScored[e.course] = isScored[e.course] || isLearned[c.log.students.List[e.student]]
	}

	unseen, all := 0, 0
	for _, s := range cohort {
		for _, row := range c.log.before(s) {
			if exercise, isNamed := c.log.labels[0].Find(row.Exercise); !isNamed || !isScored[c.courses[exercise]] {
				unseen++
			}
			all++
		}
	}
	return float64(unseen) / float64(max(1, all))
}
