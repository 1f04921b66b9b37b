package predict

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
)

// Goal is what a diagnostic is to find out.
type Goal string

// The goals.
const (
	// GoalScore is the model's first outcome if that is a score, and otherwise the student's ability as a whole.
	GoalScore Goal = "score"
	// GoalMastery is the mastery of each skill that the candidates have.
	GoalMastery Goal = "mastery"
)

// Diagnosis is what to ask a student next.
type Diagnosis struct {
	// Choices is in the order of asking. Each allows for those before it.
	Choices []Choice
	// Done is set if none of them is needed, so the diagnostic can stop.
	Done bool
	// Score is nil unless the model predicts one. It is from the answers alone, and allows for how hard their exercises
	// were. Use it after a diagnostic: [Predictor.Predict] learned from whole histories that nobody chose.
	Score *Estimate
}

// Choice is an exercise that would tell much about a student.
type Choice struct {
	Exercise string
	// Narrows is how much narrower its answer should make the goal's interval, as a share of a new student's.
	Narrows float64
	// Needed is set if that is at least half of one percent.
	Needed bool
}

// Choose returns up to count candidates whose answers would tell most. It leaves out those that the student has lately
// answered. With no candidates it chooses among the model's exercises. For the shortest diagnostic, choose one at a
// time.
//
// An empty goal is the score if the model predicts one, or else mastery if it has skills.
func (s *Session) Choose(goal Goal, count int, candidates ...Interaction) (d Diagnosis, err error) {
	if s.session == nil {
		return d, errNoSession
	}
	if score, ok := s.session.Score(); ok {
		d.Score = new(estimateFrom(score))
	}
	hasSkills := len(s.session.Service().Model().Curriculum.Samples) > 0
	var choices []logs.Choice
	switch {
	case goal == GoalMastery, goal == "" && d.Score == nil && hasSkills:
		choices, err = s.session.ChooseForMastery(count, candidates)
	case goal == GoalScore, goal == "":
		choices, err = s.session.ChooseForScore(count, candidates)
	default:
		err = fmt.Errorf("the goal %q is neither score nor mastery", goal)
	}
	if err != nil {
		return Diagnosis{}, err
	}
	d.Choices = lists.Map(choices, func(c logs.Choice) Choice { return Choice(c) })
	d.Done = len(choices) == 0 || !choices[0].Needed
	return d, nil
}
