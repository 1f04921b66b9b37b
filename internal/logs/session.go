package logs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
)

// ErrNoNextAnswer is the error of a model that predicts only scores.
var ErrNoNextAnswer = errors.New(
	"the model was not trained to predict the next answer; train it with next_answer: true")

// ErrNoCurriculum is the error of a model that can't follow a student.
var ErrNoCurriculum = errors.New(
	"the model can't follow a student; train it again on a log that says which answers were right, " +
		"and for the next answer with next_answer: true")

// rowsAtOnce bounds the rows that a session puts through the network together.
const rowsAtOnce = 256

// Session follows one student's work as it happens. It is for one goroutine at a time.
type Session struct {
	service    *Service
	curriculum *Curriculum
	state
	// terms is room for those of one row.
	terms []Term
}

// state is all that a session keeps of its student.
type state struct {
	Clock  Clock         `json:"clock"`
	Counts *AnswerCounts `json:"counts"`
	Levels
	// Network is nil unless the model predicts the next answer.
	Network *networkState `json:"network,omitempty"`
	// Siblings finds the rows that only copy another. Taken describes the rows of its latest occasion.
	Siblings Siblings `json:"siblings"`
	Taken    []taken  `json:"taken"`
}

// taken is the chance that a row had, and the label of the parts that it has counted for.
type taken struct {
	Chance float64 `json:"chance"`
	Parts  string  `json:"parts,omitempty"`
}

// NewSession returns the session of a student who has done nothing yet.
func (s *Service) NewSession(ctx context.Context) (*Session, error) {
	session, err := s.NewMasterySession()
	if err != nil {
		return nil, err
	}
	err = s.device.Do(ctx, func(b ml.Backend) {
		if s.next != nil {
			session.Network = s.startNetwork(b)
		}
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// NewMasterySession returns a session that gives no chances, and so is far quicker.
func (s *Service) NewMasterySession() (*Session, error) {
	curriculum := s.model.Curriculum
	if curriculum == nil {
		return nil, ErrNoCurriculum
	}
	session := &Session{service: s, curriculum: curriculum}
	session.Counts = NewAnswerCounts(curriculum.Habits)
	session.Levels = NewLevels()
	return session, nil
}

// Add takes interactions in the order in which they happened. For each, it returns the probability that it would be
// right, from the earlier ones alone. If it fails, it has taken as many as it returns probabilities for.
// It returns none unless the model predicts the next answer.
func (s *Session) Add(ctx context.Context, interactions ...history.Interaction) (chances []float64, err error) {
	for i := range interactions {
		row := &interactions[i]
		if err := errors.Join(history.CheckInteraction(row), s.checkTime(row.Time)); err != nil {
			return nil, fmt.Errorf("interaction %d: %w", i+1, err)
		}
	}
	for some := range slices.Chunk(interactions, rowsAtOnce) {
		if err = s.service.device.Do(
			ctx,
			func(b ml.Backend) { chances = append(chances, s.take(b, some)...) },
		); err != nil {
			break
		}
	}
	if s.Network == nil {
		return nil, err
	}
	return chances, err
}

// checkTime refuses a date beside times that count from the start of a course, which would pass as a break of decades.
func (s *Session) checkTime(t time.Time) error {
	latest := s.Clock.Latest
	if !s.curriculum.Timed || t.IsZero() || latest.IsZero() || isDate(t) == isDate(latest) {
		return nil
	}
	return errors.New("some times are dates, and others count from the start of a course; give them all in one way")
}

// take adds rows of which some may be copies. A copy gets the probability of its original.
func (s *Session) take(b ml.Backend, rows []history.Interaction) []float64 {
	first := s.Siblings.Began
	var originals Past
	var priors []Prior
	// places has the place in Taken of each row's original, and fresh that of each original.
	var places, fresh []int
	for i := range rows {
		row := *s.service.model.Codebook.respell(&rows[i])
		sibling := s.Siblings.Add(&row)
		known, _ := s.service.find(row.Exercise)
		known.Complete(&row)
		place := len(s.Taken)
		s.Taken = append(s.Taken, taken{Parts: history.PartLabel(&row)})
		if s.curriculum.Copies.Includes(sibling) {
			place = sibling.Index - first
			s.countCopy(&row, known, &s.Taken[place])
		} else {
			priors = append(priors, s.prior(&row, known))
			originals = append(originals, &row)
			fresh = append(fresh, place)
			s.count(&row, known)
		}
		places = append(places, place)
	}
	if s.Network != nil && len(originals) > 0 {
		for i, chance := range s.Network.advance(b, s.service, originals, priors) {
			s.Taken[fresh[i]].Chance = chance
		}
	}
	for i, place := range places { // A later row may be the copy of a copy.
		s.Taken[len(s.Taken)-len(rows)+i].Chance = s.Taken[place].Chance
	}
	chances := lists.Map(s.Taken[len(s.Taken)-len(rows):], func(t taken) float64 { return t.Chance })
	s.Taken = s.Taken[s.Siblings.Began-first:]
	return chances
}

// prior applies the regression to a row that comes next.
func (s *Session) prior(row *history.Interaction, known Known) Prior {
	if s.Network == nil {
		return Prior{}
	}
	next := s.service.model.Next
	s.terms, _ = s.Counts.Terms(s.terms, Hash(row.Exercise), history.PartsOf(row), s.Clock.Asking(row.Time))
	return NewPrior(next.Logit(s.terms)+float64(known.Logit), Credit(row))
}

func (s *Session) count(row *history.Interaction, known Known) {
	now := s.Clock.Advance(row.Time)
	if row.Correct == nil {
		return
	}
	parts := history.PartsOf(row)
	s.Counts.Add(Hash(row.Exercise), parts, *row.Correct, now)
	s.curriculum.Observe(s.Levels, known, parts, *row.Correct, now)
}

// countCopy counts an answer for those of a copy's parts that its original lacked.
func (s *Session) countCopy(row *history.Interaction, known Known, original *taken) {
	counted := history.SplitParts(original.Parts)
	others := lists.Filter(history.PartsOf(row), func(part string) bool { return !slices.Contains(counted, part) })
	s.Counts.addToParts(others, *row.Correct, s.Clock.Elapsed)
	s.curriculum.observeSkills(s.Levels, known, others, *row.Correct, s.Clock.Elapsed)
	original.Parts = history.JoinParts(append(counted, others...))
}
