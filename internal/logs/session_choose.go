package logs

import (
	"errors"
	"fmt"
	"math"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs/trait"
	"github.com/edscore-go/edscore/internal/method"
)

// worthAsking is the least share by which an exercise must narrow an interval for a diagnostic to go on.
const worthAsking = 0.005

// ErrNoSkills is the error of asking about the skills of a model that has none.
var ErrNoSkills = errors.New("mastery is by part, and the log that the model learned from had no parts")

// Choice is what package predict gives as its own, and describes.
type Choice struct {
	Exercise string
	Narrows  float64
	Needed   bool
}

// ChooseForMastery is [Session.ChooseForScore] for the mastery of the candidates' skills.
func (s *Session) ChooseForMastery(count int, candidates []history.Interaction) ([]Choice, error) {
	if len(s.curriculum.Samples) == 0 {
		return nil, ErrNoSkills
	}
	return s.choose(count, candidates, func(row *history.Interaction, known Known) trait.Question {
		return trait.Question{Item: known.Skill, Traits: history.PartsOf(row)}
	}, func(questions []trait.Question) []trait.Choice {
		return s.curriculum.Skills.Choose(s.Levels.Skills, questions, count, 0, s.Clock.Elapsed)
	})
}

// ChooseForScore returns up to count candidates that would most narrow the predicted score, or if the model has none
// the student's ability. With no candidates, it chooses among the exercises that the model can name.
func (s *Session) ChooseForScore(count int, candidates []history.Interaction) ([]Choice, error) {
	noise := 0.0
	if link := s.curriculum.Link; link != nil {
		noise = link.Noise / max(link.Slope*link.Slope, 1e-12)
	}
	return s.choose(count, candidates, func(_ *history.Interaction, known Known) trait.Question {
		return trait.Question{Item: known.Ability, Traits: blank}
	}, func(questions []trait.Question) []trait.Choice {
		return s.curriculum.Ability.Choose(s.Ability, questions, count, noise, s.Clock.Elapsed)
	})
}

// choose leaves out the candidates that the student has lately answered, and those that bear on no trait.
func (s *Session) choose(
	count int,
	candidates []history.Interaction,
	questionOf func(*history.Interaction, Known) trait.Question,
	rank func([]trait.Question) []trait.Choice,
) ([]Choice, error) {
	if count < 1 {
		return nil, fmt.Errorf("%d exercises can't be chosen; ask for one or more", count)
	}
	if len(candidates) == 0 {
		named := func(name string) history.Interaction { return history.Interaction{Exercise: name} }
		candidates = lists.Map(s.service.exerciseNames(), named)
	}
	if len(candidates) == 0 {
		return nil, errors.New("the model names no exercise, since each had few students; give the candidates")
	}
	var questions []trait.Question
	var exercises []string
	isListed := map[string]bool{}
	for i := range candidates {
		row, known := s.service.candidate(&candidates[i])
		question := questionOf(row, known)
		if len(question.Traits) == 0 || isListed[row.Exercise] || s.Counts.onExercise(Hash(row.Exercise)).At > 0 {
			continue
		}
		isListed[row.Exercise] = true
		questions = append(questions, question)
		exercises = append(exercises, candidates[i].Exercise)
	}
	return lists.Map(rank(questions), func(c trait.Choice) Choice {
		return Choice{Exercise: exercises[c.Index], Narrows: c.Narrows, Needed: c.Narrows >= worthAsking}
	}), nil
}

// Score returns the score that the student's ability predicts, unless the model has no line to one.
func (s *Session) Score() (e Estimate, ok bool) {
	link := s.curriculum.Link
	if link == nil {
		return e, false
	}
	outcome, err := s.service.model.Find(link.Outcome)
	if err != nil {
		return e, false
	}
	b := s.curriculum.Ability.Believe(s.Ability, "", s.Clock.Elapsed)
	value := link.Intercept + link.Slope*b.Mean
	reach := deviationsFor(outcome.Calibration.Level) * math.Sqrt(link.Slope*link.Slope*b.Variance+link.Noise)
	limits := outcome.Calibration.Range
	return Estimate{
		Value:        method.Clamp(value, limits),
		Low:          method.Clamp(value-reach, limits),
		High:         method.Clamp(value+reach, limits),
		Interactions: b.Answers,
	}, true
}
