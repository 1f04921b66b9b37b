package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// Placement tells how hard a new exercise is from its description.
type Placement struct {
	// Its inputs are some numbers, some values of categories, and with a Wording the encoder's reading of that.
	Numbers []string `json:"numbers,omitempty"`
	Levels  []Level  `json:"levels,omitempty"`
	Wording *Wording `json:"wording,omitempty"`
	// Ability and Skill give the difficulties of a [Known], and Logit its logit.
	Ability linear.Dense `json:"ability"`
	Skill   linear.Dense `json:"skill"`
	Logit   linear.Dense `json:"logit"`
}

// Inputs returns an exercise's, given the reading of its wording if it has one. What is unknown is NaN.
func (p *Placement) Inputs(e history.Exercise, reading []float64) (x []float64) {
	for _, name := range p.Numbers {
		number, isKnown := e.Numbers[name]
		if !isKnown {
			number = math.NaN()
		}
		x = append(x, number)
	}
	for _, level := range p.Levels {
		if value := names.Clean(e.Categories[level.Feature]); value != "" {
			x = append(x, stats.Indicator(value == level.Value))
		} else {
			x = append(x, math.NaN())
		}
	}
	if p.Wording != nil && reading == nil {
		reading = slices.Repeat([]float64{math.NaN()}, p.Wording.BERT.Hidden)
	}
	return append(x, reading...)
}

func (p *Placement) check() error {
	width := len(p.Numbers) + len(p.Levels)
	if p.Wording != nil {
		width += p.Wording.BERT.Hidden
	}
	return errors.Join(p.Ability.Check(width), p.Skill.Check(width), p.Logit.Check(width))
}

// CheckExercises finds a value that no exercise can have.
func CheckExercises(exercises []history.Exercise) error {
	for i, e := range exercises {
		if names.Clean(e.ID) == "" {
			return fmt.Errorf("exercise %d has no ID", i+1)
		}
		if err := history.CheckInteraction(&history.Interaction{Numbers: e.Numbers}); err != nil {
			return fmt.Errorf("exercise %q: %w", e.ID, err)
		}
	}
	return nil
}

// IsDescribed reports whether an exercise has anything to be placed by.
func IsDescribed(e history.Exercise) bool {
	return e.Wording != "" || len(e.Categories)+len(e.Numbers) > 0
}

func partsLabel(e history.Exercise) string {
	return history.JoinParts(lists.Map(append([]string{e.Part}, e.Parts...), names.Clean))
}

// Place returns what is to be known of some exercises, by their hashes. One that training had answers to keeps what
// they showed. The reader may be nil unless the placement has a wording.
func (c *Curriculum) Place(
	ctx context.Context,
	reader *WordingReader,
	exercises []history.Exercise,
) (map[uint64]Known, error) {
	placed := map[uint64]Known{}
	var fresh []history.Exercise
	for _, e := range exercises {
		e.ID = names.Clean(e.ID)
		known, _ := c.Find(e.ID)
		known.Name = e.ID
		known.Parts = cmp.Or(partsLabel(e), known.Parts)
		placed[Hash(e.ID)] = known
		if known.IsNew && IsDescribed(e) {
			fresh = append(fresh, e)
		}
	}
	p := c.Placement
	if p == nil {
		return placed, nil
	}
	readings, err := reader.Read(ctx, fresh)
	if err != nil {
		return nil, err
	}
	// A feature far outside those of training mustn't make an answer certain.
	bounded := func(x float64) float32 { return float32(min(max(x, -4), 4)) }
	for i, e := range fresh {
		x := p.Inputs(e, readings[i])
		known := placed[Hash(e.ID)]
		known.Ability.Difficulty = bounded(p.Ability.Predict(x))
		known.Skill.Difficulty = bounded(p.Skill.Predict(x))
		known.Logit = bounded(p.Logit.Predict(x))
		known.IsPlaced = true
		placed[Hash(e.ID)] = known
	}
	return placed, nil
}

// WithExercises returns a service that also knows some exercises. The two share their networks.
func (s *Service) WithExercises(ctx context.Context, exercises []history.Exercise) (*Service, error) {
	if s.model.Curriculum == nil {
		return nil, ErrNoCurriculum
	}
	if err := CheckExercises(exercises); err != nil {
		return nil, err
	}
	placed, err := s.model.Curriculum.Place(ctx, s.wording, exercises)
	if err != nil {
		return nil, err
	}
	wider := *s
	wider.added = map[uint64]Known{}
	maps.Copy(wider.added, s.added)
	maps.Copy(wider.added, placed)
	return &wider, nil
}

// find returns what the service knows of an exercise.
func (s *Service) find(exercise string) (known Known, found bool) {
	if known, found = s.added[Hash(exercise)]; found {
		return known, true
	}
	return s.model.Curriculum.Find(exercise)
}

// exerciseNames lists, in order, those that the service has a name for.
func (s *Service) exerciseNames() (all []string) {
	for _, exercises := range []map[uint64]Known{s.model.Curriculum.Exercises, s.added} {
		for _, known := range exercises {
			if known.Name != "" {
				all = append(all, known.Name)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
