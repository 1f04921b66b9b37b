package logs

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Info describes an open model.
type Info struct {
	// Features names what it reads of an interaction, and Exercises counts those that training met.
	Features  []string `json:"features"`
	Exercises int      `json:"exercises"`
	// Encoder is the kind of network. There are so many Members, each of so many Layers with states of the width Hidden.
	Encoder string `json:"encoder"`
	Members int    `json:"members"`
	Layers  int    `json:"layers"`
	Hidden  int    `json:"hidden"`
	// MaxLength is the most interactions that are read of a history.
	MaxLength int `json:"max_length"`
	// Level is the share of true scores that its intervals should hold. Range is the lowest and highest score, if known.
	Level   float64    `json:"level"`
	Range   []float64  `json:"range,omitempty"`
	Runtime ml.Runtime `json:"runtime"`
}

// Info describes the model.
func (s *Service) Info() Info {
	m := s.model
	return Info{
		Features:  slices.Clone(m.Inputs),
		Exercises: len(m.Codebook.Exercises),
		Encoder:   m.Tower.Encoder,
		Members:   len(m.Members),
		Layers:    m.Tower.Layers,
		Hidden:    m.Tower.Hidden,
		MaxLength: m.Window - 1,
		Level:     m.Calibration.Level,
		Range:     slices.Clone(m.Calibration.Range),
		Runtime:   s.device.Runtime(),
	}
}
