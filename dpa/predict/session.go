package predict

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
)

// Session follows one student's work as it happens. Neither its size nor an interaction's cost grows with the history.
// A session is for one goroutine at a time, and needs no closing.
type Session struct{ session *logs.Session }

var errNoSession = errors.New("this session did not come from a predictor; use NewSession or RestoreSession")

// NewSession starts to follow a student. It returns an error unless the model learned from answers that were marked.
// The chances of the next answer also need a model that learned to predict that, which [Info] tells by NextAnswer.
func (p *Predictor) NewSession(ctx context.Context) (*Session, error) {
	return sessionOf(p.service.NewSession(ctx))
}

func sessionOf(session *logs.Session, err error) (*Session, error) {
	if err != nil {
		return nil, err
	}
	return &Session{session}, nil
}

// Add takes interactions in the order in which they happened. For each, it returns the probability that it would be
// right, from the earlier ones alone. If it fails, it has taken as many as it returns probabilities for.
// It returns none unless the model predicts the next answer.
func (s *Session) Add(ctx context.Context, interactions ...Interaction) ([]float64, error) {
	if s.session == nil {
		return nil, errNoSession
	}
	return s.session.Add(ctx, interactions...)
}

// AddScore adds an interaction, such as a written answer, whose score is on a scale from low to high.
func (s *Session) AddScore(ctx context.Context, x Interaction, score, low, high float64) error {
	credit, err := history.CreditOf(score, low, high)
	if err != nil {
		return fmt.Errorf("exercise %q: %w", x.Exercise, err)
	}
	x.Correct = &credit
	_, err = s.Add(ctx, x)
	return err
}

// Chance is the probability of a right answer.
type Chance struct {
	Probability float64
	// Note says in English what it had to assume, such as of an unknown exercise. Reasons says the same to a program.
	Note    string
	Reasons Reasons
}

// Ask returns the chance of each candidate, if it comes next. It reads only a candidate's Exercise, its parts, and its
// Time, which may be a later moment. A zero Time is just after the latest interaction. The session stays as it is.
func (s *Session) Ask(ctx context.Context, candidates ...Interaction) ([]Chance, error) {
	if s.session == nil {
		return nil, errNoSession
	}
	chances, err := s.session.Ask(ctx, candidates...)
	return lists.Map(chances, func(c logs.Chance) Chance {
		return Chance{Probability: c.Probability, Note: c.Note, Reasons: Reasons(c.Reasons)}
	}), err
}

// Chances is [Session.Ask] with only the probabilities.
func (s *Session) Chances(ctx context.Context, candidates ...Interaction) ([]float64, error) {
	chances, err := s.Ask(ctx, candidates...)
	return lists.Map(chances, func(c Chance) float64 { return c.Probability }), err
}

// Skill is a student's mastery of one part. Only answers to exercises that have the part move it. A right answer never
// lowers it, and a break may.
type Skill struct {
	Name string
	// Mastery is their chance on one of its exercises, taken at random. Low to High holds it nine times in ten.
	Mastery, Low, High float64
	// Answers is the number behind it. With none, it is a new student's, and should be shown as not yet practised.
	Answers int
	// Note says in English if it has no answers, or if training never met the skill.
	Note string
}

// Skills returns, in order of name, each that the model has or the student has practised. The moment may be a later
// one. If it is zero, it is just after the latest interaction.
func (s *Session) Skills(at time.Time) ([]Skill, error) {
	if s.session == nil {
		return nil, errNoSession
	}
	skills, err := s.session.Skills(at)
	return lists.Map(skills, func(skill logs.Skill) Skill { return Skill(skill) }), err
}

// Mastery is [Session.Skills] with only the masteries, just after the latest interaction.
func (s *Session) Mastery(ctx context.Context) (map[string]float64, error) {
	skills, err := s.Skills(time.Time{})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	mastery := map[string]float64{}
	for _, skill := range skills {
		mastery[skill.Name] = skill.Mastery
	}
	return mastery, nil
}
