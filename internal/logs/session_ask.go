package logs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/serving"
)

// Chance is what package predict gives as its own, and describes.
type Chance struct {
	Probability float64
	Note        string
	Reasons     Reasons
}

// Ask returns the probability that the student gets each candidate right, if it comes next.
// Only a candidate's exercise, parts and time are read, and the session stays as it is.
func (s *Session) Ask(ctx context.Context, candidates ...history.Interaction) ([]Chance, error) {
	if s.Network == nil {
		return nil, ErrNoNextAnswer
	}
	chances := make([]Chance, len(candidates))
	for start := 0; start < len(candidates); start += rowsAtOnce {
		some := candidates[start:min(start+rowsAtOnce, len(candidates))]
		asked := make(Past, len(some))
		priors := make([]Prior, len(some))
		for i := range some {
			if err := s.checkTime(some[i].Time); err != nil {
				return nil, fmt.Errorf("candidate %d: %w", start+i+1, err)
			}
			row, known := s.service.candidate(&some[i])
			asked[i] = row
			priors[i] = s.prior(row, known)
			notes := s.notesOn(row, known)
			chances[start+i] = Chance{Note: notes.Text(), Reasons: notes.Reasons}
		}
		err := s.service.device.Do(ctx, func(b ml.Backend) {
			for i, probability := range s.Network.ask(b, s.service, asked, priors) {
				chances[start+i].Probability = probability
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return chances, nil
}

// candidate returns all that may be read of an interaction before its answer.
func (s *Service) candidate(x *history.Interaction) (*history.Interaction, Known) {
	row := &history.Interaction{Time: x.Time, Exercise: x.Exercise, Part: x.Part, Parts: x.Parts}
	row = s.model.Codebook.respell(row)
	known, _ := s.find(row.Exercise)
	known.Complete(row)
	return row, known
}

// Note says what the model doesn't know of an interaction's exercise and parts.
func (s *Service) Note(x *history.Interaction) string {
	var notes serving.Notes[Reasons]
	row, known := s.candidate(x)
	s.noteUnseen(&notes, row, known)
	return notes.Text()
}

func (s *Session) notesOn(row *history.Interaction, known Known) (notes serving.Notes[Reasons]) {
	if s.Counts.All.At == 0 {
		notes.Add(ReasonEmpty, "no history: this is a new student's chance")
	}
	s.service.noteUnseen(&notes, row, known)
	switch {
	case row.Time.IsZero():
	case !s.curriculum.Timed:
		notes.Add(ReasonUntimed, "the model learned nothing of time, so the moment is not read")
	case row.Time.Before(s.Clock.Latest):
		notes.Add(ReasonUntimed, "the moment is before the latest interaction, so this is just after that")
	case s.Clock.Latest.IsZero() && s.Counts.All.At > 0:
		notes.Add(ReasonUntimed, "the history has no times, so the moment is not read")
	}
	return notes
}

func (s *Service) noteUnseen(notes *serving.Notes[Reasons], row *history.Interaction, known Known) {
	if known.IsPlaced {
		notes.Add(ReasonUnseenExercises, "the exercise is unseen in training, and placed by its description")
	} else if known.IsNew {
		notes.Add(ReasonUnseenExercises, "the exercise is unseen in training, and counts as a usual one")
	}
	for _, part := range history.PartsOf(row) {
		if s.model.Curriculum.Samples[part] == nil {
			notes.Add(ReasonUnseenParts, "the skill %.40q is unseen in training", part)
		}
	}
}

// Skills returns the student's mastery, at a moment, of each skill that the model has or they have practised.
func (s *Session) Skills(at time.Time) ([]Skill, error) {
	if err := s.checkTime(at); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.curriculum.Samples)), maps.Keys(s.Levels.Skills))
	slices.Sort(names)
	now := s.Clock.Asking(at)
	return lists.Map(
		slices.Compact(names),
		func(name string) Skill { return s.curriculum.Skill(s.Levels, name, now) },
	), nil
}
