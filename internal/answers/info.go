package answers

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Info describes an open model.
type Info struct {
	Items []ItemInfo `json:"items"`
	// NewItem has the scale on which answers to other items are scored. It is nil if the model can't score those.
	NewItem *ItemInfo `json:"new_item,omitempty"`
	// Encoders is the number of fine-tuned encoders. Each has so many Layers, with states of the width Hidden.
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
}

// Info describes the model.
func (s *Service) Info() Info {
	return Info{
		Items:     s.model.DescribeItems(),
		NewItem:   s.model.DescribeNewItem(),
		Encoders:  len(s.model.Outputs),
		Layers:    s.model.BERT.Layers,
		Hidden:    s.model.BERT.Hidden,
		MaxLength: s.model.MaxLength,
		Runtime:   s.device.Runtime(),
	}
}

// DescribeItems lists the questions that the model scores.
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
	return ItemInfo{Name: it.Name, Levels: slices.Clone(it.Levels), Ordered: it.Ordered(), Quantity: it.Grain > 0}
}
