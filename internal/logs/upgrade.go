package logs

import (
	"errors"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs/trait"
	"github.com/edscore-go/edscore/internal/method"
)

// oldModel is the manifest of formats 1 and 2. Its first outcome is at the top, where a pre-trained encoder has its
// shape.
type oldModel struct {
	oldOutcome
	More     []*oldOutcome `json:"more"`
	Window   int           `json:"window"`
	Next     *oldNext      `json:"next"`
	Codebook *Codebook     `json:"codebook"`
}

// oldNext has each exercise's part by its hash, and each part's commonest exercises.
type oldNext struct {
	Next
	PartOf  map[uint64]string   `json:"part_of"`
	Samples map[string][]string `json:"samples"`
}

type oldOutcome struct {
	Outcome
	YesNo   bool `json:"yes_no"`
	Members []struct {
		Scaling method.Scaling `json:"scaling"`
		oldBlend
		Early *oldBlend `json:"early"`
		Gate  *Boosted  `json:"gate"`
	} `json:"members"`
}

// oldBlend has a place for each of four methods. Format 1 has no baseline.
type oldBlend struct {
	Ridge    regression `json:"ridge"`
	Probe    probe      `json:"probe"`
	Baseline *struct {
		Linear regression `json:"linear"`
		Trees  *Boosted   `json:"trees"`
	} `json:"baseline"`
	Mix    [4]float64    `json:"mix"`
	Limits method.Limits `json:"limits"`
}

// upgrade decodes a manifest of any format into m.
func upgrade(c folder.Contents, m *Model) error {
	if c.Format == folder.Format {
		return c.Decode(m)
	}
	var old oldModel
	if err := c.Decode(&old); err != nil {
		return err
	}
	m.Window = old.Window
	m.Codebook = old.Codebook
	if old.Next != nil && old.Codebook != nil {
		m.Next = &old.Next.Next
		m.Curriculum = old.Next.curriculum(old.Codebook)
	}
	if len(old.Members) == 0 {
		m.Pretrained = &old.Encoding
		return nil
	}
	for _, o := range append([]*oldOutcome{&old.oldOutcome}, old.More...) {
		if o == nil {
			return folder.Damaged(errors.New("an outcome is missing"))
		}
		m.Outcomes = append(m.Outcomes, o.upgrade())
	}
	return nil
}

func (old *oldOutcome) upgrade() *Outcome {
	o := &old.Outcome
	o.Kind = method.Number{}.Kind()
	if old.YesNo {
		o.Kind = method.YesNo{}.Kind()
	}
	isBlended := o.FrozenInputs != nil
	for _, m := range old.Members {
		member := Member{Networks: []method.Scaling{m.Scaling}, Whole: m.upgrade(isBlended), Gate: m.Gate}
		if m.Early != nil {
			member.Early = new(m.Early.upgrade(isBlended))
		}
		o.Members = append(o.Members, member)
	}
	return o
}

// upgrade keeps even a network that has no weight in the mix, since the model's file has its weights.
func (old *oldBlend) upgrade(isBlended bool) Blend {
	b := Blend{Limits: old.Limits}
	add := func(name string, weight float64, stored fitted) {
		member, _ := Methods.Member(name, weight) // Each of these names is in the catalogue.
		member.Fitted = stored
		b.Members = append(b.Members, member)
	}
	if isBlended {
		add("ridge", old.Mix[0], &old.Ridge)
		add("probe", old.Mix[1], &old.Probe)
	}
	add("network", old.Mix[2], &finetuned{})
	switch baseline := old.Baseline; {
	case baseline == nil:
	case baseline.Trees != nil:
		add("boosted", old.Mix[3], baseline.Trees)
	default:
		add("linear", old.Mix[3], &baseline.Linear)
	}
	return b
}

// curriculum makes one of the codebook's Rasch difficulties, whose abilities are standard normal.
func (old *oldNext) curriculum(codebook *Codebook) *Curriculum {
	students := &trait.Model{Spread: 1, Drift: 0.01}
	c := &Curriculum{
		Exercises:  map[uint64]Known{},
		Ability:    students,
		Skills:     students,
		Samples:    map[string][]trait.Item{},
		Habits:     Habits{Memory: LongestMemory},
		Provenance: old.Provenance,
	}
	itemOf := func(exercise string) trait.Item {
		return trait.Item{Slope: 1, Difficulty: float32(codebook.Exercises[exercise].Difficulty)}
	}
	for hash, part := range old.PartOf {
		c.Exercises[hash] = Known{Parts: part, Ability: trait.Usual, Skill: trait.Usual}
	}
	for name := range codebook.Exercises {
		if !codebook.IsHashed(name) {
			c.Exercises[Hash(name)] = Known{
				Name:    name,
				Parts:   old.PartOf[Hash(name)],
				Ability: itemOf(name),
				Skill:   itemOf(name),
			}
		}
	}
	for part, exercises := range old.Samples {
		c.Samples[part] = lists.Map(exercises, itemOf)
	}
	return c
}
