package answers

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Info describes an open model.
type Info struct {
	// Version changes with anything that could change a score.
	Version string     `json:"version"`
	Items   []ItemInfo `json:"items"`
	// NewItem has the scale on which answers to other items are scored. It is nil if the model can't score those.
	NewItem *ItemInfo `json:"new_item,omitempty"`
	// Encoders is the number of fine-tuned encoders. Layers and Hidden are the depth and the width of each.
	Encoders int `json:"encoders"`
	Layers   int `json:"layers"`
	Hidden   int `json:"hidden"`
	// MaxLength is the most word pieces that are read of an answer with its question.
	MaxLength int        `json:"max_length"`
	Runtime   ml.Runtime `json:"runtime"`
}

// ItemInfo is a question that a model scores.
type ItemInfo struct {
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
	Criteria []ItemInfo `json:"criteria,omitempty"`
}

// Info describes the model.
func (s *Service) Info() Info {
	return Info{
		Version:   s.model.Stored.Version,
		Items:     s.model.describeQuestions(),
		NewItem:   s.model.DescribeNewItem(),
		Encoders:  len(s.model.Outputs),
		Layers:    s.model.BERT.Layers,
		Hidden:    s.model.BERT.Hidden,
		MaxLength: s.model.MaxLength,
		Runtime:   s.device.Runtime(),
	}
}

// describeQuestions is [Model.DescribeItems] with each rubric as one entry.
func (m *Model) describeQuestions() (questions []ItemInfo) {
	for _, it := range m.Items {
		if it.Criterion == "" {
			questions = append(questions, it.describe())
		} else if rubric := m.rubrics[it.QuestionName()]; it == rubric[0] {
			questions = append(questions, describeRubric(rubric))
		}
	}
	return questions
}

func describeRubric(rubric []*Item) ItemInfo {
	first := rubric[0]
	total := Item{
		Name:      first.QuestionName(),
		Scale:     TotalScale(rubric),
		Question:  first.Question,
		Reference: first.Reference,
	}
	info := total.describe()
	for _, criterion := range rubric {
		described := criterion.describe()
		described.Name = criterion.Criterion
		info.Criteria = append(info.Criteria, described)
	}
	return info
}

// DescribeItems lists the items. Each criterion of a rubric is one.
func (m *Model) DescribeItems() []ItemInfo {
	items := make([]ItemInfo, len(m.Items))
	for i, it := range m.Items {
		items[i] = it.describe()
	}
	return items
}

// DescribeNewItem returns the scale of any other question, or nil if the model can't score those.
func (m *Model) DescribeNewItem() *ItemInfo {
	if m.NewItem == nil {
		return nil
	}
	return new(m.NewItem.describe())
}

func (it *Item) describe() ItemInfo {
	info := ItemInfo{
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
		info.References = SplitReferences(it.Reference)
	}
	return info
}
