package logs

import (
	"errors"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/logs/trait"
)

// Curriculum is the part of a model that knows the exercises and the skills, and how students' levels in them change.
// Any log whose answers are marked gives one.
type Curriculum struct {
	// Exercises has each by its [Hash].
	Exercises map[uint64]Known `json:"exercises"`
	// Ability has one trait, with no name, and Skills has one for each part.
	Ability *trait.Model `json:"ability"`
	Skills  *trait.Model `json:"skills"`
	// Samples has some items of each skill, from easy to hard, over which mastery is averaged.
	Samples map[string][]trait.Item `json:"samples,omitempty"`
	Habits
	// Link is nil unless the model predicts a score, and Placement unless it learned to place new exercises.
	Link      *ScoreLink `json:"link,omitempty"`
	Placement *Placement `json:"placement,omitempty"`
	Provenance
}

// Known is what a curriculum has of one exercise.
type Known struct {
	// Name is empty if few students have the exercise, since it may then be their own words.
	Name string `json:"name,omitempty"`
	// Parts is their label.
	Parts   string     `json:"parts,omitempty"`
	Ability trait.Item `json:"ability"`
	Skill   trait.Item `json:"skill"`
	// IsNew is set if training had no answer to it, and IsPlaced if its description says how hard it is.
	// Logit then stands in for its weight in the next answer's regression.
	IsNew    bool    `json:"new,omitempty"`
	IsPlaced bool    `json:"placed,omitempty"`
	Logit    float32 `json:"logit,omitempty"`
}

// Unknown is what is assumed of an exercise that a curriculum lacks.
var Unknown = Known{Ability: trait.Usual, Skill: trait.Usual, IsNew: true}

// Find returns what the curriculum has of an exercise.
func (c *Curriculum) Find(exercise string) (known Known, found bool) {
	if known, found = c.Exercises[Hash(exercise)]; !found {
		return Unknown, false
	}
	return known, true
}

// Complete gives a row the exercise's parts if it names none, or only one of them, as a row for each skill does.
func (k Known) Complete(row *history.Interaction) {
	label := history.PartLabel(row)
	if label == "" || label != k.Parts && slices.Contains(history.SplitParts(k.Parts), label) {
		label = k.Parts
	}
	history.SetParts(row, label)
}

// Levels is what is believed of one student.
type Levels struct {
	Ability trait.Student `json:"ability"`
	Skills  trait.Student `json:"skills"`
}

// NewLevels returns those of a student who has answered nothing.
func NewLevels() Levels { return Levels{Ability: trait.Student{}, Skills: trait.Student{}} }

// Observe takes a marked answer to an exercise of the given parts.
func (c *Curriculum) Observe(l Levels, k Known, parts []string, credit, now float64) {
	c.Ability.Observe(l.Ability, trait.Question{Item: k.Ability, Traits: blank}, credit, now)
	c.observeSkills(l, k, parts, credit, now)
}

func (c *Curriculum) observeSkills(l Levels, k Known, parts []string, credit, now float64) {
	const mostUnknown = 200 // It bounds a session whose every row has a part of its own.
	if len(l.Skills) >= len(c.Samples)+mostUnknown {
		parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
			return c.Samples[part] == nil && l.Skills[part].Answers == 0
		})
	}
	if len(parts) > 0 {
		c.Skills.Observe(l.Skills, trait.Question{Item: k.Skill, Traits: parts}, credit, now)
	}
}

// Skill is what package predict gives as its own, and describes.
type Skill struct {
	Name               string
	Mastery, Low, High float64
	Answers            int
	Note               string
}

// masteryLevel is the share of true masteries that their intervals should hold.
const masteryLevel = 0.9

// deviationsFor returns how many standard deviations either side of its mean hold a share of a normal distribution.
func deviationsFor(level float64) float64 { return math.Sqrt2 * math.Erfinv(level) }

// Skill returns a student's mastery of one at a time.
func (c *Curriculum) Skill(l Levels, name string, now float64) Skill {
	b := c.Skills.Believe(l.Skills, name, now)
	skill := Skill{Name: name, Answers: b.Answers}
	items := c.Samples[name]
	switch {
	case items == nil:
		items = []trait.Item{trait.Usual}
		skill.Note = "the skill is unseen in training, so its exercises count as usual ones"
	case b.Answers == 0:
		skill.Note = "not practised: this is a new student's"
	}
	deviations := deviationsFor(masteryLevel)
	skill.Mastery = trait.Chance(items, b.Level(0))
	skill.Low = trait.Chance(items, b.Level(-deviations))
	skill.High = trait.Chance(items, b.Level(deviations))
	return skill
}

// ScoreLink is a line from ability to an outcome's score.
type ScoreLink struct {
	Outcome   string  `json:"outcome,omitempty"`
	Intercept float64 `json:"intercept"`
	Slope     float64 `json:"slope"`
	// Noise is the variance of the scores of students who have the same ability.
	Noise float64 `json:"noise"`
}

func (c *Curriculum) check() error {
	if c.Ability == nil || c.Skills == nil || !(c.Ability.Spread > 0 && c.Skills.Spread > 0) || c.Memory < 1 {
		return errors.New("its model of students is missing")
	}
	if c.Placement != nil {
		return c.Placement.check()
	}
	return nil
}
