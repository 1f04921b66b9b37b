package predict

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
)

// Session follows one student's work as it happens, and predicts their next answer. An interaction costs the same
// however many came before. A session is for one goroutine at a time, and needs no closing.
type Session struct{ session *logs.Session }

// NewSession starts to follow a student. It returns an error unless the model learned to predict the next answer,
// which [Info] tells by NextAnswer.
func (p *Predictor) NewSession(ctx context.Context) (*Session, error) {
	session, err := p.service.NewSession(ctx)
	if err != nil {
		return nil, err
	}
	return &Session{session}, nil
}

// Add takes interactions in the order in which they happened. For each, it returns the probability that it would be
// right, from the earlier ones alone. If it fails, it has taken as many as it returns probabilities for.
func (s *Session) Add(ctx context.Context, interactions ...Interaction) ([]float64, error) {
	return s.session.Add(ctx, interactions...)
}

// Chances returns the probability that each candidate is answered right, if it comes next. It reads only a
// candidate's Exercise and Part, and leaves the session as it is.
func (s *Session) Chances(ctx context.Context, candidates ...Interaction) ([]float64, error) {
	return s.session.Chances(ctx, candidates...)
}

// Mastery returns, for each part, the mean probability of a right answer to its commonest exercises.
func (s *Session) Mastery(ctx context.Context) (map[string]float64, error) {
	return s.session.Mastery(ctx)
}
