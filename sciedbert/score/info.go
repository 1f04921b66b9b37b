package score

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
)

// Info describes an open model.
type Info struct {
	// Version changes with anything that could change a score.
	Version string `json:"version"`
	Items   []Item `json:"items"`
	// NewItem has the scale on which answers to other items are scored. It is nil if the model can't score those.
	NewItem *Item `json:"new_item,omitempty"`
	// Encoders is the number of encoders, fine-tuned or frozen. Layers and Hidden are the depth and the width of each.
	Encoders int `json:"encoders"`
	Layers   int `json:"layers"`
	Hidden   int `json:"hidden"`
	// MaxLength is the most word pieces that a fine-tuned network reads of an answer with its question.
	MaxLength int     `json:"max_length"`
	Runtime   Runtime `json:"runtime"`
}

// Item is a question that a model scores.
type Item struct {
	Name string `json:"name"`
	// Levels holds the scores that it gives, rising if they are Ordered.
	Levels  []string `json:"levels"`
	Ordered bool     `json:"ordered"`
	// Quantity is set if its scores are fine-grained numbers. Levels then holds only a few points along them.
	Quantity bool `json:"quantity,omitempty"`
	// Lowest and Highest are the levels of no credit and of full credit.
	// Among labels they are empty unless references told them.
	Lowest  string `json:"lowest,omitempty"`
	Highest string `json:"highest,omitempty"`
	// Question and References are those that the model remembers, so that an answer needn't bring them.
	Question   string   `json:"question,omitempty"`
	References []string `json:"references,omitempty"`
	// Criteria has those of a rubric, each under its own name. Levels then holds the totals.
	Criteria []Item `json:"criteria,omitempty"`
}

// Info describes the model, and where it runs.
func (s *Scorer) Info() Info {
	m := s.service.Model()
	info := Info{
		Version:   m.Stored.Version,
		Encoders:  len(m.Outputs),
		Layers:    m.BERT.Layers,
		Hidden:    m.BERT.Hidden,
		MaxLength: m.MaxLength,
		Runtime:   Runtime(s.service.Runtime()),
	}
	for _, it := range m.Items {
		if it.Criterion == "" {
			info.Items = append(info.Items, describe(it))
		} else if rubric := m.Rubric(it.QuestionName()); it == rubric[0] {
			info.Items = append(info.Items, describeRubric(rubric))
		}
	}
	if m.NewItem != nil {
		info.NewItem = new(describe(m.NewItem))
	}
	return info
}

func describeRubric(rubric []*answers.Item) Item {
	first := rubric[0]
	total := &answers.Item{
		Name:      first.QuestionName(),
		Scale:     answers.TotalScale(rubric),
		Question:  first.Question,
		Reference: first.Reference,
	}
	info := describe(total)
	for _, criterion := range rubric {
		described := describe(criterion)
		described.Name = criterion.Criterion
		info.Criteria = append(info.Criteria, described)
	}
	return info
}

func describe(it *answers.Item) Item {
	info := Item{
		Name:     it.Name,
		Levels:   slices.Clone(it.Levels),
		Ordered:  it.Ordered(),
		Quantity: it.Resolution > 0,
		Lowest:   it.Worst,
		Highest:  it.Best,
		Question: it.Question,
	}
	if it.Ordered() {
		info.Lowest = it.Levels[0]
		info.Highest = it.Levels[len(it.Levels)-1]
	}
	if it.Reference != "" {
		info.References = answers.SplitReferences(it.Reference)
	}
	return info
}

// Runtime says where and how a model runs.
type Runtime struct {
	// Device is "cpu" or "cuda:N", and Precision is "fp32", "int8" or "bf16".
	Device    string `json:"device"`
	Precision string `json:"precision"`
	// Kernels names the instructions in use, such as "avx2" or "neon-dotprod".
	Kernels string `json:"kernels"`
	// Threads is the most that compute at once.
	Threads int `json:"threads"`
}
